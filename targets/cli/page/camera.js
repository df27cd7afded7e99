// From a playback's space to the canvas.

/** @import { Playback, Vector } from "./data.js" */
import { clamp } from "./dom.js";
import { plus } from "./frames.js";

const [LEAST_ZOOM, MOST_ZOOM] = [0.25, 100_000];

/** It sees a scene from above, which a drag moves, or a skeleton from the side, which a drag turns. */
export class Camera {
  /** @param {Playback} playback */
  constructor({ is_skeleton, up, least, most }) {
    this.isFromSide = is_skeleton;
    this.up = up;
    this.extent = plus(most, least, -1);
    this.middle = plus(least, this.extent, 0.5);
    /** What zooming closes in on. */
    this.target = this.middle;
    this.zoom = 1;
    this.turn = 0.5;
    this.pan = { x: 0, y: 0 };
    this.size = { x: 0, y: 0 };
  }

  /** Pixels to a unit. At a zoom of 1, the whole motion fits. */
  get scale() {
    const [a, b, height] = this.upright(this.extent);
    const [wide, tall] = this.isFromSide ? [Math.hypot(a, b), height] : [a, Math.abs(b)];
    return (0.86 * this.zoom) / (Math.max(wide / this.size.x, tall / this.size.y) || 0.01);
  }

  fit() {
    this.zoom = 1;
    this.pan = { x: 0, y: 0 };
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    this.pan = { x: 0, y: 0 };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  drag(x, y) {
    if (this.isFromSide) this.turn += x / 100;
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
   * A direction as the canvas has it, to the right and downwards.
   * @param {Vector} vector
   * @returns {[number, number]}
   */
  flatten(vector) {
    const [a, b, height] = this.upright(vector);
    return this.isFromSide ? [a * Math.cos(this.turn) + b * Math.sin(this.turn), -height] : [a, -b];
  }

  /**
   * The target glides to the middle of the canvas as the zoom grows, so it never leaves it.
   * @returns {(place: Vector) => [number, number]}
   */
  projection() {
    const centre = plus(this.target, plus(this.middle, this.target, -1), Math.min(1, this.zoom ** -2));
    const { scale, size, pan } = this;
    return (place) => {
      const [right, down] = this.flatten(plus(place, centre, -1));
      return [size.x / 2 + pan.x + right * scale, size.y / 2 + pan.y + down * scale];
    };
  }
}
