// The playback's controls.

/** @import { Playback } from "./data.js" */
import { addTip, byId, control, html, tickName } from "./dom.js";
import { Stage } from "./stage.js";

/**
 * @param {[Playback, ...Playback[]]} playbacks
 * @param {{first: string, rate: number}} ticks
 * @param {(tick: number) => void} onTick Told what is shown, in ticks since the first.
 * @returns {(tick: number) => void} Shows the latest frame at or before a tick.
 */
export function showPlayback(playbacks, { first, rate }, onTick) {
  const canvas = control("canvas", HTMLCanvasElement);
  const view = control("view", HTMLSelectElement);
  const up = control("up", HTMLSelectElement);
  const scrubber = control("scrubber", HTMLInputElement);
  const sent = control("show-sent", HTMLInputElement);
  const received = control("show-received", HTMLInputElement);
  let stage = new Stage(canvas, playbacks[0]);
  /** The requested animation frame, while playing. */
  let animation = 0;

  const tickOf = (frame = scrubber.valueAsNumber) => stage.playback.frames.at(frame)?.[0] ?? 0;

  function draw() {
    stage.draw(scrubber.valueAsNumber, { sent: sent.checked, received: received.checked });
    const position = `tick ${tickName(first, tickOf())}`;
    byId("position").textContent = position;
    scrubber.setAttribute("aria-valuetext", position);
    onTick(tickOf());
  }

  /** @param {number} tick */
  function seek(tick) {
    scrubber.valueAsNumber = Math.max(0, stage.playback.frames.findLastIndex(([at]) => at <= tick));
    draw();
  }

  /** @param {number} tick */
  function open(tick) {
    scrubber.max = String(stage.frames.length - 1);
    up.value = String(stage.up);
    byId("playback-note").textContent = stage.playback.note;
    seek(tick);
  }

  function pause() {
    cancelAnimationFrame(animation);
    animation = 0;
    byId("play").textContent = "Play";
  }

  function play() {
    const from = tickOf() < tickOf(-1) ? tickOf() : tickOf(0);
    const started = performance.now();
    const advance = () => {
      seek(from + ((performance.now() - started) / 1000) * rate);
      if (tickOf() < tickOf(-1)) animation = requestAnimationFrame(advance);
      else pause();
    };
    byId("play").textContent = "Pause";
    advance();
  }

  /**
   * @template {keyof HTMLElementEventMap} K
   * @param {HTMLElement} target
   * @param {K} type
   * @param {(event: HTMLElementEventMap[K]) => void} change
   */
  function redrawOn(target, type, change = () => {}) {
    target.addEventListener(type, (event) => {
      change(event);
      draw();
    });
  }

  redrawOn(scrubber, "input", pause);
  redrawOn(sent, "change");
  redrawOn(received, "change");
  redrawOn(up, "change", () => (stage.up = Number(up.value)));
  redrawOn(byId("play"), "click", () => (animation ? pause() : play()));
  redrawOn(byId("zoom-in"), "click", () => stage.zoomBy(1.5));
  redrawOn(byId("zoom-out"), "click", () => stage.zoomBy(1 / 1.5));
  redrawOn(byId("fit"), "click", () => stage.fit());
  redrawOn(view, "change", () => {
    const tick = tickOf();
    stage = new Stage(canvas, playbacks[view.selectedIndex] ?? playbacks[0]);
    open(tick);
  });
  canvas.addEventListener("pointerdown", ({ pointerId }) => canvas.setPointerCapture(pointerId));
  redrawOn(canvas, "pointermove", ({ buttons, movementX, movementY }) => buttons && stage.drag(movementX, movementY));
  addTip(canvas, (x, y) => stage.describe(scrubber.valueAsNumber, x, y));
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  view.append(...playbacks.map(({ name }) => html("option", {}, name)));
  view.hidden = playbacks.length < 2;
  // At the first tick nothing has moved, and on a bad link nothing has arrived.
  open(tickOf(Math.floor(stage.frames.length / 3)));
  return (tick) => {
    pause();
    seek(tick);
  };
}
