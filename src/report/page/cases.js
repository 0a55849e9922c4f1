// The data that page_data.cpp writes. All is judged there; the page only filters and counts.
import { byId } from "./dom.js";

/** @typedef {[x: number, y: number, width: number, height: number]} Box */

/**
 * @typedef {object} Picture
 * @property {string} file
 * @property {Box} box
 * @property {Box[]} unscored
 * @property {[Box, string][]} layers The whole picture and then its close-ups, each with its place.
 */

/**
 * A labelled object, a candidate, or a candidate with the object that it is about.
 * @typedef {object} Case
 * @property {number} kind Its place in KINDS, or FOUND.
 * @property {number} picture
 * @property {Box} box
 * @property {number} classIndex
 * @property {number} score For an object, that of the candidate which found it, or -Infinity.
 * @property {boolean} doubted It is likely to be an error in the labels.
 * @property {Label | null} label
 * @property {number} [overlap] Only a candidate has it.
 */

/**
 * @typedef {object} Label
 * @property {number} index
 * @property {Box} box
 * @property {number} classIndex
 * @property {number} bestScore At any threshold above this, it is missed.
 * @property {number} size Its place in the detector's `sizes`.
 * @property {number} shape
 * @property {boolean} unsearched
 */

/**
 * @typedef {object} Detector
 * @property {string} name
 * @property {number} threshold
 * @property {number | null} cut False candidates with no more than this score are left out.
 * @property {string} mapName
 * @property {number[]} costs
 * @property {number} boxFit
 * @property {string[]} sizes
 * @property {string[]} shapes
 * @property {{name: string, ap50: number, ap50_95: number}[]} classes
 * @property {(Case & {label: Label})[]} objects
 * @property {Case[]} candidates Best first.
 */

/** In the order of ErrorKind. */
export const KINDS = [
  { name: "missed", meaning: "an object with no candidate, or only a faint one" },
  { name: "background", meaning: "a detection where no object is labelled" },
  { name: "wrong class", meaning: "a good box with another class than its label" },
  { name: "loose box", meaning: "a box on an object, which fits too badly to count" },
  { name: "duplicate", meaning: "a second box on an object that is found" },
];
export const [FOUND, MISSED, BACKGROUND, WRONG_CLASS, LOOSE_BOX, DUPLICATE] = [-1, 0, 1, 2, 3, 4];

/**
 * @param {Omit<Detector, "objects" | "candidates"> & {objects: any[][], candidates: any[][]}} packed
 * @returns {Detector}
 */
function unpack(packed) {
  const objects = packed.objects.map(([picture, box, classIndex, score, best, size, shape, unsearched, doubted], index) => {
    const label = { index, box, classIndex, bestScore: best ?? -Infinity, size, shape, unsearched };
    return { kind: MISSED, picture, box, classIndex, score: score ?? -Infinity, doubted, label };
  });
  const candidates = packed.candidates.map(([picture, box, classIndex, score, kind, object, overlap, doubted]) => {
    return { kind, picture, box, classIndex, score, doubted, label: objects[object]?.label ?? null, overlap };
  });
  return { ...packed, objects, candidates: candidates.sort((a, b) => b.score - a.score) };
}

/** @type {{picturesLeftOut: number, blurredMistakes: number, pictures: Picture[], detectors: Parameters<typeof unpack>[0][]}} */
export const report = JSON.parse(byId("data").textContent ?? "");
export const detectors = report.detectors.map(unpack);

/**
 * The detections at a threshold, right and false, and the objects that none of them is about. Of
 * those, the largest without a candidate come first, since they should have been easiest.
 * @param {Detector} detector
 * @param {number} threshold
 * @returns {Case[]}
 */
export function casesAt(detector, threshold) {
  const missed = detector.objects.filter((object) => object.label.bestScore < threshold);
  missed.sort((a, b) => a.label.bestScore - b.label.bestScore || b.box[2] * b.box[3] - a.box[2] * a.box[3]);
  return [...missed, ...detector.candidates.filter((candidate) => candidate.score >= threshold)];
}

/**
 * How many of the cases have each key.
 * @template Key
 * @param {Case[]} cases
 * @param {(one: Case) => Key} keyOf
 * @returns {(key: Key) => number}
 */
export function tally(cases, keyOf) {
  const counts = new Map();
  for (const key of cases.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key) => counts.get(key) ?? 0;
}

/**
 * @param {Detector} detector
 * @param {number} index
 */
export const nameOf = (detector, index) => detector.classes[index].name || "object";
