// Builds elements and formats numbers. Text goes in as text nodes only, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function control(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => control(id, HTMLElement);

/**
 * @template {Element} T
 * @param {T} node
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en-US");

/**
 * Three significant digits, and all of a large number's.
 * @param {number} value
 */
export const brief = (value) =>
  Math.abs(value) >= 100 ? whole(value) : value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/**
 * @param {number} part
 * @param {number} total
 */
export const percent = (part, total) => `${(total > 0 ? (100 * part) / total : 0).toFixed(1)}%`;

/**
 * @param {string} first The first tick, in decimal.
 * @param {number} offset
 */
export const tickName = (first, offset) => String(BigInt(first) + BigInt(Math.floor(offset)));

/**
 * Shows a tooltip beside the pointer while it is over `target`.
 * @param {HTMLElement} target
 * @param {(x: number, y: number) => string} textAt Given a place in `target`; empty for no tip.
 */
export function addTip(target, textAt) {
  const tip = byId("tip");
  const show = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    const box = target.getBoundingClientRect();
    tip.textContent = textAt(clientX - box.left, clientY - box.top);
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  };
  target.addEventListener("pointermove", show);
  target.addEventListener("pointerdown", show);
  target.addEventListener("pointerleave", () => (tip.hidden = true));
}
