// The table of clusters by columns.

import { breakable, button, dot, h } from "report/dom.js";
import { level, pick, state } from "report/store.js";
import { percent, titleOf } from "report/words.js";

const MAX_TINT = 55;
const MAX_CLUSTERS_ACROSS = 8;
const KEY = "Medians and commonest values, with the most telling columns first. " +
  "Orange is high, blue is low, and green is a value that is commoner here.";

function cell(column, cluster) {
  const lead = column.leads[cluster.number] ?? 0;
  const hue = column.is_category ? "--commoner" : lead > 0 ? "--high" : "--low";
  const background = `color-mix(in srgb, var(${hue}) ${MAX_TINT * Math.abs(lead)}%, transparent)`;
  return h("td", { style: { background }, dir: "auto" }, column.texts[cluster.number] ?? "");
}

function clusterHeading(cluster) {
  const name = [
    dot(cluster.colour),
    breakable(titleOf(cluster)),
    h("span.muted", {}, ` ${percent(cluster.share)}`),
  ];
  return h("th", {}, button(name, () => pick({ focus: cluster.number }), { class: "link", dir: "auto" }));
}

function columnHeading({ name, is_clustered_on }) {
  return h(
    "th",
    { dir: "auto" },
    breakable(name),
    !is_clustered_on && h("span.muted", {}, " (not clustered on)"),
  );
}

/** A few clusters go across, which leaves room for long names of columns. Many go down. */
export async function clusterTable() {
  const { count, clusters } = level();
  const columns = await state.source.table(count);
  if (!columns.length) {
    return h("p.muted.empty", {}, "These rows have no columns to compare the clusters by.");
  }
  const [header, ...lines] = clusters.length <= MAX_CLUSTERS_ACROSS
    ? [
      [h("td"), clusters.map(clusterHeading)],
      ...columns.map((column) => [columnHeading(column), clusters.map((cluster) => cell(column, cluster))]),
    ]
    : [
      [h("td"), columns.map(columnHeading)],
      ...clusters.map((cluster) => [clusterHeading(cluster), columns.map((column) => cell(column, cluster))]),
    ];
  const body = h("tbody", {}, lines.map((line) => h("tr", {}, line)));
  const table = h("table.overview", {}, h("thead", {}, h("tr", {}, header)), body);
  return [h("div.scroll", { tabindex: 0 }, table), h("p.muted.caption", {}, KEY)];
}
