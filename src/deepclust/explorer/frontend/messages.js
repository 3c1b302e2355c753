// Telling the user how something went.

import { button, byId, fill, h } from "report/dom.js";

const SHOWN_MILLISECONDS = 8_000;
let timer;

/** Show a message. One that `stays`, as an error does, waits to be closed. */
export function say(text, { stays = false } = {}) {
  const close = () => fill(byId("message"));
  clearTimeout(timer);
  fill(
    byId("message"),
    text && [h("span", { dir: "auto" }, text), button("Close", close, { class: "link" })],
  );
  if (!stays) timer = setTimeout(close, SHOWN_MILLISECONDS);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  say(event.reason.message, { stays: true });
});
