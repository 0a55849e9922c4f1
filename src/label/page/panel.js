// The side panel: classes, progress, and how the detector is doing.

import { add, byId, colourOf, rebuild, setAttributes, setText } from "./dom.js";

/** @typedef {import("./api.js").State} State */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * @param {State} state
 * @param {string} current
 * @param {(name: string) => void} choose
 */
export function showClasses(state, current, choose) {
  setText("class-count", `(${state.classes.length})`);
  rebuild(byId("classes"), [state.classes, current], () => state.classes.forEach(({ name, count }, index) => {
    const button = add(add(byId("classes"), "li"), "button", { "aria-pressed": String(name === current) });
    add(button, "span", { class: "swatch" }).style.background = colourOf(index);
    add(button, "span", { class: "name" }, name);
    add(button, "span", { class: "count" }, count);
    if (index < 9) add(button, "kbd", {}, index + 1);
    button.onclick = () => choose(name);
  }));
}

/** @param {State} state */
function learnerText(state) {
  if (state.finishing) return `Training the final model: ${percent(state.fraction)}`;
  const readsFirstPictures = state.models === 0 && state.done >= 3;
  if (state.busy && (state.fraction > 0 || readsFirstPictures)) return `Learning from your labels: ${percent(state.fraction)}`;
  if (state.models > 0) return `It proposes boxes, having learnt from ${state.learntFrom} pictures.`;
  return "It starts to propose boxes after three pictures with objects.";
}

/** @param {State} state */
export function showProgress(state) {
  setText("folder", state.folder);
  setText("total", state.total);
  setText("count", `${state.done} of ${state.present} pictures done`);
  setAttributes(byId("progress"), { value: state.done, max: state.present });
  setText("learner", learnerText(state));
  setText("advice", state.problem || (state.levelled ? "More labels have stopped helping. You can train the final model now." : ""));
  byId("train").toggleAttribute("disabled", state.finishing || state.done === 0);
  byId("show-result").hidden = state.finals === 0;
  byId("alike").hidden = !state.fromVideo;
  const { curve } = state;
  byId("figures").hidden = curve.length === 0;
  if (curve.length === 0) return;
  for (const figure of /** @type {const} */ (["precision", "recall"])) {
    setText(figure, percent(curve[curve.length - 1][figure]));
    const points = curve.map((point, i) => `${(100 * i) / Math.max(curve.length - 1, 1)},${40 * (1 - point[figure])}`);
    byId(`${figure}-line`).setAttribute("points", points.join(" "));
  }
}
