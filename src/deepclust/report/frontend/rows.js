// Rows as cards and as lists: their cells, text, picture or curves.

import { button, dot, fill, h } from "report/dom.js";
import { clusterOf, level, pointOf, state, update } from "report/store.js";
import { capital, number, percent, titleOf } from "report/words.js";

const BRIEF_CELLS = 10;
const LISTED_CELLS = 4;

function curves(channels) {
  return channels.map((heights) => {
    const points = heights.map((height, step) => `${step},${99 - height}`).join(" ");
    const box = {
      viewBox: `0 -4 ${heights.length - 1} 108`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
    };
    return h("svg.curve", box, h("polyline", { points }));
  });
}

function preview(card) {
  return card.picture ? h("img.picture", { src: card.picture, alt: "" }) : card.curves && curves(card.curves);
}

const textOf = (card) => card.cells.find(([name]) => name === "text")?.[1];
const columnsOf = (card) => card.cells.filter(([name]) => name !== "text");
const titleOfRow = (card) => card.title.replace(/^(row|line) (?=\d+$)/, capital);

export function pairs(cells) {
  const lines = cells.map(([name, text]) => [h("dt", { dir: "auto" }, name), h("dd", { dir: "auto" }, text)]);
  return cells.length > 0 && h("dl", {}, lines);
}

export function clusterTag(row) {
  const cluster = clusterOf(level().labels[pointOf(row)]);
  return cluster ? h("span", {}, dot(cluster.colour), titleOf(cluster)) : "No cluster";
}

/** With `hidesCluster`, the card does not suggest an answer. */
export function rowCard(card, { isBrief = false, hidesCluster = false } = {}) {
  const cells = columnsOf(card);
  const nHidden = isBrief ? cells.length - BRIEF_CELLS : 0;
  const confidence = state.level === state.clusters.chosen && ` · confidence ${percent(card.confidence)}`;
  return h(
    "div.row-card",
    {},
    h("h3", { dir: "auto" }, titleOfRow(card)),
    !hidesCluster && h("p.muted", {}, clusterTag(card.row), confidence),
    card.reason && h("p.alert", {}, `Outlier: ${card.reason}`),
    preview(card),
    textOf(card) && h("p.quote", { dir: "auto" }, textOf(card)),
    pairs(isBrief ? cells.slice(0, BRIEF_CELLS) : cells),
    nHidden > 0 && h("p.muted", {}, `Click for ${nHidden} more`),
  );
}

/** Return a row in a line or two. A click pins its card. */
export function rowEntry(card) {
  const cells = columnsOf(card).slice(0, LISTED_CELLS).map((pair) => pair.join(" ")).join(" · ");
  const summary = textOf(card) ?? (card.picture ? null : cells);
  const content = [
    preview(card),
    h("span.entry-title", { dir: "auto" }, titleOfRow(card)),
    summary && h("span.entry-text", { dir: "auto" }, summary),
  ];
  return button(content, () => update({ row: card.row }), { class: "entry", "data-key": `row-${card.row}` });
}

export function rowEntries(cards) {
  return h(cards[0]?.picture ? "div.gallery" : "div.entries", {}, cards.map(rowEntry));
}

/** Return the rows a page at a time. `build` makes the elements of some cards. */
export async function pagedRows(rows, pageSize, build = rowEntries) {
  const list = h("div");
  const more = h("div.screen");
  let shown = 0;
  const extend = async () => {
    const page = Array.from(rows.slice(shown, shown + pageSize));
    shown += page.length;
    list.append(build(await state.source.cards(page)));
    const left = rows.length - shown;
    fill(more, left > 0 && button(`Show more (${number(left)} left)`, extend, { "data-key": "more" }));
  };
  await extend();
  return [list, more];
}
