// The explorer's start.

import { adopt, followOtherTabs, take } from "explorer/changes.js";
import { clusterActions } from "explorer/editing.js";
import { startHeader } from "explorer/header.js";
import { lasso } from "explorer/lasso.js";
import { listenForAnswers } from "explorer/questions.js";
import { selectionFacts } from "explorer/selection.js";
import { ask, serverSource } from "explorer/server.js";
import { h } from "report/dom.js";
import { loadPlotly } from "report/plotly.js";
import { state, unpackPoints, update } from "report/store.js";
import { startWorkspace } from "report/workspace.js";

const SHORTCUTS = [
  ["/", "Search"],
  ["L", "Lasso, and with Shift add to it"],
  ["Arrows", "Go from row to row on the map"],
  ["Ctrl Z", "Undo, and with Shift redo"],
  ["Esc", "Show everything again"],
];

function overview({ structure, verdict }) {
  return h(
    "section",
    {},
    h("h3", {}, "Are there groups?"),
    h("p", { class: `verdict ${structure}` }, verdict),
    h("h4", {}, "Make them yours"),
    h("p", {}, "Pick a cluster to rename, merge or split it. Lasso some rows to see what sets them apart."),
    h("p", {}, "Or answer a few questions, and the clusters will follow your answers."),
    h("h4", {}, "Keys"),
    h("dl.muted", {}, SHORTCUTS.map(([key, use]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, use)])),
  );
}

async function start() {
  const [fixed, now, plotly] = await Promise.all([ask("start"), ask("state"), loadPlotly()]);
  const levelShown = (count) => take({ kind: "level", n_clusters: count });
  update({ source: { ...serverSource(fixed), levelShown }, points: unpackPoints(fixed.points) });
  adopt(now);
  startHeader();
  listenForAnswers();
  followOtherTabs();
  await startWorkspace(plotly, {
    overview: () => overview(fixed),
    cluster: clusterActions,
    selection: selectionFacts,
    panel: () => state.panel?.(),
    tools: lasso,
    wheelZooms: true,
  });
}

start();
