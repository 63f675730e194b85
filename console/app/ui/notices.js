import { el } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {unknown} error
 * @param {Child[]} remedies
 */
export function errorNotice(error, ...remedies) {
  const message = error instanceof Error ? error.message : String(error);
  return el("div", { class: "notice bad", role: "alert" }, el("span", {}, message), ...remedies);
}

/**
 * Stands where there is nothing to show.
 * @param {string} text
 * @param {Child[]} remedies
 */
export function emptyNotice(text, ...remedies) {
  return el("div", { class: "empty" }, el("p", {}, text), ...remedies);
}
