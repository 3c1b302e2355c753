// What the page shows. Each part watches the keys that it depends on.
//
// A row is a position in the data, and a point is a position among the rows that are on the map.

import { positionIn, unpack, where } from "report/arrays.js";

export const state = {
  source: null, // Answers questions about the result: see embedded.js.
  points: null,
  clusters: null,
  level: 0, // The number of clusters at the level that is shown.
  focus: null, // The number of the cluster that is picked.
  opened: null, // The number of the cluster that is shown in its parts.
  colouring: null, // Null colours by cluster.
  query: "",
  selection: null, // { rows, title }
  row: null, // The row whose card is pinned.
  tab: "map",
};

const watchers = [];

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => key in changes)) react();
}

/** Call `react` now, and whenever one of the keys is updated. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

export function unpackPoints(points) {
  const arrays = ["rows", "x", "y", "isOutlier"].map((name) => [name, unpack(points[name])]);
  return { ...points, ...Object.fromEntries(arrays) };
}

export function unpackClusters(clusters) {
  return { ...clusters, levels: clusters.levels.map((each) => ({ ...each, labels: unpack(each.labels) })) };
}

export const level = () => state.clusters.levels.find((each) => each.count === state.level);

export function finerLevel() {
  const { levels } = state.clusters;
  return levels[levels.indexOf(level()) + 1];
}

export const clusterOf = (number, at = level()) => at.clusters.find((each) => each.number === number);

/** Return a cluster's parts at the next level, or none if it stays whole there. */
export function partsOf(number) {
  const parts = finerLevel()?.clusters.filter((each) => each.parent === number) ?? [];
  return parts.length > 1 ? parts : [];
}

export const pointOf = (row) => positionIn(state.points.rows, row);

export const rowsAt = (points) => points.map((point) => state.points.rows[point]);

export function rowsOf(number) {
  const { labels } = level();
  return rowsAt(where(labels.length, (point) => labels[point] === number));
}

const NOTHING_PICKED = { focus: null, opened: null, selection: null, row: null };

/** Pick something, in the place of whatever was picked. With no argument, show everything again. */
export const pick = (changes = {}) => update({ ...NOTHING_PICKED, ...changes });

export function showLevel(count, focus = null) {
  pick({ level: count, focus });
  state.source.levelShown?.(count);
}
