// The ways of looking that the report and the explorer share.

import { details } from "report/details.js";
import { byId, fill } from "report/dom.js";
import { RowMap } from "report/map.js";
import { addPointing } from "report/pointing.js";
import { sidebar } from "report/sidebar.js";
import { stage } from "report/stage.js";
import { pick, state, update } from "report/store.js";

export const isTyping = (event) => event.target.matches("input, select, dialog *");

function addThemeSwitch() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    byId("theme").textContent = isDark ? "Light" : "Dark";
    byId("theme").ariaLabel = `Use the ${isDark ? "light" : "dark"} theme`;
    update({ theme: isDark });
  };
  byId("theme").addEventListener("click", () => apply(!state.theme));
  prefersDark.addEventListener("change", () => apply(prefersDark.matches));
  byId("theme").hidden = false;
  apply(prefersDark.matches);
}

function addKeys() {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.target.closest("dialog")) pick({ query: "", panel: null });
    if (event.key === "/" && !isTyping(event)) {
      event.preventDefault();
      byId("search").focus();
    }
  });
}

/**
 * Fill the page's workspace from the store.
 * @param {object} extras As for `details`, with `tools(map)` for the map's further controls, and `wheelZooms`.
 */
export async function startWorkspace(plotly, extras) {
  addThemeSwitch();
  addKeys();
  const map = new RowMap(plotly, extras);
  fill(byId("workspace"), sidebar(), stage(map, extras.tools?.(map)), details(extras));
  await map.start();
  addPointing(map);
  if (state.source.hasTimeline) update({ tab: "timeline" });
  byId("workspace").dataset.ready = "";
}
