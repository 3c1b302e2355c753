// Changing the result. The server takes each step, and the page then shows what it says.

import { say } from "explorer/messages.js";
import { ask } from "explorer/server.js";
import { clusterOf, state, unpackClusters, update } from "report/store.js";

const CONFLICT = 409;

/** Show the server's state. The picked cluster stays so, if it is still there. */
export function adopt({ clusters: packed, message, warning, ...progress }, changes = {}) {
  const clusters = unpackClusters(packed);
  const chosen = clusters.levels.find((each) => each.count === clusters.chosen);
  const focus = clusterOf(state.focus, chosen) ? state.focus : null;
  update({ clusters, level: clusters.chosen, focus, opened: null, progress, ...changes });
  if (warning || message) say(warning || message, { stays: Boolean(warning) });
}

export const refresh = () => ask("state", null, adopt);

/** Post a change. `changes` are made to the store with its answer. */
export async function change(path, content = {}, changes = {}) {
  update({ nPending: (state.nPending ?? 0) + 1 });
  try {
    await ask(
      path,
      () => ({ ...content, revision: state.progress.revision }),
      (answer) => adopt(answer, changes),
    );
  } catch (error) {
    if (error.status === CONFLICT) await refresh();
    throw error;
  } finally {
    update({ nPending: state.nPending - 1 });
  }
}

export const take = (step, changes) => change("step", { step }, changes);

/** Catch up with another tab, whenever the user comes back to this one. */
export function followOtherTabs() {
  addEventListener("focus", async () => {
    if ((await ask("revision")).revision === state.progress.revision) return;
    await refresh();
    say("The result was changed in another tab, and this tab now shows that.");
  });
}
