// One playback on the canvas: its frame, its layers, and the point that the camera follows.

/** @import { Frame, Layer, Playback, Point } from "./data.js" */
import { Camera } from "./camera.js";
import { brief, whole } from "./dom.js";
import { decodeFrames, degreesBetween, offBy, whereIs } from "./frames.js";
import { Painter } from "./painter.js";

/** @type {Layer[]} */
const BOTTOM_UP = ["sent", "drawn", "received"];
const TRAIL_FRAMES = 12;
/** With more points than this in sight, trails and needles become a blur. */
const CROWD = 300;

export class Stage {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Playback} playback
   */
  constructor(canvas, playback) {
    this.canvas = canvas;
    this.playback = playback;
    this.frames = decodeFrames(playback);
    this.camera = new Camera(playback);
    this.leftOut = new Set(playback.left_out);
    this.index = 0;
    /** The id of the point that is followed. @type {number | undefined} */
    this.subject = undefined;
  }

  /** @returns {Frame} */
  get frame() {
    return this.frames[this.index] ?? { tick: 0, behind: null, points: [] };
  }

  get followed() {
    return this.frame.points.find(({ id }) => id === this.subject);
  }

  /** @param {number} id */
  name(id) {
    const name = this.playback.names[id];
    if (this.playback.is_skeleton) return name ?? "";
    return name ? `Entity ${id} (${name})` : `Entity ${id}`;
  }

  /**
   * A skeleton is in its file's units, whatever they are.
   * @param {number} length
   */
  measure(length) {
    if (this.playback.is_skeleton) return `${brief(length)} units`;
    return length < 5 ? `${brief(100 * length)} cm` : `${brief(length)} m`;
  }

  /** Zooming in needs something to close in on. */
  zoomBy(/** @type {number} */ factor) {
    const { size } = this.camera;
    if (factor > 1 && !this.followed) this.subject = this.nearest(size.x / 2, size.y / 2, Infinity)?.id;
    this.camera.zoomBy(factor);
  }

  /**
   * Follows a point from so near that its error shows, unless that would lose its surroundings.
   * @param {number} id
   */
  closeInOn(id) {
    const { camera } = this;
    this.subject = id;
    camera.fit();
    const gap = (this.followed ? offBy(this.followed) : 0) * camera.scale;
    const wanted = Math.min(camera.size.x, camera.size.y) / 4;
    camera.zoomBy(Math.max(1, Math.min(wanted / gap, this.playback.is_skeleton ? 3 : 30)));
  }

  /** @param {Layer[]} layers */
  draw(layers) {
    const { camera, canvas, followed, frame: { points } } = this;
    const pen = canvas.getContext("2d");
    if (!pen || canvas.clientWidth === 0) return;
    camera.size = { x: canvas.clientWidth, y: canvas.clientHeight };
    camera.target = (followed && whereIs(followed)) ?? camera.target;
    const painter = new Painter(pen, camera);
    const isScene = !this.playback.is_skeleton;
    const inSight = points.length / camera.zoom ** 2;
    const radius = isScene ? Math.min(4, Math.max(1.4, 40 / Math.sqrt(inSight))) : 2.5;

    if (isScene) painter.grid((length) => this.measure(length));
    for (const layer of BOTTOM_UP.filter((layer) => layers.includes(layer))) {
      if (isScene && inSight <= CROWD) {
        painter.trails(this.frames.slice(Math.max(0, this.index - TRAIL_FRAMES), this.index + 1), layer);
        painter.needles(points, layer, radius);
      }
      painter.dots(points, layer, radius);
    }
    if (layers.includes("received")) {
      if (isScene && layers.includes("sent")) painter.gaps(points);
      painter.use("--lost", 1);
      painter.circles(points.filter(({ id }) => this.leftOut.has(id)).map(({ received }) => received?.at), radius, "fill");
    }
    if (followed) {
      const gap = followed.sent && followed.received ? `: ${this.measure(offBy(followed))} off` : "";
      painter.callOut(camera.target, this.name(followed.id) + gap);
    }
  }

  /**
   * The point nearest a pixel, if any is within `reach` of it.
   * @param {number} x
   * @param {number} y
   */
  nearest(x, y, reach = 16) {
    const project = this.camera.projection();
    let found;
    for (const point of this.frame.points) {
      for (const place of [point.sent, point.received, point.drawn]) {
        if (!place) continue;
        const [px, py] = project(place.at);
        const distance = Math.hypot(px - x, py - y);
        if (distance < reach) [found, reach] = [point, distance];
      }
    }
    return found;
  }

  /** @param {Point} point */
  describe(point) {
    const { id, sent, received } = point;
    const name = this.name(id) + (this.leftOut.has(id) ? ", which is left out," : "");
    if (!sent) return `${name} is gone from the server.`;
    if (!received) return `${name} is not on the client.`;
    const degrees = degreesBetween(sent, received);
    const turned = degrees >= 2 ? ` and about ${whole(degrees)}°` : "";
    return `${name} is received ${this.measure(offBy(point))}${turned} off.`;
  }

  /** What there is to say of the point that is followed, or else of the one that is furthest off. */
  caption() {
    const further = (/** @type {Point} */ a, /** @type {Point} */ b) => (offBy(b) > offBy(a) ? b : a);
    const { followed, subject, frame: { points } } = this;
    if (followed) return this.describe(followed);
    if (subject !== undefined) return `${this.name(subject)} is not in this frame.`;
    return points.length > 0 ? `Furthest off: ${this.describe(points.reduce(further))}` : "";
  }
}
