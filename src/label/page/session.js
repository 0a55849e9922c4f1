// Which picture is open, and what the user can do.

import { ask, Conflict, Unreachable } from "./api.js";
import { showBoxes } from "./boxes.js";
import { byId, setAttributes, setText } from "./dom.js";
import { Draft } from "./draft.js";
import { showClasses, showProgress } from "./panel.js";
import { Stage } from "./stage.js";
import { STATUS_WORDS, Strip } from "./strip.js";

/**
 * @typedef {import("./api.js").Box} Box
 * @typedef {import("./api.js").State} State
 */

const FIRST_CLASS = "object";

export class Session {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.className = "";
    this.stage = new Stage(() => this.className || FIRST_CLASS, () => this.render());
    this.strip = new Strip({
      open: (index) => this.run(() => index !== this.index && this.open(index)),
      filter: (change) => this.run(() => this.filter(change)),
      report: (problem) => this.report(problem),
    });
    this.queue = Promise.resolve();
    /** @type {number[]} The pictures that were open before this one, since the filter was set. */
    this.trail = [];
    /** @type {number[]} */
    this.skipped = [];
    this.unreachable = false;
    this.messageTimer = 0;
    this.take(state);
  }

  /** Of the open picture, or -1. */
  get index() {
    return this.stage.draft ? this.stage.draft.index : -1;
  }

  /** Whether going on follows the strip, rather than the detector's choice. */
  get isReviewing() {
    return this.strip.isFiltered || this.state.done === this.state.present;
  }

  /** @param {() => unknown} action It waits for earlier ones, so that quick keys never act on a picture that is being left. */
  run(action) {
    if (this.unreachable) return;
    this.queue = this.queue.then(action).then(() => this.render(), (problem) => this.report(problem));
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
    this.strip.take(state);
    if (this.stage.reviewed === this.strip.filter.class) this.showDraft();
    else this.render();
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
    this.stage.reviewed = this.strip.filter.class;
    this.stage.render();
    this.showDraft();
  }

  /** Everything about the open picture that lies outside the stage. */
  showDraft() {
    const { stage } = this;
    const { draft } = stage;
    if (!draft) return;
    const { name, status, boxes } = draft.sheet;
    const proposed = boxes.filter((box) => box.model_labelled !== undefined).length;
    setText("name", name);
    setText("status", STATUS_WORDS[status]);
    setAttributes(byId("status"), { class: `badge ${status}` });
    setText("saved", draft.unsaved ? "Not saved" : "Saved");
    setText("done-text", proposed > 0 ? `Accept ${proposed}` : "Done");
    setText("hint", proposed > 0 ? "Dashed boxes are proposals." : boxes.length === 0 ? "Drag a box round every object." : "");
    setText("skip-text", this.isReviewing ? "Next" : "Skip");
    byId("undo").toggleAttribute("disabled", draft.past.length === 0);
    byId("back").toggleAttribute("disabled", this.trail.length === 0 && !this.isReviewing);
    for (const id of ["ignore", "delete"]) byId(id).toggleAttribute("disabled", !stage.selected);
    /** @type {(place: number, action?: () => void) => void} */
    const withBox = (place, action = () => {}) => {
      const box = stage.boxes[place];
      this.run(() => {
        if (!stage.boxes.includes(box)) return;
        stage.select(box);
        action();
      });
    };
    showBoxes(stage, {
      select: withBox,
      setClass: (place, name) => withBox(place, () => this.chooseClass(name)),
      remove: (place) => withBox(place, () => this.remove()),
    });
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
    this.strip.mark(index);
    this.render();
  }

  /** @param {number} index False if it is unreadable, which must not hold up the rest. */
  async tryToOpen(index) {
    try {
      await this.open(index);
      return true;
    } catch (problem) {
      if (problem instanceof Unreachable) throw problem;
      this.report(problem);
      return false;
    }
  }

  /** @param {"before" | "after"} side Opens the strip's nearest picture there. */
  async step(side, from = this.index) {
    if (!(await this.isSaved())) return;
    let index = (await this.strip.around(from))[side];
    // A picture that has just been corrected may no longer pass the filter.
    const visited = Math.max(...this.trail.filter((other) => other < from), -1);
    if (side === "before" && visited > (index === null ? -1 : index)) index = visited;
    if (index === null) {
      this.say(`There is no ${side === "after" ? "later" : "earlier"} picture${this.strip.isFiltered ? " in this filter" : ""}.`);
    } else if (!(await this.tryToOpen(index))) {
      await this.step(side, index);
    }
  }

  /** @param {Partial<import("./api.js").Filter>} change A review starts at the first picture that passes. */
  async filter(change) {
    await this.isSaved();
    this.strip.setFilter(change);
    const { after } = await this.strip.around(-1);
    if (this.strip.isFiltered && after !== null && after !== this.index) await this.step("after", -1);
    this.trail = [];
  }

  /** Opens the picture that the detector would learn most from. */
  async next() {
    if (!(await this.isSaved())) return;
    for (;;) {
      const { index } = await ask("next", { passed: this.skipped });
      if (index === null) break;
      if (await this.tryToOpen(index)) return;
      this.skipped.push(index);
    }
    this.say(this.skipped.length > 0 ? "Only the pictures that you skipped are left." : "Every picture is done. Train the final model.");
    this.skipped = [];
    if (!this.stage.draft) await this.open(0);
  }

  async skip() {
    if (this.isReviewing) return this.step("after");
    if (this.stage.draft) this.skipped.push(this.stage.draft.index);
    await this.next();
  }

  async back() {
    if (this.isReviewing) return this.step("before");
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
    await (this.isReviewing ? this.step("after") : this.next());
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

  remove() {
    this.edit((box) => this.stage.boxes.splice(this.stage.boxes.indexOf(box), 1));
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
    const filtered = this.strip.filter.class;
    this.take(await ask("class", { name, from }));
    if (from === undefined) return this.chooseClass(name);
    this.className = name;
    if (filtered === from) this.strip.setFilter({ class: name });
    this.take(this.state);
    if (this.stage.draft) await this.open(this.stage.draft.index, false);
  }

  async train() {
    if (await this.isSaved()) this.take(await ask("train", {}));
  }
}
