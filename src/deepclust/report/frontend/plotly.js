// The plotting library, which the page holds gzipped.

import { bytesOf } from "report/arrays.js";
import { byId, h } from "report/dom.js";

export async function loadPlotly() {
  const packed = new Blob([bytesOf(byId("plotly").textContent)]);
  const script = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(h("script", {}, script));
  return globalThis.Plotly;
}
