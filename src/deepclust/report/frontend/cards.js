// What a cluster is, as a card.

import { spread } from "report/arrays.js";
import { dot, h } from "report/dom.js";
import { pairs, rowEntries } from "report/rows.js";
import { rowsOf, state } from "report/store.js";
import { capital, percent, titleOf } from "report/words.js";

const N_EXAMPLES = 6;

/** Return the columns that set some rows apart, with their values on two sides. */
export function traitsTable(traits, [here, elsewhere] = ["Here", "Other rows"]) {
  if (!traits?.length) return null;
  const lines = traits.map(([column, ...values]) => [
    h("tr.trait", {}, h("th", { colspan: 2, dir: "auto" }, column)),
    h("tr", {}, values.map((value) => h("td", { dir: "auto" }, value))),
  ]);
  const header = h("thead", {}, h("tr", {}, h("th", {}, here), h("th", {}, elsewhere)));
  const hasNumbers = traits.some(([, value]) => value.includes(" to "));
  return [
    h("table.traits", {}, header, h("tbody", {}, lines)),
    hasNumbers && h("p.muted", {}, "Numbers are medians, with the middle half in brackets."),
  ];
}

function rule({ text, precision, recall }) {
  const score = `It finds ${percent(recall)} of the cluster, and ${
    percent(precision)
  } of its finds are right.`;
  return [
    h("h4", {}, "A rule of thumb"),
    h("p", {}, h("code", { dir: "auto" }, text)),
    h("p.muted", {}, score),
  ];
}

export function clusterHeading(cluster) {
  const facts = [
    cluster.size ? `${cluster.size} (${percent(cluster.share)})` : percent(cluster.share),
    cluster.confidence !== undefined && `median confidence ${percent(cluster.confidence)}`,
  ];
  return [
    h("h3", { dir: "auto" }, dot(cluster.colour), titleOf(cluster)),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
  ];
}

/** Return all that is known of a cluster, below its heading. */
export async function clusterFacts(cluster, nExamples = N_EXAMPLES) {
  const examples = (cluster.typical ?? spread(rowsOf(cluster.number), nExamples)).slice(0, nExamples);
  const words = cluster.keywords?.map((word) => h("span.chip", { dir: "auto" }, word));
  const repeatsWords = words?.length && cluster.description.startsWith("about ");
  return [
    cluster.description && !repeatsWords && h("p", { dir: "auto" }, `${capital(cluster.description)}.`),
    words?.length > 0 && h("p", {}, words),
    cluster.traits?.length > 0 && h("h4", {}, "What sets it apart"),
    traitsTable(cluster.traits),
    cluster.totals?.length > 0 && [h("h4", {}, "Its share of the totals"), pairs(cluster.totals)],
    cluster.rule && rule(cluster.rule),
    cluster.described?.length > 0 &&
    [h("h4", {}, "Columns that were not clustered on"), pairs(cluster.described)],
    h("h4", {}, `${cluster.typical ? "Typical" : "Some"} ${state.points.unit}s`),
    rowEntries(await state.source.cards(examples)),
  ];
}
