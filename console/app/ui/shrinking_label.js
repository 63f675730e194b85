import { el } from "./dom.js";

const KEPT_LETTERS = 8;

/**
 * Loses its middle when it has no room, since hosts, paths and dotted names differ at the end.
 * @param {string} text
 */
export function shrinkingLabel(text) {
  const letters = [...text];
  const cut = letters.length > 2 * KEPT_LETTERS ? -KEPT_LETTERS : letters.length;
  const parts = [letters.slice(0, cut), letters.slice(cut)];
  return el("span", { class: "shrinks" }, ...parts.map((part) => el("span", {}, part.join(""))));
}
