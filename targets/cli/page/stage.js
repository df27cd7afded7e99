// Draws one frame of a playback.

/** @import { Playback, Point, Vector } from "./data.js" */
import { roundStep } from "./charts.js";
import { brief } from "./dom.js";

const POINT_BYTES = 19;
const TRAIL_FRAMES = 12;
/** With more points than this, trails and strong colours become a blur. */
const CROWD = 300;

/**
 * @param {Playback} playback
 * @returns {Point[][]}
 */
function decodeFrames({ points, frames, origin, step }) {
  const bytes = new DataView(Uint8Array.from(atob(points), (byte) => byte.charCodeAt(0)).buffer);
  const vector = (/** @type {number} */ at) =>
    /** @type {Vector} */ (origin.map((from, axis) => from + (step[axis] ?? 0) * bytes.getUint16(at + 2 * axis, true)));
  let next = 0;
  return frames.map(([, length]) =>
    Array.from({ length }, () => {
      const at = POINT_BYTES * next++;
      const present = bytes.getUint8(at + 6);
      return {
        id: bytes.getUint32(at, true),
        parent: bytes.getUint16(at + 4, true),
        sent: present & 1 ? vector(at + 7) : null,
        received: present & 2 ? vector(at + 13) : null,
      };
    }),
  );
}

/** A scene from above, which a drag moves, or a skeleton from the side, which a drag turns. */
export class Stage {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Playback} playback
   */
  constructor(canvas, playback) {
    this.canvas = canvas;
    this.playback = playback;
    this.frames = decodeFrames(playback);
    this.extent = /** @type {Vector} */ (playback.step.map((step) => step * 0xffff));
    this.centre = /** @type {Vector} */ (this.extent.map((size, axis) => (playback.origin[axis] ?? 0) + size / 2));
    this.up = playback.up;
    this.zoom = 1;
    this.turn = 0.5;
    this.pan = { x: 0, y: 0 };
    /** Pixels to a unit, as last drawn. */
    this.scale = 1;
    this.size = { x: 0, y: 0 };
  }

  fit() {
    this.zoom = 1;
    this.pan = { x: 0, y: 0 };
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom *= factor;
    this.pan = { x: this.pan.x * factor, y: this.pan.y * factor };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  drag(x, y) {
    if (this.playback.is_skeleton) this.turn += x / 100;
    else this.pan.x += x;
    this.pan.y += y;
  }

  /**
   * The two level components and then the upward one, right-handed.
   * @param {Vector} vector
   * @returns {Vector}
   */
  upright([x, y, z]) {
    if (this.up === 0) return [y, z, x];
    return this.up === 1 ? [x, -z, y] : [x, y, z];
  }

  /**
   * @param {Vector} place
   * @returns {[number, number]}
   */
  project([x, y, z]) {
    const [a, b, height] = this.upright([x - this.centre[0], y - this.centre[1], z - this.centre[2]]);
    const [right, up] = this.playback.is_skeleton ? [a * Math.cos(this.turn) + b * Math.sin(this.turn), height] : [a, b];
    return [this.size.x / 2 + this.pan.x + right * this.scale, this.size.y / 2 + this.pan.y - up * this.scale];
  }

  /**
   * @param {number} index
   * @param {{sent: boolean, received: boolean}} shown
   */
  draw(index, shown) {
    const pen = this.prepare();
    if (!pen) return;
    const style = getComputedStyle(this.canvas);
    const use = (/** @type {string} */ colour, alpha = 1) => {
      pen.strokeStyle = pen.fillStyle = style.getPropertyValue(colour);
      pen.globalAlpha = alpha;
    };
    const points = this.frames[index] ?? [];
    const isSkeleton = this.playback.is_skeleton;
    const radius = isSkeleton ? 2.5 : Math.min(4, Math.max(1.8, (40 * this.zoom) / Math.sqrt(points.length)));

    if (!isSkeleton) {
      use("--line");
      const step = this.drawGrid(pen);
      use("--muted");
      pen.font = `11px ${style.fontFamily}`;
      pen.fillText(`grid ${brief(step)} m`, 10, this.size.y - 10);
      use(shown.received ? "--accent" : "--sent", 0.3);
      if (points.length <= CROWD) this.drawTrails(pen, index, shown.received ? "received" : "sent");
    }
    use("--sent", points.length > CROWD ? 0.3 : 0.6);
    if (shown.sent) this.drawPoints(pen, points, "sent", radius * 1.7, isSkeleton ? 7 : 1);
    use("--accent");
    if (shown.received) this.drawPoints(pen, points, "received", radius, isSkeleton ? 2 : 1);
  }

  /** Clears the canvas at the screen's resolution, and scales the whole motion to fit it. */
  prepare() {
    const { canvas } = this;
    this.size = { x: canvas.clientWidth, y: canvas.clientHeight };
    canvas.width = this.size.x * devicePixelRatio;
    canvas.height = this.size.y * devicePixelRatio;
    const [a, b, height] = this.upright(this.extent);
    const [wide, tall] = this.playback.is_skeleton ? [Math.hypot(a, b), height] : [a, Math.abs(b)];
    this.scale = (0.88 * this.zoom) / (Math.max(wide / this.size.x, tall / this.size.y) || 0.01);
    const pen = canvas.getContext("2d");
    pen?.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @returns {number} Metres between lines.
   */
  drawGrid(pen) {
    const step = roundStep(40 / this.scale);
    const pixels = step * this.scale;
    const [x, y] = this.project([0, 0, 0]);
    for (let at = x % pixels; at < this.size.x; at += pixels) pen.fillRect(Math.round(at), 0, 1, this.size.y);
    for (let at = y % pixels; at < this.size.y; at += pixels) pen.fillRect(0, Math.round(at), this.size.x, 1);
    return step;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} index
   * @param {"sent" | "received"} side
   */
  drawTrails(pen, index, side) {
    /** @type {Map<number, Vector>} */
    const latest = new Map();
    pen.beginPath();
    for (const points of this.frames.slice(Math.max(0, index - TRAIL_FRAMES), index + 1)) {
      for (const { id, [side]: place } of points) {
        this.segment(pen, latest.get(id), place);
        if (place) latest.set(id, place);
      }
    }
    pen.lineWidth = 2;
    pen.stroke();
  }

  /**
   * Dots, each joined to its parent.
   * @param {CanvasRenderingContext2D} pen
   * @param {Point[]} points
   * @param {"sent" | "received"} side
   * @param {number} radius
   * @param {number} lineWidth
   */
  drawPoints(pen, points, side, radius, lineWidth) {
    pen.beginPath();
    for (const point of points) this.segment(pen, point[side], points[point.parent]?.[side]);
    pen.lineWidth = lineWidth;
    pen.lineCap = "round";
    pen.stroke();
    pen.beginPath();
    for (const { [side]: place } of points) {
      if (!place) continue;
      const [x, y] = this.project(place);
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    }
    pen.fill();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Vector | null | undefined} from
   * @param {Vector | null | undefined} to
   */
  segment(pen, from, to) {
    if (!from || !to) return;
    pen.moveTo(...this.project(from));
    pen.lineTo(...this.project(to));
  }

  /**
   * Names what is under the pointer, if anything.
   * @param {number} index
   * @param {number} x
   * @param {number} y
   */
  describe(index, x, y) {
    let text = "";
    let nearest = 12;
    for (const { id, sent, received } of this.frames[index] ?? []) {
      const [px, py] = this.project(received ?? sent ?? this.centre);
      const distance = Math.hypot(px - x, py - y);
      if (distance >= nearest) continue;
      nearest = distance;
      text = this.playback.names[id] ?? `Entity ${id}`;
      if (!received) text += "\nnot on the client";
      if (!sent) text += "\ngone from the server";
    }
    return text;
  }
}
