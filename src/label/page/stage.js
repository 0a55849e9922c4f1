// The picture with its boxes: drawing them, zooming, and what the pointer does.

import { add, byId, colourOfBox, kindsOf, setAttributes } from "./dom.js";

/**
 * @typedef {import("./api.js").Area} Area
 * @typedef {import("./api.js").Box} Box
 * @typedef {import("./draft.js").Draft} Draft
 * @typedef {{x: number, y: number}} Point
 */

/** The server's first copy of a picture is at least this long, unless the picture is smaller. */
const OVERVIEW_SIDE = 1280;
/** In pixels of the screen. A shorter drag is a click. */
const LEAST_DRAG = 4;
const HANDLE = 9;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Stage {
  /**
   * @param {() => string} currentClass
   * @param {() => void} onChange
   */
  constructor(currentClass, onChange) {
    this.currentClass = currentClass;
    this.onChange = onChange;
    this.element = byId("stage");
    /** @type {Draft | null} */
    this.draft = null;
    /** @type {Box | null} */
    this.selected = null;
    /** @type {string[]} */
    this.classes = [];
    /** The class under review, or "". Boxes of others are faint. */
    this.reviewed = "";
    this.view = { x: 0, y: 0, scale: 1 };
    this.element.addEventListener("pointerdown", (event) => this.startDrag(event));
    this.element.addEventListener("contextmenu", (event) => event.preventDefault());
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.pointOf(event));
    }, { passive: false });
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  get boxes() {
    return this.draft ? this.draft.sheet.boxes : [];
  }

  get size() {
    return this.draft ? this.draft.sheet : { width: 1, height: 1 };
  }

  /** @param {Draft} draft */
  show(draft) {
    this.draft = draft;
    this.selected = null;
    const { width, height } = draft.sheet;
    // A new element, so that the last picture is never seen under these boxes.
    const picture = /** @type {Element} */ (byId("picture").cloneNode());
    setAttributes(picture, { href: `picture/${draft.index}`, width, height });
    byId("picture").replaceWith(picture);
    this.fit();
  }

  fit() {
    const room = this.element.getBoundingClientRect();
    const { width, height } = this.size;
    const scale = 0.96 * Math.min(room.width / width, room.height / height);
    this.view = { x: (room.width - scale * width) / 2, y: (room.height - scale * height) / 2, scale };
    this.render();
  }

  /** The point of the picture that is in the middle of the stage. */
  centre() {
    const room = this.element.getBoundingClientRect();
    return this.pointOf({ clientX: room.x + room.width / 2, clientY: room.y + room.height / 2 });
  }

  /** @param {{clientX: number, clientY: number}} event */
  pointOf(event) {
    const room = this.element.getBoundingClientRect();
    const { x, y, scale } = this.view;
    return { x: (event.clientX - room.x - x) / scale, y: (event.clientY - room.y - y) / scale };
  }

  /**
   * @param {number} factor
   * @param {Point} about
   */
  zoom(factor, about = this.centre()) {
    const longest = Math.max(this.size.width, this.size.height);
    const { x, y, scale } = this.view;
    const next = clamp(scale * factor, 200 / longest, Math.max(40, scale));
    this.view = { x: x + about.x * (scale - next), y: y + about.y * (scale - next), scale: next };
    if (this.draft && longest > 2 * OVERVIEW_SIDE && next * longest > OVERVIEW_SIDE) {
      byId("picture").setAttribute("href", `detail/${this.draft.index}`);
    }
    this.render();
  }

  /** @param {Box | null} box It is brought into view. */
  select(box) {
    this.selected = box;
    if (!box) return;
    const room = this.element.getBoundingClientRect();
    const { x, y, scale } = this.view;
    const [across, down] = [x + scale * (box.x + box.width / 2), y + scale * (box.y + box.height / 2)];
    if (across < 0 || down < 0 || across > room.width || down > room.height) this.pan(room.width / 2 - across, room.height / 2 - down);
  }

  /** @type {(across: number, down: number) => void} In pixels of the screen. */
  pan(across, down) {
    this.view.x += across;
    this.view.y += down;
    this.render();
  }

  /**
   * Gives a box these edges, in whole pixels inside the picture. It is then the user's own.
   * @param {Box} box
   * @param {Area} area Its width and height may be negative.
   */
  place(box, area) {
    /** @type {(start: number, length: number, side: number) => number[]} */
    const span = (start, length, side) => {
      const low = clamp(Math.round(Math.min(start, start + length)), 0, side - 1);
      return [low, clamp(Math.round(Math.max(start, start + length)), low + 1, side) - low];
    };
    [box.x, box.width] = span(area.x, area.width, this.size.width);
    [box.y, box.height] = span(area.y, area.height, this.size.height);
    delete box.model_labelled;
  }

  /** @type {(box: Box, from: Area, across: number, down: number) => void} */
  move(box, from, across, down) {
    const x = clamp(from.x + across, 0, this.size.width - from.width);
    const y = clamp(from.y + down, 0, this.size.height - from.height);
    this.place(box, { ...from, x, y });
  }

  /** @param {Area} area */
  addBox(area) {
    const box = { ...area, name: this.currentClass(), ignored: false };
    this.place(box, area);
    this.boxes.push(box);
    this.selected = box;
    return box;
  }

  /**
   * What dragging from this event does, given how far it has gone in the picture.
   * @param {PointerEvent} event
   * @returns {(across: number, down: number, now: PointerEvent) => void}
   */
  dragFor(event) {
    if (event.button !== 0) return (_across, _down, now) => this.pan(now.movementX, now.movementY);
    const { place, handle } = /** @type {HTMLElement} */ (event.target).dataset;
    const start = this.pointOf(event);
    if (place === undefined) {
      /** @type {Box | null} */
      let drawn = null;
      return (width, height) => {
        drawn = drawn || this.addBox({ ...start, width, height });
        this.place(drawn, { ...start, width, height });
      };
    }
    const box = this.boxes[Number(place)];
    const from = { ...box };
    if (handle === undefined) return (across, down) => this.move(box, from, across, down);
    const [side, end] = handle.split(",").map(Number);
    return (across, down) => this.place(box, {
      x: from.x + (side < 0 ? across : 0), width: from.width + side * across,
      y: from.y + (end < 0 ? down : 0), height: from.height + end * down,
    });
  }

  /** @param {Point} point The smallest box that it lies in, or else near. */
  boxAt({ x, y }) {
    const within = (/** @type {number} */ reach) => this.boxes
      .filter((b) => x >= b.x - reach && x <= b.x + b.width + reach && y >= b.y - reach && y <= b.y + b.height + reach)
      .sort((a, b) => a.width * a.height - b.width * b.height)[0];
    return within(1 / this.view.scale) || within(HANDLE / 2 / this.view.scale) || null;
  }

  /** @param {PointerEvent} event */
  startDrag(event) {
    const { draft, element } = this;
    if (!draft) return;
    const drag = this.dragFor(event);
    let moving = false;
    element.setPointerCapture(event.pointerId);
    element.onpointermove = (now) => {
      const [across, down] = [now.clientX - event.clientX, now.clientY - event.clientY];
      moving = moving || Math.hypot(across, down) >= LEAST_DRAG;
      if (moving) drag(across / this.view.scale, down / this.view.scale, now);
      this.render();
    };
    element.onpointerup = element.onpointercancel = () => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      if (!moving && event.button === 0) this.selected = this.boxAt(this.pointOf(event));
      draft.commit();
      this.onChange();
    };
    this.render();
  }

  render() {
    const { x, y, scale } = this.view;
    byId("view").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    byId("boxes").replaceChildren();
    if (this.selected && !this.boxes.includes(this.selected)) this.selected = null;
    this.boxes.forEach((box, place) => box !== this.selected && this.drawBox(box, place));
    if (this.selected) this.drawBox(this.selected, this.boxes.indexOf(this.selected));
  }

  /** @type {(box: Box, place: number) => void} */
  drawBox(box, place) {
    const { x, y, width, height, model_labelled: confidence } = box;
    const pixel = 1 / this.view.scale;
    const kinds = box === this.selected ? `selected ${kindsOf(box, "")}` : kindsOf(box, this.reviewed);
    const group = add(byId("boxes"), "g", { class: kinds, color: colourOfBox(box, this.classes) });
    add(group, "rect", { class: "outline", x, y, width, height });
    const text = box.ignored ? "ignored" : box.name + (confidence ? ` ${Math.floor(100 * confidence)}%` : "");
    add(group, "text", { class: "tag", x, y: y - 5 * pixel, "font-size": 12 * pixel, "stroke-width": 3 * pixel }, text);
    // Only the selected box can be grasped, so a drag from any other draws a new one.
    if (box !== this.selected) return;
    add(group, "rect", { class: "grip", "data-place": place, x, y, width, height });
    for (const side of [-1, 0, 1]) {
      for (const end of side === 0 ? [-1, 1] : [-1, 0, 1]) {
        add(group, "rect", {
          class: "handle", "data-place": place, "data-handle": `${side},${end}`, width: HANDLE * pixel, height: HANDLE * pixel,
          x: x + ((side + 1) * width - HANDLE * pixel) / 2, y: y + ((end + 1) * height - HANDLE * pixel) / 2,
        });
      }
    }
  }
}
