// The guide's questions: one row at a time, and a key for each group.

import { take } from "explorer/changes.js";
import { askFor, textField } from "explorer/dialogs.js";
import { ask } from "explorer/server.js";
import { button, dot, h } from "report/dom.js";
import { rowCard } from "report/rows.js";
import { level, pick, state, update, watch } from "report/store.js";
import { counted, percent } from "report/words.js";
import { isTyping } from "report/workspace.js";

const KEYS = [..."123456789abcdefghijkmopqrtuvwxyz"]; // L is the lasso's, N names a group, and S skips.
const ESTIMATE = "It is estimated from your answers alone, for the rows that you were not asked about.";
let choices = new Map(); // What each key does to the question that is shown.

function answer(row, group) {
  choices = new Map(); // A second key must not answer a question that has not been seen yet.
  return take({ kind: "answer", row, group }).catch((error) => {
    update({ panel: state.panel });
    throw error;
  });
}

function nameGroup(row, nGroups) {
  const fields = textField("Name", "name", `Group ${nGroups + 1}`);
  askFor(
    { title: "Which group is it in?", fields, verb: "Answer" },
    ({ name }) => answer(row, name.trim() || null),
  );
}

function progress({ nAnswers, accuracy }) {
  const count = counted(nAnswers, "answer");
  if (accuracy === null) {
    return h("p.muted", {}, `${count}. From eight on, in two groups, accuracy is estimated.`);
  }
  return [
    h("p", { id: "accuracy" }, h("b", {}, `About ${percent(accuracy)} right`), ` after ${count}`),
    h("progress", { value: accuracy, "aria-label": "Estimated accuracy", title: ESTIMATE }),
  ];
}

async function question() {
  const asked = await ask("question");
  if (!isAsking()) return null;
  const close = button("×", toggleQuestions, { class: "close", "aria-label": "Stop answering" });
  if (!asked.card) return h("section", {}, close, h("h3", {}, "There is no row left to ask about"));
  const { row } = asked.card;
  const colourOf = (group) => level().clusters.find((each) => each.name === group)?.colour ?? "transparent";
  const options = [
    ...asked.groups.map((group, at) => [KEYS[at], [dot(colourOf(group)), group], () => answer(row, group)]),
    ["n", "A new group", () => nameGroup(row, asked.groups.length)],
    ["s", "I cannot tell", () => answer(row, null)],
  ];
  choices = new Map(options.map(([key, , act]) => [key, act]));
  const buttons = options.map(([key, label, act]) =>
    button([h("kbd", {}, key), label], () => choices.size && act(), {
      "data-key": `answer-${key}`,
      dir: "auto",
    })
  );
  update({ askedRow: row });
  const card = h("div.asked", {}, rowCard(asked.card, { hidesCluster: true }));
  const heading = h("h3", {}, "Which group is this in?");
  return h(
    "section",
    { id: "question" },
    close,
    heading,
    progress(asked),
    h("div.answers", {}, buttons),
    card,
  );
}

export const isAsking = () => state.panel === question;

export const toggleQuestions = () => pick({ panel: isAsking() ? null : question, query: "" });

export function listenForAnswers() {
  watch(["panel"], () => isAsking() || update({ askedRow: null }));
  addEventListener("keydown", (event) => {
    const act = choices.get(event.key.toLowerCase());
    if (!act || !isAsking() || event.repeat || isTyping(event) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  });
}
