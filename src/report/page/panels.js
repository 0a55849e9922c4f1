// The figures, bars, matrix and curves. A click on any of them asks for its cases in the gallery.
import { BACKGROUND, DUPLICATE, FOUND, KINDS, LOOSE_BOX, MISSED, WRONG_CLASS, nameOf, tally } from "./cases.js";
import { add, byId, counted, grouped, percent, reset } from "./dom.js";

/** @typedef {import("./cases.js").Case} Case */
/** @typedef {import("./cases.js").Detector} Detector */

/**
 * @typedef {object} Filter
 * @property {string} [group] The name of a kind, or of another of the gallery's groups.
 * @property {number} [classIndex]
 * @property {{name: string, holds: (one: Case) => boolean}} [narrowed]
 */
/** @typedef {(filter: Filter) => void} Show */

const MOST_IN_MATRIX = 40;

/**
 * @param {Element} parent
 * @param {string} name
 * @param {number} share The bar's length.
 * @param {string} figure
 * @param {string} remark
 */
function addMeter(parent, name, share, figure, remark) {
  const row = add(parent, "button", { class: "meter" });
  add(row, "span", {}, name);
  add(add(row, "span", { class: "track" }), "span", { class: "bar", style: `width: ${100 * share}%` });
  add(row, "b", {}, figure);
  add(row, "small", {}, remark);
  return row;
}

/**
 * @param {Detector} detector
 * @param {Show} show
 */
export function drawCosts({ costs, boxFit, mapName, objects, candidates }, show) {
  const longest = Math.max(...costs, 0.05);
  const points = (/** @type {number} */ cost) => (100 * cost).toFixed(1);
  reset("map-name", mapName);
  const bars = reset("costs");
  KINDS.forEach(({ name, meaning }, kind) => {
    addMeter(bars, name, costs[kind] / longest, points(costs[kind]), meaning).onclick = () => show({ group: name });
  });
  reset("fit-cost", points(boxFit));
  byId("fit").onclick = () => show({ group: "found" });
  const doubted = [...objects, ...candidates].filter((one) => one.doubted).length;
  reset("doubted", counted(doubted, "label")).onclick = () => show({ group: "likely label errors" });
  byId("doubts").hidden = doubted === 0;
}

/**
 * @param {Detector} detector
 * @param {Case[]} cases
 */
export function drawFigures(detector, cases) {
  const count = tally(cases, (one) => one.kind);
  const detections = cases.length - count(MISSED);
  reset("recall", percent(count(FOUND), detector.objects.length));
  reset("precision", percent(count(FOUND), detections));
  reset("false", grouped(detections - count(FOUND)));
}

/**
 * @param {Detector} detector
 * @param {Case[]} cases
 * @param {Show} show
 */
export function drawRecalls(detector, cases, show) {
  const found = cases.filter((one) => one.kind === FOUND);
  const unusual = detector.objects.filter(({ label }) => detector.shapes[label.shape] !== "usual").length;
  reset("unusual", unusual > 0 ? `${percent(unusual, detector.objects.length)} of the boxes are not.` : "");
  for (const [list, band, unit] of /** @type {const} */ ([["sizes", "size", " pixels"], ["shapes", "shape", " shape"]])) {
    const bandOf = (/** @type {Case} */ one) => one.label?.[band];
    const [objects, hits] = [tally(detector.objects, bandOf), tally(found, bandOf)];
    const bars = reset(list, detector.objects.length > 0 ? "" : "There are no objects.");
    detector[list].forEach((name, i) => {
      if (objects(i) === 0) return;
      const row = addMeter(bars, name, hits(i) / objects(i), percent(hits(i), objects(i)), `${grouped(hits(i))} of ${grouped(objects(i))}`);
      row.onclick = () => show({ narrowed: { name: name + unit, holds: (one) => bandOf(one) === i } });
    });
  }
}

/**
 * Each case has one cell. Rows and columns are classes, or else -1 - kind.
 * @param {Case} one
 */
function cellOf({ kind, label, classIndex }) {
  if (kind === MISSED) return `${classIndex} ${-1 - kind}`;
  return `${kind === FOUND || kind === WRONG_CLASS ? label?.classIndex : -1 - kind} ${classIndex}`;
}

/**
 * @param {Detector} detector
 * @param {Case[]} cases
 * @param {Show} show
 */
export function drawMatrix(detector, cases, show) {
  const mistakes = tally(cases, (one) => (one.kind === FOUND ? -1 : one.label?.classIndex ?? one.classIndex));
  const all = [...detector.classes.keys()];
  const classes = all.sort((a, b) => mistakes(b) - mistakes(a)).slice(0, MOST_IN_MATRIX).sort((a, b) => a - b);
  reset("matrix-limit", classes.length < all.length ? `Only the ${classes.length} classes with the most mistakes are shown.` : "");
  const [count, objects] = [tally(cases, cellOf), tally(detector.objects, (one) => one.classIndex)];
  const heading = (/** @type {number} */ i) => (i < 0 ? KINDS[-1 - i].name : nameOf(detector, i));
  const addHeading = (/** @type {Element} */ row, /** @type {number} */ i) =>
    add(add(row, "th", { class: i < 0 ? "other" : "", title: heading(i) }), "span", {}, heading(i));

  const table = reset("matrix");
  table.classList.toggle("upright", classes.map(heading).join("").length > 40);
  const columns = [...classes, -1 - MISSED];
  const top = add(table, "tr");
  add(top, "th");
  for (const column of columns) addHeading(top, column);
  for (const row of [...classes, -1 - BACKGROUND, -1 - LOOSE_BOX, -1 - DUPLICATE]) {
    const line = add(table, "tr");
    addHeading(line, row);
    for (const column of columns) {
      const [key, cell] = [`${row} ${column}`, add(line, "td")];
      if (count(key) === 0) continue;
      const name = `${heading(row)} → ${heading(column)}`;
      const strength = 0.12 + 0.55 * Math.min(Math.sqrt(count(key) / objects(row < 0 ? column : row)), 1);
      const style = `background: rgba(${row === column ? "26, 158, 110" : "229, 72, 77"}, ${strength})`;
      add(cell, "button", { style, title: name }, count(key)).onclick = () =>
        show({ group: row === column ? "found" : undefined, narrowed: { name, holds: (one) => cellOf(one) === key } });
    }
  }
}

/**
 * Draws each class's curve, and returns what marks a threshold's cases on them.
 * @param {Detector} detector
 * @param {Show} show
 * @returns {(cases: Case[]) => void}
 */
export function drawClasses(detector, show) {
  const objects = tally(detector.objects, (one) => one.classIndex);
  const place = (/** @type {number} */ i, /** @type {number} */ found, /** @type {number} */ detections) =>
    [(100 * found) / (objects(i) || 1), 70 - (70 * found) / (detections || 1)].map((at) => at.toFixed(1));
  const curves = detector.classes.map(() => ({ found: 0, detections: 0, points: new Set() }));
  for (const { classIndex, kind } of detector.candidates) {
    const curve = curves[classIndex];
    if (kind === FOUND) ++curve.found;
    curve.points.add(place(classIndex, curve.found, ++curve.detections).join());
  }
  const rank = (/** @type {number} */ i) => (objects(i) > 0 ? detector.classes[i].ap50 : 2);
  const cards = reset("classes");
  byId("by-class").hidden = detector.classes.length < 2;
  const markers = [...detector.classes.keys()].sort((a, b) => rank(a) - rank(b)).map((i) => {
    const { ap50, ap50_95: ap95 } = detector.classes[i];
    const card = add(cards, "button", { class: "card" });
    card.onclick = () => show({ classIndex: i });
    add(card, "b", {}, `${nameOf(detector, i)} (${counted(objects(i), "object")})`);
    const chart = add(card, "svg", { viewBox: "0 0 100 70" });
    add(chart, "polyline", { points: [...curves[i].points].join(" ") });
    if (objects(i) > 0) add(card, "span", {}, `AP50 ${percent(ap50)}, AP50-95 ${percent(ap95)}`);
    return { i, dot: add(chart, "circle", { r: 2.5 }), text: add(card, "span") };
  });
  return (cases) => {
    const found = tally(cases, (one) => (one.kind === FOUND ? one.classIndex : -1));
    const detections = tally(cases, (one) => (one.kind === MISSED ? -1 : one.classIndex));
    for (const { i, dot, text } of markers) {
      dot.setAttribute("transform", `translate(${place(i, found(i), detections(i))})`);
      text.textContent = `recall ${percent(found(i), objects(i))}, precision ${percent(found(i), detections(i))}`;
    }
  };
}
