// The chart of bytes per tick, and the tick that is chosen on it.

/** @import { Timeline } from "./data.js" */
import { addTip, brief, byId, clamp, control, svg, tickName, whole } from "./dom.js";
import { Plot } from "./plot.js";

const ZOOM_FACTOR = 4;
/** A lone peak that is thinner is hard to see. */
const LEAST_BAR_PIXELS = 2;
const FEWEST_TICKS_SHOWN = 12;

/** The ticks that had a packet. All are counted from the first of the file. */
class Loads {
  /** @param {Timeline} timeline */
  constructor({ steps, delivered, lost }) {
    let tick = 0;
    this.ticks = steps.map((step) => (tick += step));
    this.delivered = delivered;
    this.lost = lost;
  }

  /**
   * How many of them come before `tick`.
   * @param {number} tick
   */
  before(tick) {
    let [low, high] = [0, this.ticks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.ticks[middle] ?? 0) < tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The mean bytes of the ticks from `from` up to `to`, and the first of the busiest.
   * @param {number} from
   * @param {number} to
   */
  over(from, to) {
    const load = { delivered: 0, lost: 0, peak: 0, busiest: from };
    for (let at = this.before(from), end = this.before(to); at < end; at++) {
      const [delivered = 0, lost = 0] = [this.delivered[at], this.lost[at]];
      load.delivered += delivered / (to - from);
      load.lost += lost / (to - from);
      if (delivered + lost > load.peak) [load.peak, load.busiest] = [delivered + lost, this.ticks[at] ?? from];
    }
    return load;
  }

  /** The bytes up to which to draw. A first snapshot can be many times any later tick, and would flatten them all. */
  ceiling() {
    const sizes = Float64Array.from(this.delivered, (bytes, at) => bytes + (this.lost[at] ?? 0)).sort();
    const highest = sizes.at(-1) ?? 0;
    const usual = sizes[Math.floor(sizes.length * 0.98)] || highest;
    return highest > 3 * usual ? 2 * usual : highest;
  }
}

/** Any tick can be chosen: with a pointer, after zooming in or with the buttons, and with the keys of a slider. */
export class TickChart {
  /**
   * @param {Timeline} timeline
   * @param {(tick: number) => void} onChoice Told what the reader chooses.
   */
  constructor(timeline, onChoice) {
    this.timeline = timeline;
    this.onChoice = onChoice;
    this.loads = new Loads(timeline);
    this.overall = this.loads.over(0, timeline.ticks);
    this.chosen = 0;
    this.holder = byId("timeline");
    this.holder.setAttribute("aria-valuemax", String(timeline.ticks - 1));
    this.playhead = svg("g", {});

    const ceiling = this.loads.ceiling();
    this.budget = timeline.budget !== null && timeline.budget <= 4 * ceiling ? timeline.budget : null;
    byId("budget-key").hidden = this.budget === null;
    const shape = { label: "Bytes per tick over time", xMax: timeline.ticks, yMax: Math.max(ceiling, this.budget ?? 0) };
    this.plot = new Plot(this.holder, shape, () => this.draw());
    this.listen();
    this.show(0);
  }

  get ticksShown() {
    return this.plot.xMax - this.plot.xMin;
  }

  get ticksPerBar() {
    return Math.ceil((LEAST_BAR_PIXELS * this.ticksShown) / this.plot.room);
  }

  /** @param {number} tick */
  name(tick) {
    return tickName(this.timeline.first_tick, tick);
  }

  /** @param {number} tick */
  describe(tick) {
    const { delivered, lost } = this.loads.over(tick, tick + 1);
    return `Tick ${this.name(tick)}: ${whole(delivered)} bytes delivered, ${whole(lost)} lost`;
  }

  /** @param {number} index */
  bar(index) {
    const from = this.plot.xMin + index * this.ticksPerBar;
    return this.loads.over(from, Math.min(from + this.ticksPerBar, this.plot.xMax));
  }

  /**
   * The busiest tick of the bar at a pixel.
   * @param {number} x
   */
  tickAt(x) {
    const offset = clamp(this.plot.valueAt(x) - this.plot.xMin, 0, this.ticksShown - 1);
    return this.bar(Math.floor(offset / this.ticksPerBar)).busiest;
  }

  draw() {
    const { plot, ticksPerBar: span, overall, timeline } = this;
    const bars = Array.from({ length: Math.ceil(this.ticksShown / span) }, (_, index) => this.bar(index));
    plot.axes((tick) => this.name(tick), brief, true);
    // Behind the bars, so that it hides no peak.
    plot.root.append(this.playhead);
    if (span > 1) plot.bars(bars.map(({ peak }) => [0, peak]), span, "peak");
    plot.bars(bars.map(({ delivered }) => [0, delivered]), span, "delivered");
    plot.bars(bars.map(({ delivered, lost }) => [delivered, delivered + lost]), span, "lost");
    if (this.budget !== null) plot.level(this.budget, "budget");
    if (overall.peak > 0 && this.isShown(overall.busiest)) {
      const x = plot.x(overall.busiest + 0.5);
      plot.root.append(svg("path", { class: "busiest", d: `M${x} ${Plot.TOP - 1}l-4 -7h8Z` }));
      plot.label(x, Plot.TOP - 11, `busiest: tick ${this.name(overall.busiest)}, ${whole(overall.peak)} bytes`, "busiest");
    }
    this.placePlayhead();

    byId("peak-key").hidden = span === 1;
    control("widen", HTMLButtonElement).disabled = this.ticksShown >= timeline.ticks;
    control("narrow", HTMLButtonElement).disabled = this.ticksShown <= FEWEST_TICKS_SHOWN;
    byId("timeline-note").textContent = [
      span > 1 ? `Each bar is ${whole(span)} ticks: their mean, and behind it the busiest. Zoom in to part them.` : "",
      overall.peak > plot.yMax ? `Bars are cut off at ${whole(plot.yMax)} bytes.` : "",
      timeline.budget !== null && this.budget === null ? `The budget of ${whole(timeline.budget)} bytes is far above.` : "",
    ].join(" ").trim();
  }

  /** @param {number} tick */
  isShown(tick) {
    return this.plot.xMin <= tick && tick < this.plot.xMax;
  }

  placePlayhead() {
    const [x, floor] = [this.plot.x(this.chosen + 0.5), this.plot.y(0)];
    this.playhead.replaceChildren(
      svg("path", { class: "playhead beam", d: `M${x - 4} ${Plot.TOP}V${floor}h8V${Plot.TOP}Z` }),
      svg("path", { class: "playhead", d: `M${x} ${floor}l-6 10h12Z` }),
    );
  }

  /**
   * Moves the playhead, and the axis if it must.
   * @param {number} tick
   */
  show(tick) {
    this.chosen = clamp(tick, 0, this.timeline.ticks - 1);
    const text = this.describe(this.chosen);
    byId("chosen").textContent = text;
    this.holder.setAttribute("aria-valuenow", String(this.chosen));
    this.holder.setAttribute("aria-valuetext", text);
    if (this.isShown(this.chosen)) this.placePlayhead();
    else this.zoomBy(1);
  }

  /** @param {number} tick */
  choose(tick) {
    this.show(tick);
    this.onChoice(this.chosen);
  }

  /**
   * About the chosen tick.
   * @param {number} factor
   */
  zoomBy(factor) {
    const { ticks } = this.timeline;
    const shown = Math.min(ticks, Math.max(FEWEST_TICKS_SHOWN, Math.ceil(this.ticksShown / factor)));
    this.plot.xMin = clamp(this.chosen - (shown >> 1), 0, ticks - shown);
    this.plot.xMax = this.plot.xMin + shown;
    this.plot.redraw();
  }

  listen() {
    const { holder } = this;
    const step = (/** @type {number} */ ticks) => this.choose(this.chosen + ticks);
    const [earlier, later] = [() => step(-1), () => step(1)];
    const [narrow, widen] = [() => this.zoomBy(ZOOM_FACTOR), () => this.zoomBy(1 / ZOOM_FACTOR)];
    for (const [id, action] of Object.entries({ earlier, later, narrow, widen })) byId(id).addEventListener("click", action);

    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: earlier,
      ArrowDown: earlier,
      ArrowRight: later,
      ArrowUp: later,
      PageDown: () => step(-Math.ceil(this.ticksShown / 10)),
      PageUp: () => step(Math.ceil(this.ticksShown / 10)),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      "+": narrow,
      "=": narrow,
      "-": widen,
    };
    holder.addEventListener("keydown", (event) => {
      const action = keys[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });

    const point = (/** @type {PointerEvent} */ { buttons, clientX }) => {
      if (buttons === 1) this.choose(this.tickAt(clientX - holder.getBoundingClientRect().left));
    };
    holder.addEventListener("pointerdown", point);
    holder.addEventListener("pointermove", point);
    addTip(holder, (x) => this.describe(this.tickAt(x)));
  }
}
