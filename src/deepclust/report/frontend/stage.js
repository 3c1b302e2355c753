// The middle of the workspace: the map with its tools, and the other tabs.

import { where } from "report/arrays.js";
import { button, dot, fill, h, latestOnly, menu } from "report/dom.js";
import { outlierList } from "report/outliers.js";
import { zoomBy } from "report/pointing.js";
import { pick, rowsAt, state, update, watch } from "report/store.js";
import { clusterTable } from "report/table.js";
import { timeline } from "report/timeline.js";
import { counted, number } from "report/words.js";

const TABS = { timeline, table: clusterTable, outliers: outlierList };

function colourMenu() {
  const options = [["", "Cluster"], ...state.source.colourNames.map((name, position) => [position, name])];
  const choose = async (value) => {
    const colouring = value === "" ? null : await state.source.colouring(Number(value));
    if (select.value === value) {
      update({ colouring: colouring && { ...colouring, name: state.source.colourNames[value] } });
    }
  };
  const field = menu("Colour by", options, choose, { id: "colour" });
  const select = field.querySelector("select");
  watch(["clusters"], () => select.value && choose(select.value)); // An edit changes the confidence.
  return field;
}

function legend() {
  if (!state.colouring) return null;
  const { groups, legend, name } = state.colouring;
  return legend.map(({ label, colour }, group) => {
    const select = () => {
      const rows = rowsAt(where(groups.length, (point) => groups[point] === group));
      pick({
        selection: { rows, title: `${counted(rows.length, state.points.unit)} with ${name}: ${label}` },
      });
    };
    return button([dot(colour), label], select, { class: "link", dir: "auto" });
  });
}

function mapPane(map, tools) {
  const zoom = h(
    "div.segments",
    { role: "group", "aria-label": "Zoom" },
    button("−", () => zoomBy(map, -1), { "aria-label": "Zoom out" }),
    button("+", () => zoomBy(map, 1), { "aria-label": "Zoom in" }),
    button("All", () => map.showAll(), { "aria-label": "Show the whole map" }),
  );
  const key = h("div.legend");
  watch(["colouring"], () => fill(key, legend()));
  const isThinned = map.drawnPoints.length < state.points.rows.length;
  const notes = [
    state.points.nOutliers > 0 && "Ringed rows are outliers.",
    state.points.note,
    isThinned && `This browser has no WebGL, so it draws only ${number(map.drawnPoints.length)} rows.`,
  ];
  const caption = h("p.muted.caption", {}, notes.filter(Boolean).join(" "));
  return h("div.pane", {}, h("div.tools", {}, colourMenu(), tools, zoom), map.element, key, caption);
}

function tabButtons() {
  const { nOutliers } = state.points;
  const tabs = [
    state.source.hasTimeline && ["timeline", "Timeline"],
    ["map", "Map"],
    ["table", "Table"],
    nOutliers > 0 && ["outliers", `Outliers (${number(nOutliers)})`],
  ];
  return tabs.filter(Boolean).map(([tab, label]) =>
    button(label, () => update({ tab }), { "aria-pressed": tab === state.tab, "data-key": `tab-${tab}` })
  );
}

/** `tools` are further controls for the map. */
export function stage(map, tools) {
  const tabs = h("div.tabs", { role: "group", "aria-label": "View" });
  const pane = mapPane(map, tools);
  const other = h("div.pane", { id: "pane" });
  const show = latestOnly(other);
  watch(["tab"], () => {
    fill(tabs, tabButtons());
    pane.hidden = state.tab !== "map";
    other.hidden = state.tab === "map";
    fill(other);
    if (!pane.hidden) map.redraw();
  });
  let before;
  watch(["tab", "clusters", "level", "focus"], () => {
    const now = [state.tab, state.clusters, state.level, state.tab === "timeline" && state.focus];
    const isSame = before?.every((each, at) => each === now[at]);
    before = now;
    if (!other.hidden && !isSame) show(() => TABS[state.tab]());
  });
  return h("section.stage", {}, tabs, pane, other);
}
