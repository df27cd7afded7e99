// How often an error has each size.

/** @import { Spread } from "./data.js" */
import { addTip, brief, byId, html, percent } from "./dom.js";
import { Plot } from "./plot.js";

/** @param {Spread} spread */
export function showHistogram({ title, unit, max, mean, bin_width: width, counts }) {
  if (counts.length === 0) return;
  const total = counts.reduce((sum, count) => sum + count, 0);
  const holder = html("div", { class: "chart" });
  const summary = `The layout's, over the values that are up to date: mean ${brief(mean)}${unit}, worst ${brief(max)}${unit}`;
  byId("errors").append(html("div", {}, html("h2", {}, title), html("p", { class: "note" }, summary), holder));

  const shares = counts.map((count) => (100 * count) / total);
  // Where nothing is off at all, the bins never grew from their least width.
  const xMax = max > 0 ? width * counts.length : 1;
  const barWidth = max > 0 ? width : xMax / 20;
  const plot = new Plot(holder, { label: title, xMax, yMax: Math.max(...shares) }, (plot) => {
    plot.axes((error) => brief(error) + unit, (share) => `${brief(share)}%`, false);
    plot.bars(shares.map((share) => [0, share]), barWidth, "received");
  });
  addTip(holder, (x) => {
    const bin = Math.floor(plot.valueAt(x) / barWidth);
    const count = counts[bin];
    if (count === undefined) return "";
    const size = max > 0 ? `${brief(bin * width)} to ${brief((bin + 1) * width)}` : "0";
    return `${size}${unit}\n${percent(count, total)} of values`;
  });
}
