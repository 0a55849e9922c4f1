/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Appends an element in its parent's namespace, be that HTML or SVG. `text` is never read as markup.
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string | number} text
 */
export function add(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? byId("whole").namespaceURI : parent.namespaceURI;
  const element = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = String(text);
  return parent.appendChild(element);
}

/**
 * The element, with nothing in it but `text`.
 * @param {string} id
 * @param {string | number} text
 */
export function reset(id, text = "") {
  byId(id).textContent = String(text);
  return byId(id);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole = 1) => (whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : "-");

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} score */
export const rounded = (score) => Number(score.toPrecision(3));
