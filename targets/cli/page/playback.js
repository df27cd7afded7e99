// The playback's controls.

/** @import { Playback, Worst } from "./data.js" */
import { addTip, brief, byId, control, html, tickName } from "./dom.js";
import { LAYERS } from "./frames.js";
import { Stage } from "./stage.js";

const ZOOM_STEP = 1.6;
/** A press that moves fewer pixels than this is a click. */
const CLICK_SLACK = 4;

export class Player {
  /**
   * @param {[Playback, ...Playback[]]} playbacks
   * @param {{first: string, rate: number}} ticks
   * @param {(tick: number) => void} onTick Told where the controls have gone, in ticks since the first.
   */
  constructor(playbacks, ticks, onTick) {
    this.playbacks = playbacks;
    this.ticks = ticks;
    this.onTick = onTick;
    this.canvas = control("canvas", HTMLCanvasElement);
    this.view = control("view", HTMLSelectElement);
    this.scrubber = control("scrubber", HTMLInputElement);
    this.stage = new Stage(this.canvas, playbacks[0]);
    /** The requested animation frame, while playing. */
    this.animation = 0;

    this.view.append(...playbacks.map(({ name }) => html("option", {}, name)));
    this.view.hidden = playbacks.length < 2;
    this.listen();
    this.open(0);
    // At the first tick nothing has moved, and on a bad link nothing has arrived.
    this.stage.index = Math.floor(this.stage.frames.length / 3);
    this.moved();
  }

  /** @param {number} view */
  open(view) {
    const { tick } = this.stage.frame;
    const playback = this.playbacks[view] ?? this.playbacks[0];
    if (playback !== this.stage.playback) this.stage = new Stage(this.canvas, playback);
    this.view.selectedIndex = view;
    this.scrubber.max = String(this.stage.frames.length - 1);
    control("up", HTMLSelectElement).value = String(this.stage.camera.up);
    byId("drawn-key").hidden = this.stage.frames.every(({ behind }) => behind === null);
    byId("left-out-key").hidden = playback.left_out.length === 0;
    byId("playback-note").textContent = playback.note;
    this.seek(tick);
  }

  draw() {
    const { stage, scrubber } = this;
    const { tick, behind } = stage.frame;
    const layers = LAYERS.filter((layer) => control(`show-${layer}`, HTMLInputElement).checked);
    stage.draw(layers);
    const position = `tick ${tickName(this.ticks.first, tick)}`;
    byId("position").textContent = position;
    scrubber.valueAsNumber = stage.index;
    scrubber.setAttribute("aria-valuetext", position);
    const isLate = behind !== null && layers.includes("drawn");
    const delay = isLate ? ` The player's picture is ${brief((1000 * behind) / this.ticks.rate)} ms behind.` : "";
    byId("caption").textContent = stage.caption() + delay;
  }

  moved() {
    this.draw();
    this.onTick(this.stage.frame.tick);
  }

  /**
   * Shows the latest frame at or before a tick.
   * @param {number} tick
   */
  seek(tick) {
    this.stage.index = Math.max(0, this.stage.frames.findLastIndex((frame) => frame.tick <= tick));
    this.draw();
  }

  /**
   * Closes in on an error: at its joint if that skeleton was filmed, and else at its entity.
   * @param {Worst} worst
   */
  reveal({ tick, entity, joint }) {
    const skeleton = joint === null ? -1 : this.playbacks.findIndex(({ character }) => character === entity);
    this.pause();
    this.open(Math.max(0, skeleton));
    this.seek(tick);
    this.stage.closeInOn(this.stage.playback.is_skeleton ? (joint ?? 0) : entity);
    this.moved();
    byId("playback").scrollIntoView({ block: "nearest" });
  }

  pause() {
    cancelAnimationFrame(this.animation);
    this.animation = 0;
    byId("play").textContent = "Play";
  }

  play() {
    const isOver = () => this.stage.index === this.stage.frames.length - 1;
    if (isOver()) this.stage.index = 0;
    const [from, started] = [this.stage.frame.tick, performance.now()];
    const advance = () => {
      this.seek(from + ((performance.now() - started) / 1000) * this.ticks.rate);
      this.onTick(this.stage.frame.tick);
      if (isOver()) this.pause();
      else this.animation = requestAnimationFrame(advance);
    };
    byId("play").textContent = "Pause";
    advance();
  }

  /**
   * @template {keyof HTMLElementEventMap} K
   * @param {string} id
   * @param {K} type
   * @param {(event: HTMLElementEventMap[K]) => void} change
   */
  redrawOn(id, type, change = () => {}) {
    byId(id).addEventListener(type, (event) => {
      change(event);
      this.draw();
    });
  }

  listen() {
    this.scrubber.addEventListener("input", () => {
      this.pause();
      this.stage.index = this.scrubber.valueAsNumber;
      this.moved();
    });
    for (const layer of LAYERS) this.redrawOn(`show-${layer}`, "change");
    this.redrawOn("view", "change", () => this.open(this.view.selectedIndex));
    this.redrawOn("up", "change", () => (this.stage.camera.up = Number(control("up", HTMLSelectElement).value)));
    this.redrawOn("play", "click", () => (this.animation ? this.pause() : this.play()));
    this.redrawOn("zoom-in", "click", () => this.stage.zoomBy(ZOOM_STEP));
    this.redrawOn("zoom-out", "click", () => this.stage.zoomBy(1 / ZOOM_STEP));
    this.redrawOn("fit", "click", () => {
      this.stage.subject = undefined;
      this.stage.camera.fit();
    });
    this.listenToPointer();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  listenToPointer() {
    const { canvas } = this;
    let dragged = 0;
    canvas.addEventListener("pointerdown", ({ pointerId }) => {
      canvas.setPointerCapture(pointerId);
      dragged = 0;
    });
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      dragged += Math.hypot(movementX, movementY);
      this.stage.camera.drag(movementX, movementY);
      this.draw();
    });
    this.redrawOn("canvas", "click", ({ offsetX, offsetY }) => {
      if (dragged < CLICK_SLACK) this.stage.subject = this.stage.nearest(offsetX, offsetY)?.id;
    });
    addTip(canvas, (x, y) => {
      const point = this.stage.nearest(x, y);
      return point ? this.stage.describe(point) : "";
    });
  }
}
