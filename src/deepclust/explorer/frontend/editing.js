// What can be done with a cluster: rename, merge, split, compare, or select its rows.

import { take } from "explorer/changes.js";
import { askFor, textField } from "explorer/dialogs.js";
import { ask } from "explorer/server.js";
import { traitsTable } from "report/cards.js";
import { button, dot, h, menu } from "report/dom.js";
import { level, pick, rowsOf, state, update } from "report/store.js";
import { capital, counted, nameOf, titleOf } from "report/words.js";

const PIECES = [2, 3, 4, 5, 6];

const othersThan = (cluster) => level().clusters.filter((each) => each.number !== cluster.number);
const optionOf = (cluster) => [cluster.number, titleOf(cluster)];
const otherField = (label, cluster) =>
  menu(label, othersThan(cluster).map(optionOf), () => {}, { name: "other" });

function rename(cluster) {
  const fields = textField("Name", "name", cluster.name ?? "");
  const form = { title: `Rename cluster ${cluster.number}`, fields, verb: "Rename" };
  askFor(form, ({ name }) => take({ kind: "rename", names: { [cluster.number]: name } }));
}

function merge(cluster) {
  const form = { title: `Merge ${titleOf(cluster)}`, fields: otherField("With", cluster), verb: "Merge" };
  askFor(form, ({ other }) => {
    const group = [cluster.number, Number(other)];
    return take({ kind: "merge", groups: [group] }, { focus: Math.min(...group) });
  });
}

function split(cluster) {
  const fields = menu("Into", PIECES.map((count) => [count, `${count} pieces`]), () => {}, { name: "count" });
  const form = { title: `Split ${titleOf(cluster)}`, fields, verb: "Split" };
  askFor(
    form,
    ({ count }) => take({ kind: "split", pieces: { [cluster.number]: Number(count) } }, { focus: null }),
  );
}

async function comparison(first, second, rows) {
  const sides = await Promise.all(
    [0, 1].map((at) => ask("contrast", { rows: rows[at], others: rows[1 - at] })),
  );
  const summaries = [first, second].map((cluster, at) => [
    h("h4", { dir: "auto" }, dot(cluster.colour), titleOf(cluster)),
    h(
      "p",
      { dir: "auto" },
      capital(sides[at].description || "nothing sets it apart").replaceAll("the rest", "the other"),
    ),
  ]);
  const close = button("×", () => pick({ panel: null }), {
    class: "close",
    "aria-label": "Close the comparison",
  });
  const table = traitsTable(sides[0].traits, [nameOf(first), nameOf(second)]);
  return h("section", { id: "comparison" }, close, h("h3", {}, "How the two differ"), summaries, table);
}

function compare(first) {
  const form = { title: `Compare ${titleOf(first)}`, fields: otherField("With", first), verb: "Compare" };
  askFor(form, async ({ other }) => {
    const second = othersThan(first).find((each) => each.number === Number(other));
    const rows = [first, second].map((each) => rowsOf(each.number));
    const content = await comparison(first, second, rows);
    const selection = { rows: rows.flat(), title: "" };
    pick({ selection, panel: () => (state.selection === selection ? content : null) });
  });
}

function selectRows(cluster) {
  const rows = rowsOf(cluster.number);
  update({ selection: { rows, title: `${counted(rows.length, state.points.unit)} of ${titleOf(cluster)}` } });
}

export function clusterActions(cluster) {
  const hasOthers = othersThan(cluster).length > 0;
  const actions = [
    ["Rename", rename],
    hasOthers && ["Merge", merge],
    ["Split", split],
    hasOthers && ["Compare", compare],
    ["Select rows", selectRows],
  ];
  const buttons = actions.filter(Boolean).map(([label, act], at) =>
    button(label, () => act(cluster), { "data-key": `action-${at}` })
  );
  return h("div.actions.compact", {}, buttons);
}
