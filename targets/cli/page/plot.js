// Axes, and bars between them.

import { svg } from "./dom.js";

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less than `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

/** Axes that fill their holder's width, and what is drawn between them. */
export class Plot {
  static LEFT = 44;
  static RIGHT = 4;
  static TOP = 22;
  static BOTTOM = 24;
  /** No character of a label is wider. */
  static CHARACTER = 7.5;

  /**
   * @param {HTMLElement} holder
   * @param {{label: string, xMax: number, yMax: number}} shape
   * @param {(plot: Plot) => void} draw Called whenever the width changes.
   */
  constructor(holder, { label, xMax, yMax }, draw) {
    this.height = 190;
    this.width = holder.clientWidth;
    this.xMin = 0;
    this.xMax = xMax || 1;
    this.yMax = 1.02 * (yMax || 1);
    this.root = svg("svg", { height: this.height, role: "img", "aria-label": label });
    this.redraw = () => {
      this.width = holder.clientWidth;
      this.root.replaceChildren();
      draw(this);
    };
    holder.append(this.root);
    new ResizeObserver(this.redraw).observe(holder);
  }

  /** The pixels between the ends of the x axis. */
  get room() {
    return Math.max(1, this.width - Plot.LEFT - Plot.RIGHT);
  }

  /** @param {number} value */
  x(value) {
    return Plot.LEFT + ((value - this.xMin) / (this.xMax - this.xMin)) * this.room;
  }

  /** @param {number} value */
  y(value) {
    const share = Math.min(1, value / this.yMax);
    return this.height - Plot.BOTTOM - share * (this.height - Plot.TOP - Plot.BOTTOM);
  }

  /** @param {number} pixel */
  valueAt(pixel) {
    return this.xMin + ((pixel - Plot.LEFT) / this.room) * (this.xMax - this.xMin);
  }

  /**
   * @param {(value: number) => string} xLabel
   * @param {(value: number) => string} yLabel
   * @param {boolean} isCounted Whether x counts whole things, each of which is a unit wide.
   */
  axes(xLabel, yLabel, isCounted) {
    for (let value = 0; value <= this.yMax; value += roundStep(this.yMax / 4)) {
      this.level(value, "");
      const place = { x: Plot.LEFT - 6, y: this.y(value) + 4, "text-anchor": "end" };
      this.root.append(svg("text", place, yLabel(value)));
    }
    // A label at the end is moved in by up to half its width.
    const widest = xLabel(isCounted ? this.xMax : 3 * roundStep(this.xMax / 4));
    const labels = this.room / (8 + 1.5 * Plot.CHARACTER * widest.length);
    const step = roundStep(Math.max(Number(isCounted), (this.xMax - this.xMin) / Math.min(12, labels)));
    const shift = isCounted ? 0.5 : 0;
    for (let count = Math.ceil(this.xMin / step); count * step + shift <= this.xMax; count++) {
      this.label(this.x(count * step + shift), this.height - 3, xLabel(count * step), "");
    }
  }

  /**
   * Centred on `x`, or as near as the edges allow.
   * @param {number} x
   * @param {number} y
   * @param {string} text
   * @param {string} style
   */
  label(x, y, text, style) {
    const label = svg("text", { class: style, y, "text-anchor": "middle" }, text);
    this.root.append(label);
    const half = label.getBoundingClientRect().width / 2 + 1;
    label.setAttribute("x", String(Math.max(half, Math.min(x, this.width - half))));
  }

  /**
   * @param {number} value
   * @param {string} style
   */
  level(value, style) {
    const y = this.y(value);
    this.root.append(svg("line", { class: style, x1: Plot.LEFT, x2: this.x(this.xMax), y1: y, y2: y }));
  }

  /**
   * @param {[bottom: number, top: number][]} bars Side by side, from the start of the axis on.
   * @param {number} width Of one bar, along x.
   * @param {string} style
   */
  bars(bars, width, style) {
    const gap = this.x(width) - this.x(0) > 4 ? 1 : 0;
    const edge = (/** @type {number} */ index) => Math.round(this.x(Math.min(this.xMin + index * width, this.xMax)));
    const outlines = bars.map(([bottom, top], index) =>
      top > bottom ? `M${edge(index)} ${this.y(bottom)}V${this.y(top)}H${edge(index + 1) - gap}V${this.y(bottom)}Z` : "",
    );
    this.root.append(svg("path", { class: style, d: outlines.join("") }));
  }
}
