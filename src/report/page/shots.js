// Draws a case on its picture, close up or whole, and puts it into words.
import { FOUND, KINDS, MISSED, WRONG_CLASS, nameOf, report } from "./cases.js";
import { add, rounded } from "./dom.js";

/** @typedef {import("./cases.js").Box} Box */
/** @typedef {import("./cases.js").Case} Case */
/** @typedef {import("./cases.js").Detector} Detector */

/** @param {Box} box */
const placed = ([x, y, width, height]) => ({ x, y, width, height });

/**
 * @param {Box} a
 * @param {Box} b
 */
const meet = (a, b) => [0, 1].every((i) => a[i] < b[i] + b[i + 2] && b[i] < a[i] + a[i + 2]);

/**
 * A square round the case's boxes, inside the picture where it fits.
 * @param {Case} one
 * @returns {Box}
 */
function surroundings({ box, label, picture }) {
  const other = label?.box ?? box;
  const spans = [0, 1].map((i) => [Math.min(box[i], other[i]), Math.max(box[i] + box[i + 2], other[i] + other[i + 2])]);
  const longest = Math.max(...spans.map(([from, to]) => to - from));
  const whole = report.pictures[picture].box.slice(2);
  const side = Math.max(Math.min(Math.max(1.8 * longest, 48), ...whole), 1.04 * longest);
  const [x, y] = spans.map(([from, to], i) => {
    const inside = side > whole[i] ? (whole[i] - side) / 2 : Math.min(Math.max((from + to - side) / 2, 0), whole[i] - side);
    return Math.min(Math.max(inside, to - side), from);
  });
  return [x, y, side, side];
}

/**
 * @param {Element} svg
 * @param {Box} view
 * @param {[Box, string][]} layers
 */
function drawLayers(svg, view, layers) {
  svg.setAttribute("viewBox", view.join(" "));
  for (const [box, href] of layers) {
    if (meet(box, view)) add(svg, "image", { ...placed(box), href, preserveAspectRatio: "none" });
  }
}

/**
 * @param {Element} svg
 * @param {Box} box
 * @param {string} style
 */
function drawBox(svg, box, style) {
  const group = add(svg, "g", { class: style });
  add(group, "rect", placed(box));
  return group;
}

/** @param {Case} one */
const styleOf = ({ kind }) => (kind === MISSED ? "label" : kind === FOUND ? "right" : "wrong");

/**
 * @param {Element} svg
 * @param {Case} one
 */
export function drawNear(svg, one, withBoxes = true) {
  drawLayers(svg, surroundings(one), report.pictures[one.picture].layers);
  if (!withBoxes) return;
  if (one.kind !== MISSED) drawBox(svg, one.box, styleOf(one));
  if (one.label) drawBox(svg, one.label.box, "label");
}

/**
 * The picture with `cases`, which are its labels and detections, and with light on the one case.
 * @param {Element} svg
 * @param {Detector} detector
 * @param {Case} one
 * @param {Case[]} cases
 */
export function drawWhole(svg, detector, one, cases) {
  const MOST_CAPTIONS = 50;
  const { box: whole, layers, unscored } = report.pictures[one.picture];
  drawLayers(svg, whole, layers.slice(0, 1));
  if (cases.length === 0) return;
  const outline = (/** @type {Box} */ [x, y, width, height]) => `M${x} ${y}h${width}v${height}h${-width}z`;
  add(svg, "path", { class: "spotlight", d: outline(whole) + outline(surroundings(one)) });
  for (const box of unscored) drawBox(svg, box, "unscored aside");
  const letter = 13 * Math.max(whole[2] / svg.clientWidth, whole[3] / svg.clientHeight);
  const isOwn = (/** @type {Case} */ other) => other === one || (other.kind === MISSED && other.label === one.label);
  for (const other of [...cases.filter((c) => !isOwn(c)), ...cases.filter(isOwn)]) {
    const group = drawBox(svg, other.box, styleOf(other) + (isOwn(other) ? "" : " aside"));
    const [x, y, , height] = other.box;
    const isLabel = other.kind === MISSED;
    const caption = `${detector.classes[other.classIndex].name} ${isLabel ? "" : rounded(other.score)}`;
    // In a crowd the captions would hide the picture, so most are left to the pointer.
    add(group, "title", {}, caption);
    if (!isOwn(other) && cases.length > MOST_CAPTIONS) continue;
    const baseline = isLabel ? Math.min(y + height + letter, whole[3] - letter / 4) : Math.max(y - letter / 4, letter);
    add(group, "text", { x, y: baseline, "font-size": letter }, caption);
  }
}

/**
 * What it is, the figures that go with it, and any doubt about its label.
 * @param {Detector} detector
 * @param {Case} one
 */
export function wordsFor(detector, { kind, classIndex, score, label, overlap, doubted }) {
  const name = detector.classes[classIndex].name;
  let title = (kind === FOUND ? "found" : KINDS[kind].name) + (name && `: ${name}`);
  let detail = `score ${rounded(score)}${label ? `, overlap ${Math.round(100 * (overlap ?? 0))}%` : ""}`;
  let doubt = "Is a label missing?";
  if (label && kind === WRONG_CLASS) {
    title = `${nameOf(detector, label.classIndex)} taken for ${name}`;
    doubt = "Is the label wrong?";
  } else if (label && kind === MISSED) {
    detail = label.unsearched ? "its size was not searched" : "no candidate";
    if (score > -Infinity) detail = `score only ${rounded(score)}`;
    else if (label.bestScore > -Infinity) detail = `a false box at ${rounded(label.bestScore)}`;
    doubt = "Is it labelled twice?";
  }
  return { title, detail, doubt: doubted ? doubt : "" };
}
