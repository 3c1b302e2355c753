// The search, the levels, and the list of clusters.

import { button, dot, fill, h } from "report/dom.js";
import { finerLevel, level, partsOf, pick, showLevel, state, update, watch } from "report/store.js";
import { counted, nameOf, percent } from "report/words.js";

const SEARCH_DELAY = 150;

function searchBox() {
  const label = `Search clusters and ${state.points.unit}s`;
  const input = h("input", { id: "search", type: "search", placeholder: label, "aria-label": label });
  let timer;
  const search = async () => {
    const query = input.value.trim();
    if (!query) return pick({ query });
    update({ query });
    const rows = await state.source.search(query);
    const among = state.source.searchesSample ? " on the map" : "";
    const title = `${counted(rows.length, state.points.unit)}${among} with “${query}”`;
    if (query === state.query) pick({ selection: { rows, title } });
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, SEARCH_DELAY);
  });
  watch(["query"], () => state.query || (input.value = ""));
  return input;
}

function levelButtons() {
  const { levels } = state.clusters;
  const buttons = levels.map(({ count }) =>
    button(count, () => showLevel(count), {
      "aria-pressed": count === state.level,
      "aria-label": counted(count, "cluster"),
      "data-key": `level-${count}`,
    })
  );
  const group = h("div.segments", { role: "group", "aria-label": "Level of detail" }, buttons);
  return levels.length > 1 && [h("span.muted", {}, "Level of detail"), group];
}

function entry(cluster, onclick, attributes) {
  const content = [
    h(
      "span.cluster-name",
      { dir: "auto" },
      dot(cluster.colour),
      cluster.name && h("b", {}, cluster.number),
      nameOf(cluster),
    ),
    h("span.muted", {}, percent(cluster.share)),
    h("span.entry-text", { dir: "auto" }, cluster.description),
  ];
  return button(content, onclick, { class: "cluster", ...attributes });
}

function item(cluster) {
  const { number } = cluster;
  const isPicked = number === state.focus;
  const isOpen = number === state.opened;
  const parts = partsOf(number);
  const own = entry(cluster, () => pick(isPicked && !isOpen ? {} : { focus: number }), {
    "aria-pressed": isPicked,
    "data-key": `cluster-${number}`,
  });
  const opener = button(
    `${parts.length} parts`,
    () => pick({ focus: number, opened: isOpen ? null : number }),
    {
      class: "opener",
      "aria-expanded": isOpen,
      "aria-label": `The ${parts.length} parts of ${nameOf(cluster)}`,
      "data-key": `parts-${number}`,
    },
  );
  const partEntries = () =>
    parts.map((part) => {
      const goThere = () => showLevel(finerLevel().count, part.number);
      return h("li", {}, entry(part, goThere, { "data-key": `cluster-${part.number}` }));
    });
  return h("li", {}, own, parts.length > 0 && opener, isOpen && h("ul", {}, partEntries()));
}

function matches(cluster) {
  const text = [nameOf(cluster), cluster.description, ...(cluster.keywords ?? [])].join("\n").toLowerCase();
  return state.query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

export function sidebar() {
  const levels = h("div.levels");
  const list = h("ul", { id: "list", "aria-label": "Clusters" });
  watch(["clusters", "level"], () => fill(levels, levelButtons()));
  watch(["clusters", "level", "focus", "opened", "query"], () => {
    const items = level().clusters.filter(matches).map(item);
    fill(list, items.length ? items : h("li.muted.empty", {}, "No cluster's name or description has that."));
    const picked = list.querySelector('[aria-pressed="true"]');
    const offset = picked ? picked.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
    if (offset < 0 || offset > list.clientHeight - 40) list.scrollTop += offset - 8;
  });
  return h("nav.sidebar", { "aria-label": "Clusters" }, searchBox(), levels, list);
}
