// The gallery with its filters, and the viewer that opens from it.
import { FOUND, KINDS, MISSED, detectors, nameOf, report } from "./cases.js";
import { add, byId, grouped, reset } from "./dom.js";
import { drawNear, drawWhole, wordsFor } from "./shots.js";

/** @typedef {import("./cases.js").Case} Case */

const PAGE_LENGTH = 30;
const ALL_MISTAKES = "all mistakes";

/** @type {Record<string, string>} */
const HINTS = {
  [ALL_MISTAKES]: "The costliest kind comes first. Click a case to see its whole picture.",
  "missed": "The faintest come first. A lower threshold would find those with a fair score. For the rest, train on more like them.",
  "background": "The surest come first. If one is an object, give it a box. If not, train on more pictures that show such things.",
  "wrong class": "The surest come first. Check the label, and then whether the two classes can be told apart at this size.",
  "loose box": "Each also leaves its object unfound, unless a better box finds it. See whether the labels frame all objects alike.",
  "duplicate": "If there really are two objects, one lacks its box.",
  "likely label errors": "The detector is as sure of these as of the objects that it finds best, or two labels share one box. " +
    "Look before you change a label. This list does not move with the threshold.",
  "found by another": "This detector does not find these objects, and another does at its own threshold.",
  "found": "These are right. The boxes that fit worst come first, since they cost mAP50-95.",
};

export class Gallery {
  constructor() {
    this.detector = detectors[0];
    this.threshold = 0;
    /** @type {Record<string, Case[]>} */
    this.groups = {};
    /** @type {import("./panels.js").Filter} */
    this.filter = {};
    /** @type {Case[]} Those that pass the filter. */
    this.shown = [];
    /** The case in the viewer. Its page is the one that the gallery shows. */
    this.place = 0;
    this.withBoxes = true;
    this.viewer = /** @type {HTMLElement & {showModal(): void, close(): void}} */ (document.getElementById("viewer"));

    byId("class").onchange = () => this.setFilter({ ...this.filter, classIndex: Number(byId("class").value) });
    byId("narrowed").onclick = () => this.setFilter({ ...this.filter, narrowed: undefined });
    byId("earlier").onclick = () => this.drawPage(this.first - PAGE_LENGTH);
    byId("later").onclick = () => this.drawPage(this.first + PAGE_LENGTH);
    byId("previous").onclick = () => this.view(this.place - 1);
    byId("next").onclick = () => this.view(this.place + 1);
    byId("close").onclick = () => this.viewer.close();
    byId("boxes").onclick = () => {
      this.withBoxes = !this.withBoxes;
      this.view(this.place);
    };
    this.viewer.onkeydown = ({ key, ctrlKey, altKey, metaKey }) => {
      const button = { arrowleft: "previous", arrowright: "next", b: "boxes" }[key.toLowerCase()];
      if (button && !ctrlKey && !altKey && !metaKey) byId(button).click();
    };
    this.viewer.addEventListener("close", () => {
      this.drawPage(this.place);
      /** @type {HTMLElement} */ (byId("gallery").children[this.place - this.first]).focus();
    });
  }

  get first() {
    return this.place - (this.place % PAGE_LENGTH);
  }

  /**
   * @param {import("./cases.js").Detector} detector
   * @param {number} threshold
   * @param {Case[]} cases
   */
  setCases(detector, threshold, cases) {
    // Detectors number their classes each in its own way.
    if (detector !== this.detector) this.filter = { group: this.filter.group };
    this.detector = detector;
    this.threshold = threshold;
    const kinds = KINDS.map((_, kind) => cases.filter((one) => one.kind === kind));
    this.groups = { [ALL_MISTAKES]: [...kinds.keys()].sort((a, b) => detector.costs[b] - detector.costs[a]).flatMap((i) => kinds[i]) };
    KINDS.forEach(({ name }, kind) => (this.groups[name] = kinds[kind]));
    this.groups["likely label errors"] = [...detector.objects, ...detector.candidates].filter((one) => one.doubted);
    const others = detectors.filter((other) => other !== detector);
    if (others.length > 0) {
      this.groups["found by another"] = detector.objects.filter(
        (object, i) => object.score < threshold && others.some((other) => other.objects[i].score >= other.threshold));
    }
    this.groups.found = cases.filter((one) => one.kind === FOUND).sort((a, b) => (a.overlap ?? 0) - (b.overlap ?? 0));

    const choice = reset("class");
    add(choice, "option", { value: -1 }, "all classes");
    detector.classes.forEach((_, i) => add(choice, "option", { value: i }, nameOf(detector, i)));
    choice.hidden = detector.classes.length < 2;
    this.setFilter(this.filter);
  }

  /** @param {import("./panels.js").Filter} filter */
  setFilter(filter) {
    this.filter = filter;
    const { group = ALL_MISTAKES, classIndex = -1, narrowed } = filter;
    const passes = (/** @type {Case} */ one) =>
      (classIndex < 0 || one.classIndex === classIndex || one.label?.classIndex === classIndex) && (!narrowed || narrowed.holds(one));
    // The buttons stay, and so does the focus.
    const chips = byId("kinds");
    Object.entries(this.groups).forEach(([name, cases], i) => {
      const chip = /** @type {HTMLElement} */ (chips.children[i] ?? add(chips, "button", { class: "chip" }));
      const passing = cases.filter(passes);
      chip.textContent = `${name} (${grouped(passing.length)})`;
      chip.setAttribute("aria-pressed", String(name === group));
      chip.onclick = () => this.setFilter({ ...filter, group: name });
      if (name === group) this.shown = passing;
    });
    byId("class").value = String(classIndex);
    reset("narrowed", `${narrowed?.name} ×`).hidden = !narrowed;
    reset("hint", HINTS[group]);
    this.drawPage(0);
  }

  /** @param {number} place Any case of the page. */
  drawPage(place) {
    this.place = place;
    const { first, shown } = this;
    const page = shown.slice(first, first + PAGE_LENGTH);
    const range = `${grouped(first + 1)} to ${grouped(first + page.length)} of ${grouped(shown.length)}`;
    reset("shown", page.length > 0 ? range : "There are none.");
    byId("earlier").disabled = first === 0;
    byId("later").disabled = first + PAGE_LENGTH >= shown.length;
    const cards = reset("gallery");
    page.forEach((one, i) => {
      const { title, detail, doubt } = wordsFor(this.detector, one);
      const { file } = report.pictures[one.picture];
      const card = add(cards, "button", { class: "card", title: file });
      drawNear(add(card, "svg", { class: "shot" }), one);
      add(card, "b", {}, title);
      add(card, "span", {}, detail);
      if (doubt) add(card, "span", { class: "doubt" }, doubt);
      add(card, "small", {}, file.slice(file.lastIndexOf("/") + 1));
      card.onclick = () => {
        this.viewer.showModal();
        this.view(first + i);
      };
    });
  }

  /** @param {number} place */
  view(place) {
    const { detector, threshold, withBoxes } = this;
    const one = this.shown[place];
    if (!one) return;
    this.place = place;
    const { title, detail, doubt } = wordsFor(detector, one);
    const { file, layers } = report.pictures[one.picture];
    const [x, y, width, height] = one.box;
    add(reset("case", `${title} (${detail}) `), "span", { class: "doubt" }, doubt);
    reset("place", `${grouped(place + 1)} of ${grouped(this.shown.length)}`);
    reset("file", `${width}x${height} at ${x},${y} in ${file}${layers.length > 0 ? "" : ", which is left out of this page"}`);
    byId("boxes").setAttribute("aria-pressed", String(withBoxes));
    const isShown = (/** @type {Case} */ other) =>
      other.picture === one.picture && (other.kind === MISSED || other.score >= threshold || other === one);
    drawWhole(reset("whole"), detector, one, withBoxes ? [...detector.candidates, ...detector.objects].filter(isShown) : []);
    drawNear(reset("near"), one, withBoxes);
  }
}
