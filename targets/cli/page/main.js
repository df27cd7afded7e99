// Fills the page from the data that it carries.

/** @import { Report } from "./data.js" */
import { showHistogram, showTimeline } from "./charts.js";
import { brief, byId, html, percent, whole } from "./dom.js";
import { showPlayback } from "./playback.js";
import { showEntities, showSizes, showTypes } from "./tables.js";

/**
 * @param {string} label
 * @param {string} value
 * @param {string} unit
 * @param {string} detail
 */
function addFigure(label, value, unit, detail) {
  const figure = unit === "°" ? [html("b", {}, value + unit)] : [html("b", {}, value), unit];
  const lines = [html("dt", {}, label), html("dd", {}, ...figure), html("dd", {}, detail)];
  byId("figures").append(html("div", { class: "card" }, ...lines));
}

/** @param {Report} report */
function showHeadline({ title, version, settings, warnings, traffic, fidelity }) {
  document.title = `${title} · posewire`;
  byId("title").textContent = title;
  byId("settings").append(...settings.map(([label, value]) => html("li", {}, html("span", {}, label), value)));
  byId("warnings").append(...warnings.map((warning) => html("li", {}, warning)));
  byId("warnings").hidden = warnings.length === 0;
  byId("footer").textContent =
    `Made by posewire ${version}. Sizes are of its packets alone, lost ones included, without UDP and IP headers.`;

  const { ticks, tick_rate, entities, packets, lost_packets, wire_bytes } = traffic;
  const crowd = `${whole(entities)} ${entities === 1 ? "entity" : "entities"}`;
  addFigure("Bandwidth", brief(traffic.kbit_per_s), " kbit/s", `${crowd} for ${brief(ticks / tick_rate)} s`);
  addFigure("On the wire", whole(wire_bytes), " bytes", `at most ${whole(traffic.peak_tick_bytes)} in a tick`);
  addFigure("Packets", whole(packets), "", `${whole(lost_packets)} lost (${percent(lost_packets, packets)})`);
  if (!fidelity) return;
  if (wire_bytes > 0) {
    const share = percent(wire_bytes, fidelity.raw_float_bytes);
    addFigure("Beside raw floats", share, "", `${percent(wire_bytes, fidelity.whole_record_bytes)} of whole records`);
  }
  for (const { title, unit, max, mean } of fidelity.errors) {
    addFigure(`Worst ${title.toLowerCase()}`, brief(max), unit, `mean ${brief(mean)}${unit}`);
  }
}

/** @param {Report} report */
function showReport(report) {
  const { traffic, parts, timeline, fidelity } = report;
  showHeadline(report);
  showTypes(parts.by_record_type, traffic.wire_bytes);
  showEntities(parts.by_entity, traffic.wire_bytes);

  byId("fidelity").hidden = !fidelity;
  if (fidelity) {
    showSizes(fidelity, traffic.wire_bytes);
    fidelity.errors.forEach(showHistogram);
  }

  const [playback, ...others] = report.playbacks;
  byId("playback").hidden = !playback;
  const ticks = { first: timeline.first_tick, rate: traffic.tick_rate };
  const movePlayhead = showTimeline(timeline, (tick) => seek?.(tick));
  const seek = playback && showPlayback([playback, ...others], ticks, movePlayhead);
  if (Boolean(playback) !== Boolean(fidelity)) byId("entities").closest("section")?.classList.add("wide");
}

showReport(JSON.parse(byId("data").textContent ?? ""));
