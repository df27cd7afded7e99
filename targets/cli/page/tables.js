// The tables of parts and sizes.

/** @import { Fidelity, Joints, Part, Parts } from "./data.js" */
import { brief, byId, html, percent, whole } from "./dom.js";

/**
 * A row with a name, a bar and figures.
 * @param {string} name
 * @param {number | null} length Of the bar, from 0 to 1.
 * @param {string[]} figures
 * @param {Record<string, string>} attributes
 */
function tableRow(name, length, figures, attributes = {}) {
  const bar = length === null ? [] : [html("div", { style: `width: ${100 * length}%` })];
  const cells = figures.map((figure) => html("td", {}, figure));
  const label = html("th", { scope: "row" }, html("bdi", {}, name));
  return html("tr", attributes, label, html("td", { class: "meter" }, ...bar), ...cells);
}

/**
 * @param {string} id
 * @param {[string, ...string[]]} headings
 * @param {HTMLElement[]} rows
 * @param {string[]} [totals]
 */
function fillTable(id, [first, ...others], rows, totals) {
  const heads = [first, ...others].map((heading) => html("th", { scope: "col" }, heading));
  heads.splice(1, 0, html("td", { class: "meter" }));
  byId(id).append(html("thead", {}, html("tr", {}, ...heads)), html("tbody", {}, ...rows));
  if (totals) byId(id).append(html("tfoot", {}, tableRow("Total", null, totals)));
}

/** @param {Part[]} parts */
const largest = (parts) => parts.reduce((most, { bytes }) => Math.max(most, bytes), 1);

/**
 * @param {Parts["by_record_type"]} types
 * @param {number} total
 */
export function showTypes(types, total) {
  const longest = largest(types.flatMap((type) => type.fields));
  const figures = (/** @type {number} */ bytes) => [whole(bytes), percent(bytes, total)];
  const rows = types.flatMap(({ name, bytes, overhead, fields }, index) => {
    const style = `--colour: var(${overhead ? "--overhead" : `--part-${index % 6}`})`;
    byId("split").append(html("div", { style: `${style}; flex: ${bytes}`, title: name }));
    return [
      tableRow(name, null, figures(bytes), { class: "group" }),
      ...fields.map((field) => tableRow(field.name, field.bytes / longest, figures(field.bytes), { class: "field", style })),
    ];
  });
  fillTable("types", ["Part", "Bytes", "Share"], rows, figures(total));
}

/**
 * @param {Parts["by_entity"]} entities
 * @param {number} total
 */
export function showEntities(entities, total) {
  const longest = largest(entities.filter(({ entity }) => entity !== null));
  const rows = entities.map(({ name, entity, bytes, updates }) => {
    const figures = [updates ? whole(updates) : "", whole(bytes), percent(bytes, total)];
    return entity === null ? tableRow(name, null, figures, { class: "rest" }) : tableRow(name, bytes / longest, figures);
  });
  fillTable("entities", ["Entity", "Updates", "Bytes", "Share"], rows, ["", whole(total), percent(total, total)]);
}

/** @param {Joints} joints */
export function showJoints({ by_slot, max_tip_error, left_out }) {
  const ranked = by_slot.toSorted((a, b) => b.max_tip_error - a.max_tip_error);
  const rows = ranked.map(({ name, bits, max_tip_error: error }) =>
    tableRow(name, error / (max_tip_error || 1), [String(bits), brief(error)]),
  );
  fillTable("joints", ["Joint", "Bits", "Error"], rows);
  const names = left_out.flatMap((name, index) => [index > 0 ? ", " : "", html("bdi", {}, name)]);
  byId("left-out").append(html("b", {}, `Left out (${whole(left_out.length)}): `), ...names);
  byId("left-out").hidden = left_out.length === 0;
}

/**
 * @param {Fidelity} fidelity
 * @param {number} wire
 */
export function showSizes({ raw_float_bytes, whole_record_bytes }, wire) {
  const sizes = [
    { name: "Raw floats, every tick", bytes: raw_float_bytes },
    { name: "Whole records, every tick", bytes: whole_record_bytes },
    { name: "On the wire", bytes: wire },
  ];
  const rows = sizes.map(({ name, bytes }, index) => {
    const style = index < 2 ? "--colour: var(--overhead)" : "";
    return tableRow(name, bytes / largest(sizes), [whole(bytes), wire ? `${brief(bytes / wire)}×` : ""], { style });
  });
  fillTable("sizes", ["Encoding", "Bytes", "Ratio"], rows);
}
