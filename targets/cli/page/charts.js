// The timeline and the histograms.

/** @import { Histogram, Timeline } from "./data.js" */
import { addTip, brief, byId, html, percent, svg, tickName, whole } from "./dom.js";

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less than `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

/** Axes from zero that fill their holder's width, and what is drawn between them. */
class Plot {
  static LEFT = 48;
  static RIGHT = 14;
  static TOP = 8;
  static BOTTOM = 20;

  /**
   * @param {HTMLElement} holder
   * @param {{label: string, height: number, xMax: number, yMax: number}} shape
   * @param {(plot: Plot) => void} draw Called whenever the width changes.
   */
  constructor(holder, { label, height, xMax, yMax }, draw) {
    this.height = height;
    this.width = 0;
    this.xMax = xMax || 1;
    this.yMax = 1.06 * (yMax || 1);
    this.root = svg("svg", { height, role: "img", "aria-label": label });
    holder.append(this.root);
    new ResizeObserver(() => {
      this.width = holder.clientWidth;
      this.root.replaceChildren();
      draw(this);
    }).observe(holder);
  }

  /** @param {number} value */
  x(value) {
    return Plot.LEFT + (value / this.xMax) * (this.width - Plot.LEFT - Plot.RIGHT);
  }

  /** @param {number} value */
  y(value) {
    return this.height - Plot.BOTTOM - (value / this.yMax) * (this.height - Plot.TOP - Plot.BOTTOM);
  }

  /** @param {number} pixel */
  valueAt(pixel) {
    return ((pixel - this.x(0)) / (this.x(this.xMax) - this.x(0))) * this.xMax;
  }

  /**
   * @param {(value: number) => string} xLabel
   * @param {(value: number) => string} yLabel
   * @param {number} leastStep Along x.
   */
  axes(xLabel, yLabel, leastStep) {
    for (let value = 0; value <= this.yMax; value += roundStep(this.yMax / 4)) {
      this.level(value, "");
      const place = { x: Plot.LEFT - 6, y: this.y(value) + 4, "text-anchor": "end" };
      this.root.append(svg("text", place, yLabel(value)));
    }
    const labels = Math.max(2, this.width / (40 + 8 * xLabel(this.xMax).length));
    for (let value = 0; value <= this.xMax; value += roundStep(Math.max(leastStep, this.xMax / labels))) {
      const place = { x: this.x(value), y: this.height - 4, "text-anchor": "middle" };
      this.root.append(svg("text", place, xLabel(value)));
    }
  }

  /**
   * @param {number} value
   * @param {string} style
   */
  level(value, style) {
    const y = this.y(value);
    this.root.append(svg("line", { class: style, x1: this.x(0), x2: this.x(this.xMax), y1: y, y2: y }));
  }

  /**
   * @param {[bottom: number, top: number][]} bars Side by side, from zero on.
   * @param {number} width Of one bar, along x.
   * @param {string} style
   */
  bars(bars, width, style) {
    const gap = this.x(width) - this.x(0) > 4 ? 1 : 0;
    const outlines = bars.map(([bottom, top], index) => {
      const [left, right] = [this.x(index * width), this.x(Math.min((index + 1) * width, this.xMax)) - gap];
      return top > bottom ? `M${left} ${this.y(bottom)}V${this.y(top)}H${right}V${this.y(bottom)}Z` : "";
    });
    this.root.append(svg("path", { class: style, d: outlines.join("") }));
  }
}

/**
 * @param {Timeline} timeline
 * @param {(tick: number) => void} onSeek Told of a click, in ticks since the first.
 * @returns {(tick: number) => void} Moves the playhead.
 */
export function showTimeline({ first_tick: first, ticks, ticks_per_bin: span, budget, bins }, onSeek) {
  const holder = byId("timeline");
  const ticksIn = (/** @type {number} */ bin) => Math.min(span, ticks - bin * span);
  const means = bins.map(({ delivered, lost }, bin) => ({
    delivered: delivered / ticksIn(bin),
    all: (delivered + lost) / ticksIn(bin),
  }));

  // The first snapshot can be many times any later tick, and would flatten them all.
  const peaks = bins.map((bin) => bin.peak).sort((a, b) => a - b);
  const highest = peaks.at(-1) ?? 0;
  const usual = peaks[Math.floor(peaks.length * 0.98)] || highest;
  const top = highest > 2 * usual ? 1.5 * usual : highest;
  const showsBudget = budget !== null && budget <= 4 * top;
  const yMax = Math.max(top, showsBudget ? budget : 0);

  const playhead = svg("line", { class: "playhead", y1: Plot.TOP, visibility: "hidden" });
  let playing = 0;
  const placePlayhead = () => {
    for (const end of ["x1", "x2"]) playhead.setAttribute(end, String(plot.x(playing + 0.5)));
    playhead.setAttribute("y2", String(plot.y(0)));
  };
  const plot = new Plot(holder, { label: "Bytes per tick over time", height: 170, xMax: ticks, yMax }, (plot) => {
    plot.axes((tick) => tickName(first, tick), brief, 1);
    plot.bars(bins.map(({ peak }) => [0, peak]), span, "peak");
    plot.bars(means.map(({ delivered }) => [0, delivered]), span, "delivered");
    plot.bars(means.map(({ delivered, all }) => [delivered, all]), span, "lost");
    if (showsBudget) plot.level(budget, "budget");
    plot.root.append(playhead);
    placePlayhead();
  });

  byId("peak-key").hidden = span === 1;
  byId("budget-key").hidden = !showsBudget;
  byId("timeline-note").textContent = [
    span > 1 ? `Each bar is the mean of ${whole(span)} ticks.` : "",
    highest > yMax ? `The busiest tick, with ${whole(highest)} bytes, runs off the chart.` : "",
    budget !== null && !showsBudget ? `The budget of ${whole(budget)} bytes is far above.` : "",
  ].join(" ").trim();

  addTip(holder, (x) => {
    const index = Math.floor(plot.valueAt(x) / span);
    const bin = bins[index];
    if (!bin) return "";
    const [from, to] = [0, ticksIn(index) - 1].map((tick) => tickName(first, index * span + tick));
    const when = from === to ? `Tick ${from}` : `Ticks ${from} to ${to}`;
    return `${when}\n${whole(bin.delivered)} bytes delivered, ${whole(bin.lost)} lost`;
  });
  holder.addEventListener("click", ({ clientX }) => onSeek(plot.valueAt(clientX - holder.getBoundingClientRect().left)));

  return (tick) => {
    playing = tick;
    playhead.setAttribute("visibility", "visible");
    placePlayhead();
  };
}

/** @param {Histogram} histogram */
export function showHistogram({ title, unit, max, mean, drift, bin_width: width, counts }) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const holder = html("div", { class: "chart" });
  const late = drift > max ? `; up to ${brief(drift)}${unit} while out of date` : "";
  const summary = html("p", { class: "note" }, `mean ${brief(mean)}${unit}, worst ${brief(max)}${unit}${late}`);
  byId("errors").append(html("div", {}, html("h2", {}, title), summary, holder));

  const shares = counts.map((count) => (100 * count) / total);
  const shape = { label: title, height: 170, xMax: width * counts.length, yMax: Math.max(0, ...shares) };
  const plot = new Plot(holder, shape, (plot) => {
    plot.axes(brief, (share) => `${brief(share)}%`, 0);
    plot.bars(shares.map((share) => [0, share]), width, "received");
  });
  addTip(holder, (x) => {
    const bin = Math.floor(plot.valueAt(x) / width);
    const count = counts[bin];
    if (count === undefined) return "";
    return `${brief(bin * width)} to ${brief((bin + 1) * width)}${unit}\n${percent(count, total)} of values`;
  });
}
