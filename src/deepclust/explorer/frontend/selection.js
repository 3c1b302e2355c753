// What can be done with selected rows: read what sets them apart, download them, or move them.

import { take } from "explorer/changes.js";
import { askFor, textField } from "explorer/dialogs.js";
import { ask } from "explorer/server.js";
import { traitsTable } from "report/cards.js";
import { button, dot, h, menu } from "report/dom.js";
import { clusterOf, level, pointOf, state } from "report/store.js";
import { capital, counted, percent, titleOf } from "report/words.js";

const MAX_CLUSTERS = 4;

async function download(rows) {
  const href = URL.createObjectURL(await ask("csv", { rows }));
  h("a", { href, download: "selection.csv" }).click();
  URL.revokeObjectURL(href);
}

function move(rows) {
  const name = textField("Its name", "name");
  const targets = [["", "A new cluster"], ...level().clusters.map((each) => [each.number, titleOf(each)])];
  const into = menu("To", targets, (value) => (name.hidden = value !== ""), { name: "into" });
  const note = "The model learns a boundary around them, so that new rows like them go there too.";
  const form = {
    title: `Move ${counted(rows.length, state.points.unit)}`,
    note,
    fields: [into, name],
    verb: "Move",
  };
  askFor(form, (values) => {
    const target = values.into === "" ? { name: values.name } : { into: Number(values.into) };
    return take({ kind: "move", rows, ...target }, { selection: null, focus: null, query: "" });
  });
}

function clusterShares(rows) {
  const { labels } = level();
  const counts = new Map();
  for (const row of rows) {
    const label = labels[pointOf(row)];
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const largest = [...counts].filter(([number]) => clusterOf(number)).sort((a, b) => b[1] - a[1]);
  return largest.slice(0, MAX_CLUSTERS).map(([number, count]) => {
    const cluster = clusterOf(number);
    return h(
      "li",
      { dir: "auto" },
      dot(cluster.colour),
      `${percent(count / rows.length)} in ${titleOf(cluster)}`,
    );
  });
}

export async function selectionFacts(rows) {
  const isAll = rows.length >= state.points.rows.length;
  const { description, traits } = isAll ? {} : await ask("contrast", { rows });
  return [
    h(
      "div.actions.compact",
      {},
      button("Move to a cluster", () => move(rows)),
      button("Download CSV", () => download(rows)),
    ),
    h("ul.muted", {}, clusterShares(rows)),
    description && [h("h4", {}, "What sets them apart"), h("p", { dir: "auto" }, `${capital(description)}.`)],
    traitsTable(traits),
    h("h4", {}, `The ${state.points.unit}s`),
  ];
}
