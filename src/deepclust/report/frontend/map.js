// The map of the rows. Plotly draws it, pans and zooms. Its own labels would read users' text as markup.

import { spread } from "report/arrays.js";
import { fill, h } from "report/dom.js";
import { nameTags, placeTags } from "report/names.js";
import { colours, drawnClusters, layers, standingOut } from "report/painting.js";
import { state, watch } from "report/store.js";

const SIDE = 100;
const MAX_SVG_POINTS = 8_000;
const PIXELS_A_COLUMN = 2 ** 19; // More than any zoom gives, so that each pixel has a number of its own.

const themed = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
const hasWebGl = () => document.createElement("canvas").getContext("webgl") !== null;

export class RowMap {
  plot = h("div.plot");
  names = h("div.names", { "aria-hidden": true });
  element = h("div.map", { id: "map", tabindex: 0, role: "application" }, this.plot, this.names);
  #tags = [];
  #view = { x: [0, SIDE], y: [0, SIDE] };
  #isZoomed = false;
  #isPending = false;

  /** With `wheelZooms`, the wheel zooms the map and does not scroll the page. */
  constructor(plotly, { wheelZooms }) {
    this.plotly = plotly;
    this.config = { displayModeBar: false, scrollZoom: wheelZooms, doubleClick: false, showTips: false };
    const all = [...state.points.rows.keys()];
    this.usesWebGl = all.length > MAX_SVG_POINTS && hasWebGl();
    this.drawnPoints = this.usesWebGl ? all : spread(all, MAX_SVG_POINTS);
    this.element.ariaLabel = "Map of the rows. The arrow keys go from row to row, and + and - zoom.";
  }

  /** Draw it, once its element is on the page. */
  async start() {
    this.#view = this.#wholeView();
    await this.#draw();
    this.plot.on("plotly_relayouting", (changes) => this.#follow(changes));
    this.plot.on("plotly_relayout", (changes) => {
      this.#follow(changes);
      if (this.usesWebGl) this.redraw(); // A zoom shows points that shared a pixel.
    });
    let size = `${this.size.width} ${this.size.height}`;
    new ResizeObserver(() => {
      const before = size;
      size = `${this.size.width} ${this.size.height}`;
      if (this.size.width && size !== before) this.#isZoomed ? this.redraw() : this.showAll();
    }).observe(this.element);
    let isFirst = true;
    watch(
      ["clusters", "level", "focus", "opened", "colouring", "selection", "theme"],
      () => isFirst || this.redraw(),
    );
    isFirst = false;
  }

  get size() {
    return { width: this.element.clientWidth, height: this.element.clientHeight };
  }

  /** Return what gives the pixel of an [x, y] place, from the map's top left corner. */
  projection() {
    const { x: [left, right], y: [bottom, top] } = this.#view;
    const { width, height } = this.size;
    return ([x, y]) => [(width * (x - left)) / (right - left), (height * (top - y)) / (top - bottom)];
  }

  /** Call `visit` with each point and its pixel. */
  eachPixel(visit) {
    const project = this.projection();
    const [[left, top], [right, bottom]] = [project([0, 0]), project([1, 1])];
    const { x, y } = state.points;
    for (const point of this.drawnPoints) {
      visit(point, left + x[point] * (right - left), top + y[point] * (bottom - top));
    }
  }

  zoom(factor, middle = null) {
    const scaled = ([low, high], centre = (low + high) / 2) => {
      return [centre - (high - low) / 2 / factor, centre + (high - low) / 2 / factor];
    };
    this.#view = { x: scaled(this.#view.x, middle?.[0]), y: scaled(this.#view.y, middle?.[1]) };
    this.#isZoomed = true;
    this.redraw();
  }

  showAll() {
    this.#view = this.#wholeView();
    this.#isZoomed = false;
    this.redraw();
  }

  /** Draw it after the next paint, so that the rest of the page answers first. */
  redraw() {
    if (this.#isPending) return;
    this.#isPending = true;
    this.element.ariaBusy = true;
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.#isPending = false;
        if (this.size.width) this.#draw();
      })
    );
  }

  /** A map of places keeps its proportions. Any other fills its box. */
  #wholeView() {
    const { width, height } = this.size;
    const ratio = state.points.isGeographic ? width / height : 1;
    const around = (stretch) => [-1, 1].map((side) => (SIDE / 2) * (1 + side * Math.max(stretch, 1)));
    return { x: around(ratio), y: around(1 / ratio) };
  }

  #follow(changes) {
    for (const axis of ["x", "y"]) {
      const range = [0, 1].map((end) => changes[`${axis}axis.range[${end}]`]);
      if (range[0] === undefined) return;
      this.#view[axis] = range;
    }
    this.#isZoomed = true;
    this.#placeNames();
  }

  #placeNames() {
    placeTags(this.#tags, this.projection(), this.size);
    this.element.dispatchEvent(new Event("viewchange"));
  }

  /** Return one of these points for each pixel that they cover. The others would only be drawn over it. */
  #uncovered(points) {
    const { x, y } = state.points;
    const project = this.projection();
    const [[left, top], [right, bottom]] = [project([0, 0]), project([1, 1])];
    const [across, up] = [right - left, top - bottom];
    const covered = new Set();
    return points.filter((point) => {
      const pixel = Math.round(x[point] * across) * PIXELS_A_COLUMN + Math.round(y[point] * up);
      return !covered.has(pixel) && covered.add(pixel);
    });
  }

  #trace({ colour, isRinged, points: inLayer }) {
    const points = this.usesWebGl ? this.#uncovered(inLayer) : inLayer;
    const size = Math.min(Math.max(260 / Math.sqrt(this.drawnPoints.length), 2.2), 9);
    const [x, y] = [state.points.x, state.points.y].map((all) => {
      const own = new Float32Array(points.length);
      points.forEach((point, at) => (own[at] = all[point]));
      return own;
    });
    const line = { color: themed("--ink"), width: isRinged ? 1 : 0 };
    const marker = {
      color: colour ?? themed("--faint"),
      size: isRinged ? size + 1 : size,
      opacity: 0.85,
      line,
    };
    return {
      type: this.usesWebGl ? "scattergl" : "scatter",
      mode: "markers",
      hoverinfo: "skip",
      x,
      y,
      marker,
    };
  }

  async #draw() {
    const axis = (range) => ({ visible: false, range: [...range] });
    const scrollsPage = matchMedia("(pointer: coarse)").matches && !this.#isZoomed;
    const layout = {
      ...this.size,
      xaxis: axis(this.#view.x),
      yaxis: axis(this.#view.y),
      margin: { t: 0, r: 0, b: 0, l: 0 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      showlegend: false,
      hovermode: false,
      dragmode: scrollsPage ? false : "pan",
    };
    const traces = layers(this.drawnPoints, colours(), standingOut()).map((layer) => this.#trace(layer));
    await this.plotly.react(this.plot, traces, layout, this.config);
    this.#tags = nameTags(drawnClusters());
    fill(this.names, this.#tags.map((tag) => tag.element));
    this.#placeNames();
    this.element.ariaBusy = this.#isPending;
  }
}
