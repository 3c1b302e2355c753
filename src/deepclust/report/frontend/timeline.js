// Recordings against time, on the colours of their clusters.

import { dot, fill, h } from "report/dom.js";
import { clusterOf, pick, state } from "report/store.js";
import { counted, titleOf } from "report/words.js";

const HINT = "Point at the recording for the exact time.";

const nameOf = (stretch) => {
  const cluster = clusterOf(stretch.cluster);
  return cluster ? [dot(cluster.colour), titleOf(cluster)] : "No cluster";
};

/** Return one line through each bucket's lowest and highest value. It breaks at a pause. */
function outline({ lows, highs }) {
  const steps = lows.map((low, at) => {
    if (low === null) return "";
    return `${at && lows[at - 1] !== null ? "L" : "M"}${at} ${100 - low}V${100 - highs[at]}`;
  });
  const box = { viewBox: `0 -3 ${lows.length} 106`, preserveAspectRatio: "none", "aria-hidden": true };
  return h("svg.curve", box, h("path", { d: steps.join("") }));
}

function bands(stretches, focus) {
  return stretches.map(({ cluster, left, right }) => {
    const style = {
      left: `${100 * left}%`,
      width: `${100 * (right - left)}%`,
      background: clusterOf(cluster)?.colour,
    };
    return h(focus === null || focus === cluster ? "div.band" : "div.band.faint", { style });
  });
}

function lanes({ times, channels }, stretches, focus, readout) {
  const cursor = h("div.cursor", { hidden: true });
  const stretchAt = (event) => {
    const box = element.getBoundingClientRect();
    const share = Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    const stretch = stretches.find((each) => each.left <= share && share <= each.right);
    const time = h("b", {}, times[Math.round(share * (times.length - 1))]);
    fill(readout, time, stretch && [" · ", nameOf(stretch), `, from ${stretch.start} to ${stretch.end}`]);
    cursor.hidden = false;
    cursor.style.left = `${100 * share}%`;
    return stretch;
  };
  const onclick = (event) => {
    const cluster = stretchAt(event)?.cluster ?? -1;
    if (event.pointerType !== "touch") pick({ focus: cluster < 0 || cluster === focus ? null : cluster });
  };
  const each = channels.map((channel) => [
    h("p.lane-name", { dir: "auto" }, channel.name, h("span.muted", {}, ` ${channel.range.join(" to ")}`)),
    h("div.lane", {}, bands(stretches, focus), outline(channel)),
  ]);
  const element = h("div.lanes", { onpointermove: stretchAt, onclick }, each, cursor);
  return element;
}

function stretchTable(stretches, isOpen) {
  const lines = stretches.map((each) =>
    h("tr", {}, [each.start, each.end, nameOf(each)].map((cell) => h("td", {}, cell)))
  );
  const header = h("tr", {}, ["From", "To", "Cluster"].map((name) => h("th", {}, name)));
  const summary = h("summary", {}, stretches.length === 1 ? "1 stretch" : `${stretches.length} stretches`);
  return h("details", { open: isOpen }, summary, h("table", {}, header, lines));
}

function recording(view, focus, isAlone) {
  const stretches = view.stretches[state.level];
  const readout = h("p.readout.screen", { "aria-live": "polite" }, h("span.muted", {}, HINT));
  const ends = [0, view.times.length >> 1, -1].map((at) => h("span", {}, view.times.at(at)));
  const listed = stretches.filter((each) => focus === null || each.cluster === focus);
  return h(
    "section.recording",
    {},
    view.name && h("h3", { dir: "auto" }, view.name),
    lanes(view, stretches, focus, readout),
    h("div.axis.muted", {}, ends),
    readout,
    stretchTable(listed, isAlone),
  );
}

export async function timeline(focus = state.focus) {
  const { recordings, nRecordings } = await state.source.timeline();
  const note = `These are the first ${recordings.length} of ${counted(nRecordings, "recording")}.`;
  const shown = recordings.map((each) => recording(each, focus, nRecordings === 1));
  return h("div.scroll.padded", {}, shown, recordings.length < nRecordings && h("p.muted", {}, note));
}
