// A playback's frames, from the bytes that `src/film/playback.rs` writes.

/** @import { Frame, Layer, Place, Playback, Point, Vector } from "./data.js" */

/** In the order in which a point holds them. @type {Layer[]} */
export const LAYERS = ["sent", "received", "drawn"];
/** Two bits a layer say what follows. */
const [ABSENT, AS_BEFORE] = [0, 1];

/**
 * @param {Playback} playback
 * @returns {Frame[]}
 */
export function decodeFrames({ points: base64, frames }) {
  const bytes = new DataView(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
  let end = 0;
  const take = (/** @type {number} */ size) => (end += size) - size;
  const float = () => bytes.getFloat32(take(4), true);
  const component = () => bytes.getInt8(take(1));
  /** @returns {Place} */
  const place = () => ({ at: [float(), float(), float()], turn: [component(), component(), component(), component()] });

  /** @type {Map<number, Point>} */
  let before = new Map();
  return frames.map(({ tick, behind, points: length }) => {
    const points = Array.from({ length }, () => {
      const [id, parent, kinds] = [bytes.getUint32(take(4), true), bytes.getUint16(take(2), true), bytes.getUint8(take(1))];
      /** @type {Point} */
      const point = { id, parent };
      LAYERS.forEach((layer, index) => {
        const kind = (kinds >> (2 * index)) & 3;
        if (kind !== ABSENT) point[layer] = kind === AS_BEFORE ? before.get(id)?.[layer] : place();
      });
      return point;
    });
    before = new Map(points.map((point) => [point.id, point]));
    return { tick, behind, points };
  });
}

/**
 * Where it truly is, or else where the client has it.
 * @param {Point} point
 */
export const whereIs = ({ sent, received, drawn }) => (sent ?? received ?? drawn)?.at;

/**
 * @param {Vector} vector
 * @param {Vector} other
 * @param {number} factor
 * @returns {Vector} `vector + other * factor`
 */
export const plus = ([x, y, z], [a, b, c], factor) => [x + a * factor, y + b * factor, z + c * factor];

/**
 * How far the client has a point from where it was sent; 0 if either end lacks it.
 * @param {Point} point
 */
export const offBy = ({ sent, received }) => (sent && received ? Math.hypot(...plus(received.at, sent.at, -1)) : 0);

/**
 * The degrees between two places' rotations, to about one.
 * @param {Place} place
 * @param {Place} other
 */
export function degreesBetween({ turn }, { turn: other }) {
  const dot = turn.reduce((sum, component, index) => sum + component * (other[index] ?? 0), 0);
  return (360 / Math.PI) * Math.acos(Math.min(1, Math.abs(dot) / Math.hypot(...turn) / Math.hypot(...other) || 1));
}

/**
 * A place's own x, y and z axes.
 * @param {Place} place
 * @returns {[Vector, Vector, Vector]}
 */
export function axesOf({ turn: [x, y, z, w] }) {
  const s = 2 / (x * x + y * y + z * z + w * w || 1);
  return [
    [1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
    [s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)],
    [s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)],
  ];
}
