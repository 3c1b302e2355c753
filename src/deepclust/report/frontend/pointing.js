// Finding a row on the map: with the mouse, a finger or the arrow keys.

import { rowCard } from "report/rows.js";
import { fill, h } from "report/dom.js";
import { level, pick, pointOf, state, update, watch } from "report/store.js";

const REACH = { mouse: 12, pen: 12, touch: 28 };
const MAX_TAP_MOVE = 8;
const KEY_STEP = 10;
const ZOOM_STEP = 1.6;
const HOVER_DELAY = 30;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Return the point whose offset from a pixel costs least, or null if each costs more than `most`. */
function cheapest(map, [fromX, fromY], cost, most = Infinity) {
  let best = null;
  map.eachPixel((point, x, y) => {
    const own = cost(x - fromX, y - fromY);
    if (own < most) [best, most] = [point, own];
  });
  return best;
}

const squared = (x, y) => x * x + y * y;
const placeOf = (point) => [state.points.x[point], state.points.y[point]];

function pointAt(map, event) {
  const box = map.element.getBoundingClientRect();
  const pixel = [event.clientX - box.left, event.clientY - box.top];
  return cheapest(map, pixel, squared, (REACH[event.pointerType] ?? REACH.mouse) ** 2);
}

function pin(point) {
  if (point === null) return pick();
  const row = state.points.rows[point];
  const cluster = level().labels[point];
  const keepsPicked = state.selection || cluster === state.focus;
  keepsPicked ? update({ row }) : pick({ row, focus: cluster < 0 ? null : cluster });
}

function addTip(map) {
  const tip = h("div.tip", { id: "tip", hidden: true });
  document.body.append(tip);
  let timer;
  let shown = null;
  const hide = () => {
    clearTimeout(timer);
    shown = null;
    tip.hidden = true;
  };
  const show = async (event) => {
    const point = pointAt(map, event);
    if (point === null) return hide();
    if (point === shown) return;
    shown = point;
    const [card] = await state.source.cards([state.points.rows[point]]);
    if (shown !== point) return;
    fill(tip, rowCard(card, { isBrief: true }));
    tip.hidden = false;
    const isLeft = event.clientX + tip.offsetWidth + 24 > innerWidth;
    const left = isLeft ? event.clientX - tip.offsetWidth - 14 : event.clientX + 14;
    const top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8);
    tip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
  };
  map.element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch" || event.buttons) return hide();
    clearTimeout(timer);
    timer = setTimeout(show, HOVER_DELAY, event);
  });
  map.element.addEventListener("pointerleave", hide);
  addEventListener("scroll", hide, true);
}

/** A tap is a press and a release in one place. Plotly takes one on a touch screen for a double click. */
function addTaps(map) {
  map.plot.addEventListener("pointerdown", (down) => {
    const done = new AbortController();
    const release = (up) => {
      done.abort();
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < MAX_TAP_MOVE) {
        pin(pointAt(map, down));
      }
    };
    addEventListener("pointerup", release, done);
    addEventListener("pointercancel", () => done.abort(), done);
  });
}

function step(map, [right, down]) {
  const { width, height } = map.size;
  const current = state.row === null ? -1 : pointOf(state.row);
  if (current < 0) return pin(cheapest(map, [width / 2, height / 2], squared));
  const next = cheapest(map, map.projection()(placeOf(current)), (x, y) => {
    const ahead = x * right + y * down;
    return ahead < KEY_STEP ? Infinity : ahead + 2 * Math.abs(x * down - y * right);
  });
  if (next === null) return;
  pin(next);
  const [x, y] = map.projection()(placeOf(next));
  if (x < 0 || y < 0 || x > width || y > height) map.zoom(1, placeOf(next));
}

export function zoomBy(map, direction) {
  const point = state.row === null ? -1 : pointOf(state.row);
  map.zoom(ZOOM_STEP ** direction, point < 0 ? null : placeOf(point));
}

function addKeys(map) {
  map.element.addEventListener("keydown", (event) => {
    if (event.key in ARROWS) step(map, ARROWS[event.key]);
    else if ("+=-".includes(event.key) && !event.ctrlKey && !event.metaKey) {
      zoomBy(map, event.key === "-" ? -1 : 1);
    } else return;
    event.preventDefault();
  });
}

/** Ring the pinned row. */
function addRing(map) {
  const ring = h("div.ring");
  map.element.append(ring);
  const place = () => {
    const row = state.row ?? state.askedRow;
    const point = row == null ? -1 : pointOf(row);
    ring.hidden = point < 0;
    if (point >= 0) {
      ring.style.translate = map.projection()(placeOf(point)).map((each) => `${each}px`).join(" ");
    }
  };
  watch(["row", "askedRow"], place);
  map.element.addEventListener("viewchange", place);
}

export function addPointing(map) {
  for (const add of [addTip, addTaps, addKeys, addRing]) add(map);
}
