// The panel that describes whatever is picked: a row, some rows or a cluster.

import { clusterFacts, clusterHeading } from "report/cards.js";
import { button, h, latestOnly } from "report/dom.js";
import { pagedRows, rowCard } from "report/rows.js";
import { clusterOf, pick, state, update, watch } from "report/store.js";

const PAGE_SIZE = 12;

const closer = (label, close) => button("×", close, { class: "close", "aria-label": label });

async function pinnedRow() {
  if (state.row === null) return null;
  const [card] = await state.source.cards([state.row]);
  return h(
    "section.pinned",
    { id: "row" },
    closer("Close the row", () => update({ row: null })),
    rowCard(card),
  );
}

async function selectedRows(extras) {
  const { rows, title } = state.selection;
  const heading = [closer("Clear the selection", () => pick({ query: "" })), h("h3", { dir: "auto" }, title)];
  if (!rows.length) return h("section", {}, heading);
  const parts = await Promise.all([extras.selection?.(rows), pagedRows(rows, PAGE_SIZE)]);
  return h("section", { id: "selection" }, heading, parts);
}

async function pickedCluster(extras) {
  const cluster = clusterOf(state.focus);
  const heading = [closer("Show all clusters", () => pick()), clusterHeading(cluster)];
  return h("section.card", {}, heading, extras.cluster?.(cluster), await clusterFacts(cluster));
}

/**
 * @param {object} extras What a page adds: `overview()` for when nothing is picked, `cluster(cluster)` and
 *   `selection(rows)` for those cards, and `panel()`, which takes the place of all of them unless it gives null.
 */
export function details(extras) {
  const [row, body] = [h("div"), h("div")];
  const [showRow, showBody] = [latestOnly(row), latestOnly(body)];
  const panel = h("aside.details", { id: "details", "aria-label": "Details" }, row, body);
  watch(["row", "clusters", "level"], async () => {
    await showRow(pinnedRow);
    if (state.row !== null) panel.scrollTop = 0;
  });
  watch(["clusters", "level", "focus", "selection", "panel"], () =>
    showBody(() => {
      const own = extras.panel?.();
      if (own) return own;
      if (state.selection) return selectedRows(extras);
      return state.focus === null ? extras.overview() : pickedCluster(extras);
    }));
  return panel;
}
