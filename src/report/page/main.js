// The choice of detector and threshold, which all else follows.
import { FOUND, casesAt, detectors, report } from "./cases.js";
import { add, byId, counted, reset, rounded } from "./dom.js";
import { Gallery } from "./gallery.js";
import { drawClasses, drawCosts, drawFigures, drawMatrix, drawRecalls } from "./panels.js";

/** @typedef {import("./cases.js").Detector} Detector */

const gallery = new Gallery();

/** @type {import("./panels.js").Show} */
function showCases(filter) {
  gallery.setFilter(filter);
  byId("mistakes").scrollIntoView();
  /** @type {HTMLElement} */ (byId("kinds").querySelector("[aria-pressed=true]")).focus({ preventScroll: true });
}

/**
 * The slider's thresholds. Confidences get even steps, and other scores, which may lie anywhere,
 * steps that pass about as many candidates each.
 * @param {Detector} detector
 */
function stopsOf({ candidates, threshold }) {
  const STEPS = 100;
  const steps = Array.from({ length: STEPS + 1 }, (_, i) => i / STEPS);
  const quantiles = (/** @type {typeof candidates} */ list) =>
    list.length > 0 ? steps.map((share) => rounded(list[Math.round(share * (list.length - 1))].score)) : [];
  const areConfidences = candidates.every(({ score }) => score >= 0 && score <= 1);
  const stops = areConfidences ? steps : [...quantiles(candidates), ...quantiles(candidates.filter(({ kind }) => kind === FOUND))];
  const lowest = Math.min(candidates[candidates.length - 1]?.score ?? 0, 0);
  // A model's 0.4 is a float, and a little more than that.
  return [...new Set([lowest, threshold, ...stops.filter((stop) => Math.abs(stop - threshold) > 1e-6)])].sort((a, b) => a - b);
}

/** @param {Detector} detector */
function sayLimits({ cut }) {
  const { picturesLeftOut, blurredMistakes } = report;
  const limits = [];
  if (picturesLeftOut > 0) limits.push(`it leaves out ${counted(picturesLeftOut, "picture")}, whose boxes are drawn on gray`);
  if (blurredMistakes > 0) limits.push(`it lacks a sharp close-up for ${counted(blurredMistakes, "small mistake")}`);
  if (cut !== null) limits.push(`it leaves out the false candidates that score up to ${rounded(cut)}, so the threshold stays above that`);
  reset("limits", `To keep this page small enough to open, ${limits.join("; ")}.`).hidden = limits.length === 0;
}

/** @param {Detector} detector */
function diagnose(detector) {
  const { cut } = detector;
  const least = cut === null ? -Infinity : cut + Math.max(Math.abs(cut), 1) * 1e-9;
  const stops = [...new Set(stopsOf(detector).map((stop) => Math.max(stop, least)))];
  const [slider, field] = [byId("slider"), byId("threshold")];
  const markClasses = drawClasses(detector, showCases);

  const setThreshold = (/** @type {number} */ wanted) => {
    const threshold = Math.max(wanted, least);
    const cases = casesAt(detector, threshold);
    slider.value = String(stops.filter((stop) => stop < threshold).length);
    field.value = String(Number(threshold.toPrecision(5)));
    slider.setAttribute("aria-valuetext", field.value);
    byId("reset").disabled = threshold === Math.max(detector.threshold, least);
    drawFigures(detector, cases);
    drawMatrix(detector, cases, showCases);
    drawRecalls(detector, cases, showCases);
    markClasses(cases);
    gallery.setCases(detector, threshold, cases);
  };
  slider.max = String(stops.length - 1);
  slider.oninput = () => setThreshold(stops[Number(slider.value)]);
  field.onchange = () => setThreshold(field.value === "" ? detector.threshold : Number(field.value));
  byId("reset").onclick = () => setThreshold(detector.threshold);
  sayLimits(detector);
  drawCosts(detector, showCases);
  setThreshold(detector.threshold);
}

detectors.forEach(({ name }, i) => add(byId("detector"), "option", { value: i }, name));
byId("detector").onchange = () => diagnose(detectors[Number(byId("detector").value)]);
byId("choice").hidden = detectors.length < 2;
diagnose(detectors[0]);
byId("diagnosis").hidden = false;
