// One picture's boxes while they are edited: undoing, and saving each change.

import { ask, Conflict } from "./api.js";

/**
 * @typedef {import("./api.js").Box} Box
 * @typedef {import("./api.js").Sheet} Sheet
 */

/** @param {Box} box */
const keyOf = (box) => JSON.stringify([box.x, box.y, box.width, box.height, box.name, box.ignored]);

export class Draft {
  /**
   * @param {number} index
   * @param {Sheet} sheet
   * @param {(problem: Error | null) => void} onSaved
   */
  constructor(index, sheet, onSaved) {
    this.index = index;
    this.sheet = sheet;
    this.onSaved = onSaved;
    /** As they were after the last change; `sheet.boxes` also shows a drag under way. */
    this.settled = JSON.stringify(sheet.boxes);
    /** As the server last had them. */
    this.stored = sheet.status === "new" ? "[]" : this.settled;
    /** @type {string[]} */
    this.past = [];
    /** @type {string[]} */
    this.future = [];
    this.unsaved = false;
    this.saving = Promise.resolve();
  }

  /** Makes what was done to the boxes a step that can be undone, and saves it. */
  commit() {
    if (JSON.stringify(this.sheet.boxes) === this.settled) return;
    this.past.push(this.settled);
    this.future = [];
    this.save();
  }

  /** @param {boolean} forwards */
  travel(forwards) {
    const boxes = (forwards ? this.future : this.past).pop();
    if (boxes === undefined) return;
    (forwards ? this.past : this.future).push(this.settled);
    this.sheet.boxes = JSON.parse(boxes);
    this.save();
  }

  /** Accepts every proposal, and lets the picture be learnt from. */
  finish() {
    for (const box of this.sheet.boxes) delete box.model_labelled;
    this.sheet.status = "done";
    this.save();
  }

  save() {
    this.settled = JSON.stringify(this.sheet.boxes);
    if (this.sheet.status === "new") this.sheet.status = "draft";
    this.unsaved = true;
    this.saving = this.saving.then(() => this.send());
  }

  async send() {
    if (!this.unsaved) return;
    const { settled, sheet } = this;
    const { status } = sheet;
    try {
      const saved = await ask(`sheet/${this.index}`, { ...sheet, boxes: JSON.parse(settled) });
      sheet.revision = saved.revision;
      this.stored = settled;
      this.unsaved = this.settled !== settled || sheet.status !== status;
      this.onSaved(null);
    } catch (problem) {
      if (problem instanceof Conflict) {
        this.merge(problem.current);
        await this.send();
      }
      this.onSaved(/** @type {Error} */ (problem));
    }
  }

  /**
   * Applies what this page added and removed to what another tab or program saved meanwhile.
   * @param {Sheet} theirs
   */
  merge(theirs) {
    const before = new Set(JSON.parse(this.stored).map(keyOf));
    const ours = new Set(this.sheet.boxes.map(keyOf));
    const kept = theirs.boxes.filter((box) => ours.has(keyOf(box)) || !before.has(keyOf(box)));
    const known = new Set([...before, ...kept.map(keyOf)]);
    const decided = (/** @type {Box} */ box) => box.model_labelled === undefined;
    this.sheet.boxes = [...kept, ...this.sheet.boxes.filter((box) => !known.has(keyOf(box)) && decided(box))];
    // Boxes that were drawn on the picture before it was resized or cropped must be looked at again.
    const resized = theirs.width !== this.sheet.width || theirs.height !== this.sheet.height;
    if (resized) this.sheet.boxes = this.sheet.boxes.filter((box) => box.x < theirs.width && box.y < theirs.height);
    if (resized || theirs.status === "done") this.sheet.status = resized ? "draft" : "done";
    Object.assign(this.sheet, { revision: theirs.revision, width: theirs.width, height: theirs.height });
    this.stored = JSON.stringify(theirs.boxes);
    this.settled = JSON.stringify(this.sheet.boxes);
    // Undoing would now take the other tab's work away.
    this.past = [];
    this.future = [];
  }
}
