// Fills the page from the data that it carries.

/** @import { Report } from "./data.js" */
import { byId } from "./dom.js";
import { showHeadline } from "./headline.js";
import { showHistogram } from "./histogram.js";
import { Player } from "./playback.js";
import { showEntities, showJoints, showSizes, showTypes } from "./tables.js";
import { TickChart } from "./timeline.js";

/** @param {Report} report */
function showReport(report) {
  const { traffic, parts, timeline, fidelity } = report;
  showTypes(parts.by_record_type, traffic.wire_bytes);
  showEntities(parts.by_entity, traffic.wire_bytes);
  byId("fidelity").hidden = !fidelity;
  byId("character").hidden = !fidelity?.joints;
  if (fidelity?.joints) showJoints(fidelity.joints);
  if (fidelity) {
    showSizes(fidelity, traffic.wire_bytes);
    fidelity.errors.forEach(showHistogram);
  }

  const [playback, ...others] = report.playbacks;
  byId("playback").hidden = !playback;
  const halves = document.querySelectorAll("section:not(.wide, [hidden])");
  if (halves.length % 2 === 1) halves[0]?.classList.add("wide");
  const chart = new TickChart(timeline, (tick) => {
    player?.pause();
    player?.seek(tick);
  });
  const ticks = { first: timeline.first_tick, rate: traffic.tick_rate };
  /** @type {Player | undefined} */
  const player = playback && new Player([playback, ...others], ticks, (tick) => chart.show(tick));
  showHeadline(report, {
    busiest() {
      chart.choose(timeline.busiest);
      chart.holder.focus();
    },
    reveal: (worst) => (player ? player.reveal(worst) : chart.choose(worst.tick)),
  });

}

showReport(JSON.parse(byId("data").textContent ?? ""));
