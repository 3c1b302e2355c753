// Building elements. Strings always become text nodes, so a user's text is never read as markup.

const SVG_TAGS = new Set(["svg", "path", "polyline"]);

/**
 * Make an element, such as h("button.quiet", { onclick }, "Undo"). Children that are null or false are left out.
 * @param {string} name A tag, and any classes after dots.
 * @param {object} [attributes] A function is a listener, and `style` is an object.
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (key.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replace an element's children. The keyboard's focus stays on the control that has the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

export const byId = (id) => document.getElementById(id);

/** Let a long name such as NET_SALES break after an underscore, and not inside a word. */
export const breakable = (text) => text.split(/(?<=_)/).map((part) => [part, h("wbr")]);

export const dot = (colour) => h("span.dot", { style: { background: colour } });

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Make a labelled menu of [value, text] pairs. */
export function menu(label, options, onchange, attributes = {}) {
  const entries = options.map(([value, text]) => h("option", { value }, text));
  const select = h("select", { onchange: () => onchange(select.value), ...attributes }, entries);
  return h("label.field", {}, h("span", {}, label), select);
}

/** Fill an element from a slow source. An answer that a later call has overtaken is dropped. */
export function latestOnly(element) {
  let latest = 0;
  return async (build) => {
    const call = ++latest;
    const children = await build();
    if (call === latest) fill(element, children);
  };
}
