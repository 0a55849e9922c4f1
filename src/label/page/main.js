// Ties the keys and buttons to the session.

import { ask } from "./api.js";
import { byId } from "./dom.js";
import { Session } from "./session.js";

/** @typedef {() => unknown} Action */

const POLL_MILLISECONDS = 500;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const nameField = /** @type {HTMLInputElement} */ (byId("class-name"));
const numberField = /** @type {HTMLInputElement} */ (byId("number"));

/** @type {string | undefined} The class that the name field is to rename. */
let renaming;

/** @type {<Item>(items: Item[], item: Item | null, step: number) => Item} */
const neighbour = (items, item, step) => {
  const place = item === null ? Math.min(-step, 0) : items.indexOf(item);
  return items[(place + step + items.length) % items.length];
};

/**
 * By the key that does each.
 * @param {Session} session
 * @returns {Record<string, Action>}
 */
function actionsOf(session) {
  const { stage } = session;
  const travel = (/** @type {boolean} */ forwards) => () => stage.draft && stage.draft.travel(forwards);
  const select = (/** @type {number} */ step) => () => stage.select(neighbour(stage.boxes, stage.selected, step) || null);
  const choose = (/** @type {string | undefined} */ name) => name && session.chooseClass(name);
  /** @type {Record<string, Action>} */
  const actions = {
    Enter: () => session.finish(false),
    n: () => session.finish(true),
    ",": () => session.back(),
    ".": () => session.skip(),
    PageUp: () => session.step("before"),
    PageDown: () => session.step("after"),
    t: () => session.train(),
    "Ctrl z": travel(false),
    "Ctrl y": travel(true),
    "]": select(1),
    "[": select(-1),
    Escape: () => (stage.selected = null),
    Delete: () => session.remove(),
    Backspace: () => session.remove(),
    a: () => session.edit(() => {}),
    i: () => session.edit((box) => (box.ignored = !box.ignored)),
    b: () => {
      const { width, height } = stage.selected || { width: 120 / stage.view.scale, height: 120 / stage.view.scale };
      const { x, y } = stage.centre();
      stage.addBox({ x: x - width / 2, y: y - height / 2, width, height });
      session.edit(() => {});
    },
    ">": () => choose(neighbour(stage.classes, session.className, 1)),
    "<": () => choose(neighbour(stage.classes, session.className, -1)),
    "+": () => stage.zoom(1.5),
    "=": () => stage.zoom(1.5),
    "-": () => stage.zoom(1 / 1.5),
    0: () => stage.fit(),
  };
  for (let digit = 1; digit <= 9; ++digit) actions[digit] = () => choose(stage.classes[digit - 1]);
  return actions;
}

/** @type {(session: Session, event: KeyboardEvent) => Action} */
function arrowAction(session, { key, shiftKey, altKey }) {
  const { stage } = session;
  return () => {
    if (!stage.selected) return stage.pan(-60 * ARROWS[key][0], -60 * ARROWS[key][1]);
    const step = altKey ? 1 : Math.max(Math.round(10 / stage.view.scale), 1);
    const [across, down] = ARROWS[key].map((sign) => sign * step);
    return session.edit((box) => {
      if (!shiftKey) return stage.move(box, { ...box }, across, down);
      return stage.place(box, { ...box, width: Math.max(box.width + across, 1), height: Math.max(box.height + down, 1) });
    });
  };
}

/** @param {Session} session */
function listen(session) {
  const actions = actionsOf(session);
  const run = (/** @type {Action} */ action) => session.run(action);

  const buttons = { back: ",", skip: ".", undo: "Ctrl z", ignore: "i", delete: "Delete", empty: "n", done: "Enter", train: "t" };
  for (const [id, key] of Object.entries(buttons)) byId(id).onclick = () => run(actions[key]);
  byId("show-result").onclick = () => /** @type {HTMLDialogElement} */ (byId("result")).showModal();
  // After a click, Enter means "done" again rather than the same button.
  document.addEventListener("click", (event) => {
    if (event.detail > 0 && !(/** @type {Element} */ (event.target).closest("input, select"))) byId("stage").focus();
  });
  numberField.onchange = () => {
    const number = Math.min(Math.max(Math.round(Number(numberField.value)), 1), session.state.total);
    run(() => session.open(number - 1));
    byId("stage").focus();
  };
  nameField.onblur = () => {
    nameField.value = "";
    renaming = undefined;
  };
  byId("class-form").onsubmit = (event) => {
    event.preventDefault();
    const [name, from] = [nameField.value.trim(), renaming];
    if (name) run(() => session.nameClass(name, from));
    byId("stage").focus();
  };

  document.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (target instanceof HTMLInputElement && event.key === "Escape") byId("stage").focus();
    if (target.closest("input, dialog") || (event.key === "Enter" && target.closest("button, summary"))) return;
    const plain = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const control = (event.ctrlKey && !event.altKey) || event.metaKey;
    const key = !control ? plain : plain === "z" && event.shiftKey ? "Ctrl y" : `Ctrl ${plain}`;
    const action = key in ARROWS ? arrowAction(session, event) : actions[key];
    if (key === "c" || (key === "F2" && session.className)) {
      nameField.focus();
      renaming = key === "F2" ? session.className : undefined;
      nameField.value = renaming || "";
      nameField.select();
    } else if (!action) {
      return;
    } else if (!event.repeat || !["Enter", "n"].includes(key)) {
      run(action);
    }
    event.preventDefault();
  });
  window.addEventListener("beforeunload", (event) => {
    if (session.stage.draft && session.stage.draft.unsaved) event.preventDefault();
  });
}

/** @param {Session} session */
async function poll(session) {
  await session.refresh().catch((problem) => session.report(problem));
  if (!session.unreachable) setTimeout(() => poll(session), POLL_MILLISECONDS);
}

async function start() {
  const session = new Session(await ask("state"));
  listen(session);
  const number = Number(location.hash.slice(1));
  const first = number >= 1 && number <= session.state.total ? session.open(number - 1) : session.next();
  await first.catch((problem) => session.report(problem));
  byId("stage").focus();
  await poll(session);
}

start();
