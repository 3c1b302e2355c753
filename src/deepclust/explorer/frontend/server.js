// Asking the server. `serverSource` answers the same questions as report/embedded.js.

import { unpack } from "report/arrays.js";

const token = new URLSearchParams(location.search).get("token");
const STOPPED = "The explorer has stopped. Run `deepclust explore` again, and your changes will be there.";
let last = Promise.resolve();

async function send(path, content) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const body = content && JSON.stringify(typeof content === "function" ? content() : content);
  const response = await fetch(`/api/${path}`, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) {
    throw Object.assign(new Error((await response.json()).error), { status: response.status });
  }
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
}

/**
 * Make a request once all earlier ones are answered, so that it sees what they changed.
 * @param {object | (() => object)} [content] What to post, or what gives that when its turn comes.
 * @param {(answer: object) => object} [take] What to do with the answer before the next request.
 */
export function ask(path, content, take = (answer) => answer) {
  const answer = last.then(() => send(path, content)).then(take);
  last = answer.catch(() => {});
  return answer;
}

export function serverSource(start) {
  return {
    colourNames: start.colourNames,
    hasTimeline: start.hasTimeline,
    cards: (rows) => ask("cards", { rows }),
    colouring: (position) =>
      ask(`colourings/${position}`, null, (view) => ({ ...view, groups: unpack(view.groups) })),
    table: (count) => ask(`tables/${count}`),
    timeline: () => ask("timeline"),
    search: (query) => ask("search", { query }, (rows) => Array.from(unpack(rows))),
  };
}
