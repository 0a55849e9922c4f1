// Runs model.json on the camera or on a picture, and shows what it finds.

import {load} from "./haarvest.js";

/** @typedef {import("./haarvest").Model} Model */
/** @typedef {import("./haarvest").Detection & {id?: number}} Found */

const COLOURS = ["#7bd88f", "#ff7eb6", "#6cb6ff", "#ffd866", "#c792ea", "#ff9d5c", "#5ce1e6", "#ff6b6b", "#c3e88d"];
const MOST_LABELS = 12; // More would hide the picture, so then each shows under the pointer.
const MOST_ROWS = 200;

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("picture"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", {willReadFrequently: true}));
const video = Object.assign(document.createElement("video"), {muted: true, playsInline: true});

/** @type {Model} */
let model;
/** @type {ImageBitmap | undefined} */
let picture;
/** @type {MediaStream | undefined} */
let camera;
/** @type {Found[]} Whatever their scores, so that the slider needs no new search. */
let candidates = [];
let searchNote = "";
let threshold = 0;

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children Strings become text, never markup.
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), {className});
  made.append(...children);
  return made;
}

/**
 * @param {HTMLElement} target
 * @param {number} classIndex
 */
function coloured(target, classIndex) {
  target.style.setProperty("--colour", COLOURS[classIndex % COLOURS.length]);
  return target;
}

/** @param {number} score */
const scoreText = (score) => (model.givesConfidences ? `${Math.round(100 * score)}%` : score.toFixed(1));

/** @param {Found} found */
function boxFor({x, y, width, height, score, className, classIndex, id}) {
  const label = element("span", "", [id ? `#${id}` : "", className, scoreText(score)].join(" ").trim());
  const box = coloured(element("div", "box", label), classIndex);
  box.classList.toggle("high", y < canvas.height / 20);
  box.classList.toggle("far", x > canvas.width * 0.8);
  const [across, down] = [100 / canvas.width, 100 / canvas.height];
  Object.assign(box.style, {left: `${x * across}%`, top: `${y * down}%`, width: `${width * across}%`, height: `${height * down}%`});
  return box;
}

/** @param {Found} found */
function rowFor({x, y, width, height, score, className}) {
  const cells = [className || "Object", scoreText(score), `${x}`, `${y}`, `${width}×${height}`];
  return element("tr", "", ...cells.map((text) => element("td", "", text)));
}

function show() {
  const found = candidates.filter(({score, id}) => id || score >= threshold);
  byId("threshold-value").textContent = scoreText(threshold);
  byId("boxes").replaceChildren(...found.slice(0, 10 * MOST_ROWS).map(boxFor).reverse());
  byId("boxes").classList.toggle("crowded", found.length > MOST_LABELS);
  byId("objects").replaceChildren(...found.slice(0, MOST_ROWS).map(rowFor));
  byId("list").hidden = found.length === 0;
  byId("classes").replaceChildren(...(model.classes.length > 0 ? model.classes : ["Objects"]).map((name, index) => {
    const count = searchNote ? `${found.filter(({classIndex}) => classIndex === index).length}` : "–";
    return coloured(element("li", "", element("span", "name", name), element("b", "", count)), index);
  }));
  byId("status").textContent = searchNote || "The model is ready.";
}

/**
 * @param {CanvasImageSource} source
 * @param {number} width
 * @param {number} height
 */
function search(source, width, height) {
  const scale = Math.min(1, Number(byId("side").value) / Math.max(width, height));
  [canvas.width, canvas.height] = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  context.fillStyle = "white"; // Behind transparent pixels, as on the command line.
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  byId("frame").style.setProperty("--aspect", `${canvas.width / canvas.height}`);
  byId("frame").hidden = false;
  byId("welcome").hidden = true;
  candidates = [];
  searchNote = "";
  try {
    const frame = context.getImageData(0, 0, canvas.width, canvas.height);
    const start = performance.now();
    candidates = camera && byId("track").checked ? model.track(frame, {minScore: threshold}) : model.detect(frame, {minScore: 0});
    searchNote = `Searched ${canvas.width}×${canvas.height} pixels in ${Math.ceil(performance.now() - start)} ms.`;
  } finally {
    show();
  }
}

function searchPicture() {
  if (picture) search(picture, picture.width, picture.height);
}

function stopCamera() {
  if (camera) camera.getTracks().forEach((track) => track.stop());
  camera = undefined;
  byId("camera").textContent = "Start the camera";
}

async function runCamera() {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only to pages from https or localhost addresses.");
  byId("camera").disabled = true;
  const wish = {facingMode: "environment", width: 640, height: 480};
  const stream = await navigator.mediaDevices.getUserMedia({video: wish}).catch((error) => {
    throw new Error(`The camera could not be started (${error.message}). Allow it for this page, or choose a picture.`);
  }).finally(() => (byId("camera").disabled = false));
  video.srcObject = camera = stream;
  picture = undefined;
  model.resetTracks();
  byId("camera").textContent = "Stop the camera";
  try {
    await video.play();
    for (let time = -1; camera === stream; await new Promise(requestAnimationFrame)) {
      if (!stream.active) throw new Error("The camera was disconnected.");
      if (video.currentTime === time || video.videoWidth === 0) continue;
      time = video.currentTime;
      search(video, video.videoWidth, video.videoHeight);
    }
  } finally {
    if (camera === stream) stopCamera();
  }
}

/** @param {{files: FileList | null} | null} holder */
async function openPicture(holder) {
  const file = holder && holder.files && holder.files[0];
  if (!file) throw new Error("That is not a file. Save the picture first, and drop the file here.");
  picture = await createImageBitmap(file, {colorSpaceConversion: "none"}).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read. Try a JPEG or a PNG.`);
  });
  stopCamera();
  searchPicture();
}

/** @param {() => unknown} action What it throws is shown. */
async function attempt(action) {
  byId("problem").textContent = "";
  try {
    await action();
  } catch (error) {
    byId("problem").textContent = error instanceof Error ? error.message : String(error);
  }
}

function listen() {
  byId("camera").onclick = () => attempt(camera ? stopCamera : runCamera);
  byId("choose").onclick = () => byId("file").click();
  byId("file").onchange = () => attempt(() => openPicture(byId("file"))).then(() => (byId("file").value = ""));
  byId("side").onchange = () => attempt(searchPicture);
  byId("track").onchange = () => model.resetTracks();
  byId("threshold").oninput = () => {
    threshold = byId("threshold").valueAsNumber;
    show();
  };
  document.onpaste = (event) => attempt(() => openPicture(event.clipboardData));
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") attempt(() => openPicture(event.dataTransfer));
  };
}

async function start() {
  byId("problem").className = "";
  const response = await fetch("model.json", {cache: "no-cache"});
  if (!response.ok) throw new Error(`model.json could not be loaded: the server answers ${response.status}.`);
  model = await load(await response.arrayBuffer()).catch((error) => {
    const tooOld = error instanceof WebAssembly.CompileError;
    throw tooOld ? new Error("This browser cannot run haarvest.wasm, which needs WebAssembly's vectors and exceptions.") : error;
  });
  threshold = model.minScore;
  Object.assign(byId("threshold"), {max: model.givesConfidences ? 1 : Math.max(4 * threshold, 1), value: threshold});
  if (model.givesConfidences) byId("threshold-name").textContent = "Least confidence";
  for (const id of ["camera", "choose", "threshold"]) byId(id).disabled = false;
  listen();
  show();
}

attempt(start).then(() => {
  if (!model) byId("status").textContent = "The model is not loaded.";
});
