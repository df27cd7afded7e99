// The title, the warnings and the figures at the top.

/** @import { Joints, Report, Spread, Worst } from "./data.js" */
import { brief, byId, html, percent, tickName, whole } from "./dom.js";

/** @typedef {{label: string, value: string, unit: string, detail: (Node | string)[]}} Figure */

/**
 * A card with one figure, or two side by side.
 * @param {...Figure} figures
 */
function addCard(...figures) {
  const lists = figures.map(({ label, value, unit, detail }) => {
    const figure = unit === "°" ? [html("b", {}, value + unit)] : [html("b", {}, value), unit];
    return html("dl", {}, html("dt", {}, label), html("dd", {}, ...figure), html("dd", {}, ...detail));
  });
  byId(figures.length > 1 ? "pairs" : "figures").append(html("div", { class: "card" }, ...lists));
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function lead(text, action) {
  const button = html("button", { type: "button", class: "lead" }, text);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {Spread} spread
 * @param {string} firstTick
 * @param {(worst: Worst) => void} reveal
 */
function addErrors({ title, unit, max, mean, counts, worst }, firstTick, reveal) {
  const place = `tick ${tickName(firstTick, worst.tick)}, entity ${worst.entity}`;
  const layout = counts.length > 0
    ? { value: brief(max), unit, detail: [`at worst; mean ${brief(mean)}${unit}`] }
    : { value: "–", unit: "", detail: ["nothing was ever up to date"] };
  addCard(
    { label: `${title} of the layout`, ...layout },
    { label: `${title} with the link`, value: brief(worst.error), unit, detail: ["at ", lead(place, () => reveal(worst))] },
  );
}

/** @param {Joints} joints */
function addTipErrors({ max_tip_error: sent, max_tip_error_with_left_out: all, by_slot, left_out }) {
  const unit = " units";
  const ofSent = { label: "Tip error", value: brief(sent), unit, detail: [`of the ${whole(by_slot.length)} joints that are sent`] };
  const ofAll = { label: "Tip error of the whole rig", value: brief(all), unit, detail: [`with ${whole(left_out.length)} left out`] };
  addCard(ofSent, ...(left_out.length > 0 ? [ofAll] : []));
}

/**
 * @param {Report} report
 * @param {{busiest: () => void, reveal: (worst: Worst) => void}} leads Where the figures' links go.
 */
export function showHeadline({ title, version, settings, warnings, traffic, timeline, fidelity }, leads) {
  document.title = `${title} · posewire`;
  byId("title").textContent = title;
  byId("settings").append(...settings.map(([label, value]) => html("li", {}, html("span", {}, label), value)));
  byId("warnings").append(...warnings.map((warning) => html("li", {}, warning)));
  byId("warnings").hidden = warnings.length === 0;
  byId("footer").textContent =
    `Made by posewire ${version}. Sizes are of its packets alone, lost ones included, without UDP and IP headers.`;

  const { ticks, tick_rate, entities, packets, lost_packets, wire_bytes } = traffic;
  const crowd = `${whole(entities)} ${entities === 1 ? "entity" : "entities"} for ${brief(ticks / tick_rate)} s`;
  const busiest = lead(`tick ${tickName(timeline.first_tick, timeline.busiest)}`, leads.busiest);
  const peak = [`at most ${whole(traffic.peak_tick_bytes)}, in `, busiest];
  const lost = `${whole(lost_packets)} lost (${percent(lost_packets, packets)})`;
  addCard({ label: "Bandwidth", value: brief(traffic.kbit_per_s), unit: " kbit/s", detail: [crowd] });
  addCard({ label: "On the wire", value: whole(wire_bytes), unit: " bytes", detail: peak });
  addCard({ label: "Packets", value: whole(packets), unit: "", detail: [lost] });
  if (!fidelity) return;
  if (wire_bytes > 0) {
    const detail = [`${percent(wire_bytes, fidelity.whole_record_bytes)} of whole records`];
    addCard({ label: "Beside raw floats", value: percent(wire_bytes, fidelity.raw_float_bytes), unit: "", detail });
  }
  for (const spread of fidelity.errors) addErrors(spread, timeline.first_tick, leads.reveal);
  if (fidelity.joints) addTipErrors(fidelity.joints);
}
