// The strip of thumbnails, and its filters. Only the tiles in view are asked for and drawn.

import { ask } from "./api.js";
import { add, byId, colourOfBox, kindsOf, rebuild, setAttributes, setOptions } from "./dom.js";

/**
 * @typedef {import("./api.js").Filter} Filter
 * @typedef {import("./api.js").Strip} Answer
 * @typedef {import("./api.js").Tile} Tile
 * @typedef {{open: (index: number) => void, filter: (change: Partial<Filter>) => void, report: (problem: unknown) => void}} StripActions
 */

/** @type {Record<string, string>} */
export const STATUS_WORDS = { new: "not begun", proposed: "proposed", draft: "begun", done: "done", empty: "no object" };
const TILE_HEIGHT = 124;
/** On each side of those in view. */
const SPARE_TILES = 4;
/** A browser has six connections, and saving must never wait for one. */
const MOST_LOADING = 3;

export class Strip {
  /** @param {StripActions} actions */
  constructor(actions) {
    this.actions = actions;
    /** @type {Filter} */
    this.filter = { class: "", status: "" };
    /** @type {string[]} */
    this.classes = [];
    this.changes = -1;
    this.current = -1;
    /** @type {Map<string, HTMLElement>} By the address of the thumbnail. */
    this.tiles = new Map();
    this.loading = 0;
    this.asking = false;
    this.outdated = false;
    /** Whether the current picture has yet to be scrolled to. */
    this.seeking = false;
    byId("strip").onscroll = () => this.update();
    window.addEventListener("resize", () => this.update());
    for (const kind of ["class", "status"]) {
      const menu = /** @type {HTMLSelectElement} */ (byId(`${kind}-filter`));
      menu.onchange = () => actions.filter({ [kind]: menu.value });
    }
  }

  get isFiltered() {
    return this.filter.class !== "" || this.filter.status !== "";
  }

  /** @param {import("./api.js").State} state */
  take({ classes, changes }) {
    // An answer may be overtaken by a later one.
    if (changes <= this.changes) return;
    this.changes = changes;
    this.classes = classes.map(({ name }) => name);
    if (!this.classes.includes(this.filter.class)) this.filter.class = "";
    this.update();
  }

  /** @param {Partial<Filter>} change */
  setFilter(change) {
    Object.assign(this.filter, change);
    this.mark(this.current);
  }

  /** @param {number} index Of the picture that is open. */
  mark(index) {
    this.current = index;
    this.seeking = true;
    this.update();
  }

  /** @type {(current: number, first?: number, count?: number) => Promise<Answer>} */
  around(current, first = 0, count = 0) {
    return ask("strip", { ...this.filter, current, first, count });
  }

  /** One request at a time, and then one more if anything has changed meanwhile. */
  async update() {
    this.outdated = true;
    if (this.asking) return;
    this.asking = true;
    while (this.outdated) {
      const { scrollTop, clientHeight } = byId("strip");
      const first = Math.max(Math.floor(scrollTop / TILE_HEIGHT) - SPARE_TILES, 0);
      const { seeking } = this;
      this.outdated = this.seeking = false;
      try {
        const answer = await this.around(this.current, first, Math.ceil(clientHeight / TILE_HEIGHT) + 2 * SPARE_TILES);
        this.showFilters(answer);
        this.showTiles(answer, first);
        if (seeking) this.scrollTo(answer.place);
      } catch (problem) {
        this.actions.report(problem);
      }
    }
    this.asking = false;
  }

  /** @param {number} place */
  scrollTo(place) {
    const strip = byId("strip");
    const above = place * TILE_HEIGHT - strip.scrollTop;
    const room = strip.clientHeight - TILE_HEIGHT;
    if (above < 0 || above > room) strip.scrollTop += above - room / 2;
  }

  /** @param {Answer} answer */
  showFilters({ total, classes, statuses }) {
    /** @type {(kind: keyof Filter, options: string[][], counts: Map<string, number>) => void} */
    const show = (kind, options, counts) => {
      const menu = byId(`${kind}-filter`);
      setOptions(menu, options.map(([value, text]) => [value, `${text} (${counts.get(value) || 0})`]), this.filter[kind]);
      menu.classList.toggle("on", this.filter[kind] !== "");
    };
    show("status", Object.entries({ "": "Any status", ...STATUS_WORDS }), new Map(statuses));
    show("class", [["", "Any class"], ...this.classes.map((name) => [name, name])], new Map(classes));
    byId("no-match").hidden = total > 0;
  }

  /** @type {(answer: Answer, first: number) => void} */
  showTiles({ total, tiles }, first) {
    const list = byId("tiles");
    list.style.height = `${total * TILE_HEIGHT}px`;
    const wanted = new Map(tiles.map((tile) => [`thumbnail/${tile.index}?${tile.stamp}`, tile]));
    for (const [address, element] of this.tiles) {
      if (wanted.has(address)) continue;
      element.remove();
      this.tiles.delete(address);
    }
    [...wanted].forEach(([address, tile], row) => {
      const element = this.tiles.get(address) || this.addTile(address, tile);
      // The Tab key goes by this order. Tiles that stay are never moved, so a click on one is not lost.
      if (list.children[row] !== element) list.insertBefore(element, list.children[row]);
      Object.assign(element.style, { top: `${(first + row) * TILE_HEIGHT}px`, height: `${TILE_HEIGHT}px` });
      element.setAttribute("aria-current", String(tile.index === this.current));
      this.drawLabels(element.children[1], tile);
    });
    this.loadThumbnails();
  }

  /** @type {(address: string, tile: Tile) => HTMLElement} */
  addTile(address, { index, name }) {
    const element = add(byId("tiles"), "button", { class: "tile", title: name, "data-index": index });
    add(element, "img", { "data-address": address, alt: "" });
    add(element, "span");
    element.onclick = () => this.actions.open(index);
    this.tiles.set(address, element);
    return element;
  }

  /** @type {(layer: Element, tile: Tile) => void} */
  drawLabels(layer, tile) {
    rebuild(layer, [tile, this.classes, this.filter.class], () => {
      const drawing = layer.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
      setAttributes(drawing, { viewBox: `0 0 ${tile.width} ${tile.height}` });
      for (const box of tile.boxes) {
        const { x, y, width, height } = box;
        add(drawing, "rect", { x, y, width, height, stroke: colourOfBox(box, this.classes), class: kindsOf(box, this.filter.class) });
      }
      const caption = add(layer, "span", { class: "caption" }, tile.index + 1);
      add(caption, "span", { class: `badge ${tile.status}` }, STATUS_WORDS[tile.status]);
    });
  }

  /** A few at a time, so that those which are scrolled past are never decoded. */
  loadThumbnails() {
    for (const image of Array.from(byId("tiles").getElementsByTagName("img"))) {
      if (image.src || this.loading >= MOST_LOADING) continue;
      ++this.loading;
      image.src = String(image.dataset.address);
      image.decode().catch(() => (image.alt = "Unreadable")).finally(() => {
        --this.loading;
        this.loadThumbnails();
      });
    }
  }
}
