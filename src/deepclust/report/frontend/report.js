// The report's start.

import { clusterFacts, clusterHeading } from "report/cards.js";
import { byId, h } from "report/dom.js";
import { embeddedSource } from "report/embedded.js";
import { loadPlotly } from "report/plotly.js";
import { preparePrint } from "report/print.js";
import { level, unpackClusters, unpackPoints, update } from "report/store.js";
import { startWorkspace } from "report/workspace.js";

const views = JSON.parse(byId("views").textContent);
update({
  source: { ...embeddedSource(views), searchesSample: views.points.isSample },
  points: unpackPoints(views.points),
  clusters: unpackClusters(views.clusters),
  level: views.clusters.chosen,
});

/** With nothing picked, the first cluster shows what picking one gives. */
async function overview() {
  const [first] = level().clusters;
  const hint = h(
    "p.hint.muted",
    {},
    "Pick any cluster for a card like this. Point at the map, or tap it, for a row.",
  );
  return [hint, first && h("section", {}, clusterHeading(first), await clusterFacts(first))];
}

await preparePrint(byId("paper"));
await startWorkspace(await loadPlotly(), { overview, wheelZooms: false });
