// The server's requests, and the types of what they carry.

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {Area & {name: string, ignored: boolean, model_labelled?: number}} Box
 * @typedef {{name: string, width: number, height: number, status: string, revision: number, boxes: Box[]}} Sheet
 * @typedef {{pictures: number, precision: number, recall: number}} CurvePoint
 * @typedef {{class: string, status: string}} Filter Either may be "", for any.
 * @typedef {Omit<Sheet, "revision"> & {index: number, stamp: string}} Tile
 */

/**
 * @typedef {object} Strip Of the pictures that pass a filter.
 * @property {number} total
 * @property {number} place How many of them come before the current picture.
 * @property {number | null} before The index of the last of those.
 * @property {number | null} after
 * @property {[string, number][]} classes The total that each other choice of class would give.
 * @property {[string, number][]} statuses
 * @property {Tile[]} tiles
 */

/**
 * @typedef {object} State
 * @property {string} folder
 * @property {number} total
 * @property {number} present Those of the total that are still in the folder.
 * @property {number} done
 * @property {number} changes
 * @property {boolean} fromVideo Whether the curve rests on frames of a video.
 * @property {{name: string, count: number}[]} classes
 * @property {number} models
 * @property {number} learntFrom
 * @property {boolean} busy
 * @property {boolean} finishing
 * @property {number} fraction
 * @property {string} problem
 * @property {number} finals
 * @property {string[]} ending
 * @property {CurvePoint[]} curve
 * @property {boolean} levelled
 */

/** The server is gone, or is another one, with another token. */
export class Unreachable extends Error {}

/** The picture was changed elsewhere since this page read it. */
export class Conflict extends Error {
  /** @param {Sheet} current */
  constructor(current) {
    super("The picture was changed in another tab or program.");
    this.current = current;
  }
}

/**
 * A GET, or with a body a POST.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body ? post : {}).catch(() => null);
  if (!response || response.status === 403) {
    throw new Unreachable("haarvest label has stopped. Start it again, and open the address that it prints.");
  }
  const answer = await response.json();
  if (response.status === 409) throw new Conflict(answer);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
