// The report on paper: every cluster and outlier, whatever is picked on the screen.

import { clusterFacts, clusterHeading } from "report/cards.js";
import { h } from "report/dom.js";
import { nameTags, placeTags } from "report/names.js";
import { outlierList } from "report/outliers.js";
import { colours, layers } from "report/painting.js";
import { level, state } from "report/store.js";
import { timeline } from "report/timeline.js";

const MAP_SIZE = { width: 660, height: 440 };
const N_EXAMPLES = 3;

function stillMap() {
  const { x, y, rows, isGeographic } = state.points;
  const size = isGeographic ? { ...MAP_SIZE, width: MAP_SIZE.height } : MAP_SIZE;
  const pixelOf = ([right, up]) => [(right * size.width) / 100, ((100 - up) * size.height) / 100];
  const paths = layers(rows.keys(), colours()).flatMap(({ colour, isRinged, points }) => {
    const d = points.map((point) => `M${pixelOf([x[point], y[point]]).map(Math.round).join(" ")}h0`).join("");
    const width = rows.length > 1_000 ? 4 : 7;
    const path = (stroke, extra) =>
      h("path", { d, stroke, "stroke-width": width + extra, "stroke-linecap": "round" });
    return [isRinged && path("#000", 2), path(colour, 0)];
  });
  const tags = nameTags(level());
  const names = h("div.names", {}, tags.map((tag) => tag.element));
  const element = h("div.still", {}, h("svg", size, paths), names);
  return { element, placeNames: () => placeTags(tags, pixelOf, size) };
}

/** Fill the part of the page that is printed in the workspace's place. Call it before anything is picked. */
export async function preparePrint(container) {
  const map = stillMap();
  const cards = level().clusters.map(async (cluster) =>
    h("section.card", {}, clusterHeading(cluster), await clusterFacts(cluster, N_EXAMPLES))
  );
  container.append(map.element, h("p.muted", {}, state.points.note));
  if (state.source.hasTimeline) container.append(h("h2", {}, "Timeline"), await timeline(null));
  container.append(h("h2", {}, "What each cluster is"), h("div.cards", {}, await Promise.all(cards)));
  if (state.points.outliers.length) container.append(h("h2", {}, "Outliers"), await outlierList(Infinity));
  container.classList.remove("paper"); // A name has no width while it is not displayed.
  map.placeNames();
  container.classList.add("paper");
}
