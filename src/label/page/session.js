// Which picture is open, and what the user can do.

import { ask, Conflict, Unreachable } from "./api.js";
import { byId, setAttributes, setText } from "./dom.js";
import { Draft } from "./draft.js";
import { showClasses, showProgress } from "./panel.js";
import { Stage } from "./stage.js";

/**
 * @typedef {import("./api.js").Box} Box
 * @typedef {import("./api.js").State} State
 */

const FIRST_CLASS = "object";
/** @type {Record<string, string>} */
const STATUS_WORDS = { new: "not begun", draft: "begun", done: "done" };

export class Session {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.className = "";
    this.stage = new Stage(() => this.className || FIRST_CLASS, () => this.render());
    /** @type {number[]} The pictures that were open before this one. */
    this.trail = [];
    /** @type {number[]} */
    this.skipped = [];
    this.unreachable = false;
    this.messageTimer = 0;
    this.take(state);
  }

  /** @param {string} text It stays if the server is gone. */
  say(text) {
    setText("message", text);
    byId("message").hidden = text === "";
    clearTimeout(this.messageTimer);
    if (!this.unreachable) this.messageTimer = setTimeout(() => (byId("message").hidden = true), 8000);
  }

  /** @param {unknown} problem */
  report(problem) {
    this.unreachable = problem instanceof Unreachable;
    // No work is taken that could not be saved.
    byId("stage").style.pointerEvents = this.unreachable ? "none" : "";
    const merged = problem instanceof Conflict ? " Both sets of changes are kept; check the boxes." : "";
    this.say(/** @type {Error} */ (problem).message + merged);
  }

  /** @param {State} state */
  take(state) {
    const result = /** @type {HTMLDialogElement} */ (byId("result"));
    setText("ending", state.ending.join("\n"));
    // Each tab shows each final model once by itself, also if it was opened since.
    const seen = `${location.pathname} ${state.finals}`;
    if (state.finals > 0 && sessionStorage.getItem("seen") !== seen && !result.open) result.showModal();
    sessionStorage.setItem("seen", seen);
    this.state = state;
    this.stage.classes = state.classes.map(({ name }) => name);
    if (!this.stage.classes.includes(this.className)) this.className = this.stage.classes[0] || "";
    showProgress(state);
    showClasses(state, this.className, (name) => this.chooseClass(name));
  }

  /** Follows the detector, and shows a new model's proposals on a picture that is untouched. */
  async refresh() {
    const { models } = this.state;
    this.take(await ask("state"));
    const { draft } = this.stage;
    if (!draft || draft.sheet.status !== "new" || this.state.models === models) return;
    const { boxes } = await ask(`sheet/${draft.index}`);
    if (draft.sheet.status !== "new" || this.stage.element.onpointermove) return;
    draft.sheet.boxes = boxes;
    draft.settled = JSON.stringify(boxes);
    this.render();
  }

  render() {
    const { stage } = this;
    const { draft } = stage;
    stage.render();
    if (!draft) return;
    const { name, status, boxes } = draft.sheet;
    const proposed = boxes.filter((box) => box.model_labelled !== undefined).length;
    setText("name", name);
    setText("status", STATUS_WORDS[status]);
    setAttributes(byId("status"), { class: `badge ${status}` });
    setText("saved", draft.unsaved ? "Not saved" : "Saved");
    setText("done-text", proposed > 0 ? `Accept ${proposed}` : "Done");
    setText("hint", proposed > 0 ? "Dashed boxes are proposals." : "Box every object.");
    byId("undo").toggleAttribute("disabled", draft.past.length === 0);
    byId("back").toggleAttribute("disabled", this.trail.length === 0);
    for (const id of ["ignore", "delete"]) byId(id).toggleAttribute("disabled", !stage.selected);
  }

  /** Whether the open picture is safely on the disk, after trying once more. */
  async isSaved() {
    const { draft } = this.stage;
    if (!draft) return true;
    await draft.saving;
    await draft.send();
    return !draft.unsaved;
  }

  /** @type {(index: number, remember?: boolean) => Promise<void>} */
  async open(index, remember = true) {
    if (!(await this.isSaved())) return;
    const sheet = await ask(`sheet/${index}`);
    if (this.stage.draft && remember) this.trail.push(this.stage.draft.index);
    this.stage.show(new Draft(index, sheet, (problem) => {
      if (problem) this.report(problem);
      if (problem instanceof Conflict && this.stage.draft) this.stage.show(this.stage.draft);
      this.render();
    }));
    /** @type {HTMLInputElement} */ (byId("number")).value = String(index + 1);
    history.replaceState(null, "", `#${index + 1}`);
    this.render();
  }

  async next() {
    if (!(await this.isSaved())) return;
    for (;;) {
      const { index } = await ask("next", { passed: this.skipped });
      if (index === null) break;
      try {
        return await this.open(index);
      } catch (problem) {
        if (problem instanceof Unreachable) throw problem;
        this.report(problem); // An unreadable picture must not hold up the rest.
        this.skipped.push(index);
      }
    }
    this.say(this.skipped.length > 0 ? "Only the pictures that you skipped are left." : "Every picture is done. Train the final model.");
    this.skipped = [];
    if (!this.stage.draft) await this.open(0);
  }

  async skip() {
    if (this.stage.draft) this.skipped.push(this.stage.draft.index);
    await this.next();
  }

  async back() {
    const index = this.trail.pop();
    if (index !== undefined) await this.open(index, false);
  }

  /** @param {boolean} empty Whether the user says that it has no object. */
  async finish(empty) {
    const { draft } = this.stage;
    if (!draft) return;
    const isOwn = (/** @type {Box} */ box) => !box.ignored && box.model_labelled === undefined;
    if (empty && draft.sheet.boxes.some(isOwn)) return this.say("This picture has boxes of yours. Delete them first.");
    if (!empty && draft.sheet.boxes.length === 0 && draft.sheet.status !== "done") {
      return this.say("This picture has no box. Draw one, or press N if it has no object.");
    }
    if (empty) draft.sheet.boxes = draft.sheet.boxes.filter((box) => box.ignored);
    draft.finish();
    await this.next();
    await this.refresh();
  }

  /** @param {(box: Box) => void} change For the selected box, which is then the user's own. */
  edit(change) {
    const { draft, selected } = this.stage;
    if (!draft || !selected) return;
    delete selected.model_labelled;
    change(selected);
    draft.commit();
  }

  /** @param {string} name */
  chooseClass(name) {
    this.className = name;
    this.edit((box) => Object.assign(box, { name }));
    this.take(this.state);
    this.render();
  }

  /** @type {(name: string, from?: string) => Promise<void>} Adds a class, or renames one. */
  async nameClass(name, from) {
    if (!(await this.isSaved())) return;
    this.take(await ask("class", { name, from }));
    if (from === undefined) return this.chooseClass(name);
    this.className = name;
    this.take(this.state);
    if (this.stage.draft) await this.open(this.stage.draft.index, false);
  }

  async train() {
    if (await this.isSaved()) this.take(await ask("train", {}));
  }
}
