// Draws one frame of a playback.

/** @import { Camera } from "./camera.js" */
/** @import { Frame, Layer, Point, Vector } from "./data.js" */
import { axesOf, offBy } from "./frames.js";
import { roundStep } from "./plot.js";

/** Each is drawn smaller than the one beneath it, so that all show where they agree. */
const LOOKS = {
  sent: { colour: "--sent", alpha: 0.6, size: 1.8, bone: 7 },
  received: { colour: "--accent", alpha: 1, size: 1, bone: 2 },
  drawn: { colour: "--drawn", alpha: 1, size: 1.4, bone: 2 },
};

/** A browser takes far longer over one path that crosses itself often than over its pieces. */
const SHAPES_TO_A_PATH = 64;

export class Painter {
  /**
   * Clears the canvas, at the screen's resolution.
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    pen.canvas.width = camera.size.x * devicePixelRatio;
    pen.canvas.height = camera.size.y * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.style = getComputedStyle(pen.canvas);
    pen.font = `11px ${this.style.fontFamily}`;
    pen.lineCap = "round";
    this.pen = pen;
    this.camera = camera;
    this.project = camera.projection();
  }

  /**
   * @param {string} colour
   * @param {number} alpha
   */
  use(colour, alpha) {
    this.pen.strokeStyle = this.pen.fillStyle = this.style.getPropertyValue(colour);
    this.pen.globalAlpha = alpha;
  }

  /**
   * @template T
   * @param {T[]} items
   * @param {"fill" | "stroke"} finish
   * @param {(item: T) => void} outline
   */
  trace(items, finish, outline) {
    for (let first = 0; first < items.length; first += SHAPES_TO_A_PATH) {
      this.pen.beginPath();
      items.slice(first, first + SHAPES_TO_A_PATH).forEach(outline);
      this.pen[finish]();
    }
  }

  /**
   * @param {[Vector | undefined, Vector | undefined][]} ends
   * @param {number} width
   */
  lines(ends, width) {
    this.pen.lineWidth = width;
    this.trace(ends, "stroke", ([from, to]) => {
      if (!from || !to) return;
      this.pen.moveTo(...this.project(from));
      this.pen.lineTo(...this.project(to));
    });
  }

  /**
   * @param {(Vector | undefined)[]} centres
   * @param {number} radius
   * @param {"fill" | "stroke"} finish
   */
  circles(centres, radius, finish) {
    this.pen.lineWidth = 1.5;
    this.trace(centres, finish, (centre) => {
      if (!centre) return;
      const [x, y] = this.project(centre);
      this.pen.moveTo(x + radius, y);
      this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    });
  }

  /** @param {(length: number) => string} measure */
  grid(measure) {
    const { pen, camera: { scale, size } } = this;
    const step = roundStep(40 / scale);
    const pixels = step * scale;
    const [x, y] = this.project([0, 0, 0]);
    this.use("--line", 1);
    for (let at = x % pixels; at < size.x; at += pixels) pen.fillRect(Math.round(at), 0, 1, size.y);
    for (let at = y % pixels; at < size.y; at += pixels) pen.fillRect(0, Math.round(at), size.x, 1);
    this.use("--muted", 1);
    pen.fillText(`grid ${measure(step)}`, 10, size.y - 10);
  }

  /**
   * @param {Frame[]} frames
   * @param {Layer} layer
   */
  trails(frames, layer) {
    /** @type {Map<number, Vector>} */
    const latest = new Map();
    /** @type {[Vector | undefined, Vector][]} */
    const steps = [];
    for (const { id, [layer]: place } of frames.flatMap(({ points }) => points)) {
      if (!place) continue;
      steps.push([latest.get(id), place.at]);
      latest.set(id, place.at);
    }
    this.use(LOOKS[layer].colour, 0.35);
    this.lines(steps, 1.5);
  }

  /**
   * Dots, each joined to its parent. What the player sees is a ring.
   * @param {Point[]} points
   * @param {Layer} layer
   * @param {number} radius
   */
  dots(points, layer, radius) {
    const { colour, alpha, size, bone } = LOOKS[layer];
    this.use(colour, alpha);
    this.lines(points.map((point) => [point[layer]?.at, points[point.parent]?.[layer]?.at]), this.camera.isFromSide ? bone : 1);
    this.circles(points.map((point) => point[layer]?.at), radius * size, layer === "drawn" ? "stroke" : "fill");
  }

  /**
   * Rotations: a long needle along one of each point's own level axes, and a short one along the other.
   * @param {Point[]} points
   * @param {Layer} layer
   * @param {number} radius
   */
  needles(points, layer, radius) {
    const { pen, camera } = this;
    const { colour, alpha, size } = LOOKS[layer];
    this.use(colour, alpha);
    pen.lineWidth = (size * radius) / 2;
    this.trace(points, "stroke", ({ [layer]: place }) => {
      if (!place) return;
      const [x, y] = this.project(place.at);
      axesOf(place).filter((_, axis) => axis !== camera.up).forEach((axis, index) => {
        const [right, down] = camera.flatten(axis);
        const length = radius * (index === 0 ? 5 : 2.6);
        pen.moveTo(x, y);
        pen.lineTo(x + right * length, y + down * length);
      });
    });
  }

  /**
   * A line from where each point was sent to where the client has it, if that is a pixel or more.
   * @param {Point[]} points
   */
  gaps(points) {
    this.use("--lost", 1);
    const apart = points.filter((point) => offBy(point) * this.camera.scale >= 1);
    this.lines(apart.map(({ sent, received }) => [sent?.at, received?.at]), 1.5);
  }

  /**
   * Rings a point, and writes beside it on whichever side has room.
   * @param {Vector} place
   * @param {string} text
   */
  callOut(place, text) {
    const RADIUS = 15;
    const { pen } = this;
    this.use("--ink", 0.5);
    this.circles([place], RADIUS, "stroke");
    const [x, y] = this.project(place);
    const width = pen.measureText(text).width;
    const left = x + RADIUS + width < this.camera.size.x ? x + RADIUS : Math.max(2, x - RADIUS - width);
    this.use("--stage", 0.85);
    pen.fillRect(left - 2, y + RADIUS - 2, width + 4, 15);
    this.use("--ink", 1);
    pen.fillText(text, left, y + RADIUS + 9);
  }
}
