/** An `ImageData` will do. */
export interface Frame {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
  /** The bytes of a pixel; "rgba" if it is left out. Alpha is ignored. */
  format?: "gray" | "rgb" | "bgr" | "rgba" | "bgra";
  /** Bytes from one row to the next, if rows have gaps. */
  stride?: number;
}

/** The options of `haarvest detect`, with its defaults. */
export interface DetectOptions {
  /** The least score to report; 0 gives every candidate. */
  minScore?: number;
  minSize?: [width: number, height: number];
  maxSize?: [width: number, height: number];
  /** Search only this part. */
  region?: [x: number, y: number, width: number, height: number];
  /** Turns of the object to search for, in degrees clockwise. */
  angles?: number[];
  /** Equalise the contrast first, for dim pictures. */
  equalize?: boolean;
  /** For Haar and LBP models, like the next two. */
  scaleFactor?: number;
  step?: 1 | 2;
  overhang?: number;
}

/** The options of `haarvest track`. */
export interface TrackOptions extends DetectOptions {
  /** These three count frames. */
  interval?: number;
  patience?: number;
  confirmations?: number;
  patienceSeconds?: number;
  /** The rate at which frames are given; 25 by default. */
  framesPerSecond?: number;
}

export interface Detection {
  /** Of the top left corner, in pixels, before the box is turned. */
  x: number;
  y: number;
  width: number;
  height: number;
  /** See `Model.givesConfidences`. */
  score: number;
  /** Degrees clockwise about the box's centre; 0 without the option `angles`. */
  angle: number;
  classIndex: number;
  /** Empty if the model names no classes. */
  className: string;
}

export interface TrackedObject extends Detection {
  /** From 1, and never used again for another object. */
  id: number;
  /** False if the object was only followed into this frame. */
  detected: boolean;
}

/** It has its own memory, which is collected with it, so there is nothing to free. */
export interface Model {
  /** Empty for a model of one unnamed class. */
  readonly classes: readonly string[];
  /** Whether scores are confidences from 0 to 1. If not, they are strengths without an upper limit. */
  readonly givesConfidences: boolean;
  /** The least score that is reported by default. */
  readonly minScore: number;
  /** One box for each object, best first. */
  detect(frame: Frame, options?: DetectOptions): Detection[];
  /** The objects in sight in a video's next frame, by id. Other options than last time start afresh. */
  track(frame: Frame, options?: TrackOptions): TrackedObject[];
  /** Ends all tracks, for another video. */
  resetTracks(): void;
}

export type ErrorCode = "bad-model" | "bad-option" | "bad-frame" | "out-of-memory" | "internal";

export class HaarvestError extends Error {
  constructor(code: ErrorCode, message: string);
  code: ErrorCode;
}

/**
 * @param model The bytes of a model's JSON file.
 * @param wasm The bytes of haarvest.wasm, if that file does not lie beside haarvest.js.
 */
export function load(model: BufferSource, wasm?: BufferSource): Promise<Model>;
