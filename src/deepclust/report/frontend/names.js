// The clusters' names, laid over a map.

import { spread } from "report/arrays.js";
import { h } from "report/dom.js";
import { state } from "report/store.js";

const CENTRED_POINTS = 20_000;
const centresOf = new WeakMap();

const median = (values) => Float32Array.from(values).sort()[values.length >> 1];

/** Return, by cluster, the place of its point that is nearest to its median. */
function centres(labels) {
  if (centresOf.has(labels)) return centresOf.get(labels);
  const { x, y } = state.points;
  const members = Map.groupBy(spread([...labels.keys()], CENTRED_POINTS), (point) => labels[point]);
  const found = new Map();
  for (const [cluster, points] of members) {
    const [middleX, middleY] = [x, y].map((values) => median(points.map((point) => values[point])));
    const distance = (point) => Math.hypot(x[point] - middleX, y[point] - middleY);
    const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    found.set(cluster, [x[nearest], y[nearest]]);
  }
  centresOf.set(labels, found);
  return found;
}

/** Return a tag for each cluster, the largest first, with its place on the map. */
export function nameTags({ labels, clusters }) {
  const places = centres(labels);
  const placed = clusters.filter((each) => places.has(each.number)).toSorted((a, b) => b.share - a.share);
  return placed.map((cluster) => {
    const text = [h("b", {}, cluster.number), cluster.name && h("span", { dir: "auto" }, cluster.name)];
    const element = h("div.tag", { style: { "--colour": cluster.colour } }, text);
    return { element, place: places.get(cluster.number) };
  });
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Put the tags at their pixels. One that would cover an earlier one keeps its number alone, or is hidden. */
export function placeTags(tags, pixelOf, { width, height }) {
  for (const { element } of tags) element.className = "tag";
  const sizes = tags.map(({ element }) => [element.offsetWidth, element.offsetHeight]);
  const taken = [];
  tags.forEach(({ element, place }, at) => {
    const [x, y] = pixelOf(place);
    const [fullWidth, tagHeight] = sizes[at];
    const boxOf = (tagWidth) => {
      const left = Math.max(Math.min(x - tagWidth / 2, width - tagWidth), 0);
      return { left, right: left + tagWidth, top: y - tagHeight / 2, bottom: y + tagHeight / 2 };
    };
    const isFree = (box) => !taken.some((other) => overlap(box, other));
    const boxes = [boxOf(fullWidth), boxOf(1.4 * tagHeight)];
    const box = x >= 0 && x <= width && y >= 0 && y <= height && boxes.find(isFree);
    if (!box) return element.classList.add("crowded");
    element.classList.toggle("short", box !== boxes[0]);
    element.style.translate = `${box.left}px ${box.top}px`;
    taken.push(box);
  });
}
