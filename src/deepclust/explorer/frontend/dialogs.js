// Small forms over the page.

import { button, fill, h } from "report/dom.js";

/**
 * Ask for some values, and close once `submit` has succeeded with them. Its error is shown in the form.
 * @param {(values: object) => Promise} submit
 */
export function askFor({ title, note, fields, verb }, submit) {
  const error = h("p.alert", { role: "alert" });
  const confirm = h("button.primary", { type: "submit" }, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (failure) {
      fill(error, failure.message);
      confirm.disabled = false;
    }
  };
  const buttons = h("div.actions", {}, button("Cancel", () => dialog.close()), confirm);
  const form = h(
    "form",
    { onsubmit },
    h("h3", { dir: "auto" }, title),
    note && h("p.muted", {}, note),
    fields,
    error,
    buttons,
  );
  const dialog = h("dialog", { onclose: () => dialog.remove(), "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.matches(":focus") && dialog.querySelector("input").select();
}

export function textField(label, name, value = "") {
  return h(
    "label.field",
    {},
    h("span", {}, label),
    h("input", { name, value, dir: "auto", autocomplete: "off" }),
  );
}
