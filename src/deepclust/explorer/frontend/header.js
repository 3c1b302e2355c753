// The title, and the buttons to ask, undo, redo and save.

import { change } from "explorer/changes.js";
import { askFor, textField } from "explorer/dialogs.js";
import { isAsking, toggleQuestions } from "explorer/questions.js";
import { button, byId, fill } from "report/dom.js";
import { state, update, watch } from "report/store.js";
import { counted } from "report/words.js";
import { isTyping } from "report/workspace.js";

const undo = () => change("undo", {}, { selection: null });
const redo = () => change("redo", {}, { selection: null });

function save() {
  const note =
    "It is written beside the original, with labels, a report and a model that predicts what you see.";
  const fields = textField("Folder", "name", state.progress.saveName);
  askFor(
    { title: "Save as a new result", note, fields, verb: "Save" },
    ({ name }) => change("save", { name }),
  );
}

function status() {
  if (state.nPending) return "Working…";
  const rows = counted(state.points.rows.length, state.points.unit);
  return state.progress.isSaved ? rows : `${rows} · unsaved changes, kept in a draft`;
}

function buttons() {
  const { canUndo, canRedo } = state.progress;
  return [
    button("Answer questions", toggleQuestions, { "aria-pressed": isAsking(), "data-key": "ask" }),
    button("Undo", undo, { disabled: !canUndo, "data-key": "undo" }),
    button("Redo", redo, { disabled: !canRedo, "data-key": "redo" }),
    button("Save", save, { class: "primary", "data-key": "save" }),
  ];
}

function shortcut(event) {
  if (isTyping(event)) return null;
  const key = event.key.toLowerCase();
  if (!event.ctrlKey && !event.metaKey) return key === "l" && (() => update({ usesLasso: !state.usesLasso }));
  return { z: event.shiftKey ? redo : undo, y: redo, s: save }[key];
}

export function startHeader() {
  watch(["level", "clusters"], () => {
    document.title = `${counted(state.level, "cluster")} in ${state.clusters.data}`;
    fill(byId("title"), document.title);
  });
  watch(["progress", "nPending"], () => fill(byId("status"), status()));
  watch(["progress", "panel"], () => fill(byId("actions"), buttons()));
  addEventListener("keydown", (event) => {
    const act = shortcut(event);
    if (!act) return;
    event.preventDefault();
    act();
  });
}
