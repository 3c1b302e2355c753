// Which colour each point has, and which points stand out.

import { finerLevel, level, pointOf, state } from "report/store.js";
import { titleOf } from "report/words.js";

const NO_CLUSTER = "#777777";

/** Return the level whose clusters are drawn, and those of them that are named on the map. */
export function drawnClusters() {
  if (state.opened === null) return level();
  const finer = finerLevel();
  return { ...finer, clusters: finer.clusters.filter((each) => each.parent === state.opened) };
}

/** Return each point's group, and each group's label and colour. */
export function colours() {
  if (state.colouring) return state.colouring;
  const { labels, clusters } = drawnClusters();
  const legend = [];
  for (const each of clusters) legend[each.number] = { label: titleOf(each), colour: each.colour };
  return { groups: labels, legend };
}

/** Return a test of whether a point stands out, or null if all do. */
export function standingOut() {
  if (state.selection) {
    const isSelected = new Uint8Array(state.points.rows.length);
    for (const row of state.selection.rows) isSelected[pointOf(row)] = 1;
    return (point) => isSelected[point] === 1;
  }
  const { labels } = level();
  return state.focus === null ? null : (point) => labels[point] === state.focus;
}

/** Return the points as layers of one colour each. The faint ones come first, and have no colour. */
export function layers(points, { groups, legend }, standsOut = null) {
  const faint = { colour: null, isRinged: false, points: [] };
  const found = new Map();
  for (const point of points) {
    if (standsOut && !standsOut(point)) {
      faint.points.push(point);
      continue;
    }
    const isRinged = state.points.isOutlier[point] === 1;
    const key = 2 * groups[point] + (isRinged ? 1 : 0);
    if (!found.has(key)) {
      found.set(key, { colour: legend[groups[point]]?.colour ?? NO_CLUSTER, isRinged, points: [] });
    }
    found.get(key).points.push(point);
  }
  const largestFirst = [...found.values()].sort((a, b) => b.points.length - a.points.length);
  return [faint, ...largestFirst].filter((layer) => layer.points.length);
}
