// Selecting rows by drawing around them.

import { button, h } from "report/dom.js";
import { pick, rowsAt, state, update, watch } from "report/store.js";
import { counted } from "report/words.js";

const MIN_STEP = 4;

/** Return the points within an outline of [x, y] pixels. */
function pointsWithin(map, outline) {
  const { width, height } = map.size;
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  pen.fill(new Path2D(`M${outline.join("L")}Z`));
  const pixels = pen.getImageData(0, 0, width, height).data;
  const found = [];
  map.eachPixel((point, x, y) => {
    const isOnMap = x >= 0 && x < width && y >= 0 && y < height;
    if (isOnMap && pixels[4 * (Math.floor(y) * width + Math.floor(x)) + 3] > 127) found.push(point);
  });
  return found;
}

/** Add the lasso to a map, and return its switch. With Shift held, it adds to the selection. */
export function lasso(map) {
  const path = h("path");
  const sheet = h("svg.lasso", {}, path);
  let outline = null;
  const extend = (event) => {
    const box = map.element.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const [lastX, lastY] = outline.at(-1) ?? [Infinity, Infinity];
    if (Math.hypot(x - lastX, y - lastY) >= MIN_STEP) outline.push([x, y]);
    path.setAttribute("d", `M${outline.join("L")}Z`);
  };
  sheet.addEventListener("pointerdown", (event) => {
    sheet.setPointerCapture(event.pointerId);
    outline = [];
    extend(event);
  });
  sheet.addEventListener("pointermove", (event) => outline && extend(event));
  sheet.addEventListener("pointerup", (event) => {
    if (!outline) return;
    const earlier = (event.shiftKey && state.selection?.rows) || [];
    const rows = [...new Set([...earlier, ...rowsAt(pointsWithin(map, outline))])];
    outline = null;
    path.removeAttribute("d");
    const selection = rows.length
      ? { rows, title: `${counted(rows.length, state.points.unit)} selected` }
      : null;
    pick({ selection, query: "", panel: null });
  });
  map.element.append(sheet);

  const choice = (label, usesLasso) =>
    button(label, () => update({ usesLasso }), { "aria-keyshortcuts": "l" });
  const [pan, draw] = [choice("Pan", false), choice("Lasso", true)];
  watch(["usesLasso"], () => {
    sheet.toggleAttribute("hidden", !state.usesLasso);
    pan.ariaPressed = !state.usesLasso;
    draw.ariaPressed = Boolean(state.usesLasso);
  });
  return h("div.segments", { role: "group", "aria-label": "What dragging does" }, pan, draw);
}
