const COLOURS = [
  "#7bd88f", "#ff7eb6", "#6cb6ff", "#ffd866", "#c792ea", "#ff9d5c", "#5ce1e6", "#ff6b6b", "#c3e88d", "#7c7cff", "#e94dff", "#12b5a0",
];

/** @param {number} index A class's place in the list. */
export const colourOf = (index) => COLOURS[Math.max(index, 0) % COLOURS.length];

/** @type {(box: import("./api.js").Box, classes: string[]) => string} */
export const colourOfBox = (box, classes) => (box.ignored ? "#ccc" : colourOf(classes.indexOf(box.name)));

/** @type {(box: import("./api.js").Box, reviewed: string) => string} Its CSS classes, while that class or "" is under review. */
export const kindsOf = ({ name, ignored, model_labelled: confidence }, reviewed) =>
  [confidence !== undefined && "proposed", ignored && "ignored", reviewed && name !== reviewed && "faint"].filter(Boolean).join(" ");

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Empties an element and fills it again, unless it shows this content already. That would take the focus away.
 * @param {Element} element
 * @param {unknown} content
 * @param {() => void} fill
 */
export function rebuild(element, content, fill) {
  const key = JSON.stringify(content);
  if (key === shown.get(element)) return;
  shown.set(element, key);
  element.replaceChildren();
  fill();
}

/**
 * @param {HTMLElement} select
 * @param {string[][]} options The value and the text of each.
 * @param {string} chosen
 */
export function setOptions(select, options, chosen) {
  rebuild(select, [options, chosen], () => {
    for (const [value, text] of options) add(select, "option", value === chosen ? { value, selected: "" } : { value }, text);
  });
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} id
 * @param {string | number} text
 */
export function setText(id, text) {
  byId(id).textContent = String(text);
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

/**
 * Appends an element in its parent's namespace, be that HTML or SVG.
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string | number} text
 */
export function add(parent, tag, attributes = {}, text = "") {
  const element = /** @type {HTMLElement} */ (document.createElementNS(parent.namespaceURI, tag));
  setAttributes(element, attributes);
  element.textContent = String(text);
  return parent.appendChild(element);
}
