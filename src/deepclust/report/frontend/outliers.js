// The list of outliers.

import { h } from "report/dom.js";
import { clusterTag, pagedRows, rowEntry } from "report/rows.js";
import { state } from "report/store.js";
import { capital, number } from "report/words.js";

const PAGE_SIZE = 50;

function lines(cards) {
  const line = (card) =>
    h(
      "li",
      {},
      rowEntry(card),
      h("div", {}, h("p", { dir: "auto" }, capital(card.reason)), h("p.muted", {}, clusterTag(card.row))),
    );
  return h("ul.outliers", {}, cards.map(line));
}

export async function outlierList(pageSize = PAGE_SIZE) {
  const { outliers, nOutliers, unit } = state.points;
  const rest = outliers.length < nOutliers
    ? ` These are ${number(outliers.length)}; labels.csv flags all.`
    : "";
  const lead = `These ${unit}s are unlike nearly all others, and the farthest come first.${rest}`;
  return h("div.scroll.padded", {}, h("p.muted", {}, lead), await pagedRows(outliers, pageSize, lines));
}
