// The list of the open picture's boxes.

import { add, byId, colourOfBox, rebuild, setOptions, setText } from "./dom.js";

/**
 * @typedef {object} BoxActions Each takes a box's place in the list.
 * @property {(place: number) => void} select
 * @property {(place: number, name: string) => void} setClass
 * @property {(place: number) => void} remove
 */

/**
 * @param {import("./stage.js").Stage} stage
 * @param {BoxActions} actions
 */
export function showBoxes({ boxes, selected, classes }, actions) {
  const list = byId("box-list");
  rebuild(list, [boxes, selected && boxes.indexOf(selected), classes], () => {
    boxes.forEach((box, place) => {
      const row = add(list, "li", { "aria-current": String(box === selected) });
      const cells = box === selected ? row : add(row, "button", { title: box.name });
      add(cells, "span", { class: "swatch" }).style.background = colourOfBox(box, classes);
      if (box === selected) {
        const menu = /** @type {HTMLSelectElement} */ (add(row, "select", { class: "name", "aria-label": "The box's class" }));
        setOptions(menu, [...new Set([...classes, box.name])].map((name) => [name, name]), box.name);
        menu.onchange = () => actions.setClass(place, menu.value);
      } else {
        add(cells, "span", { class: "name" }, box.name);
        cells.onclick = () => actions.select(place);
      }
      const facts = add(cells, "span", { class: "count" });
      if (box.ignored || box.model_labelled !== undefined) add(facts, "b", {}, box.ignored ? "ignored" : "proposed");
      add(facts, "span", { title: "Its size in pixels" }, `${Math.round(box.width)}×${Math.round(box.height)}`);
      const remove = add(row, "button", { class: "remove", title: "Delete this box", "aria-label": "Delete this box" }, "✕");
      remove.onclick = () => actions.remove(place);
    });
    setText("box-count", `(${boxes.length})`);
    if (selected) list.children[boxes.indexOf(selected)].scrollIntoView({ block: "nearest" });
  });
}
