// How a field's value looks, and the buttons that filter by it.
import { clip } from "../ui/data_table.js";
import { iconButton } from "../ui/icons.js";

/**
 * @import { Value } from "../text/json.js"
 * @import { Actions } from "./state.js"
 */

const MAX_LABEL_LENGTH = 200;
/** @type {[RegExp, string][]} */
const LEVEL_COLORS = [
  [/^(fatal|crit|emerg|alert|panic)/i, "purple"],
  [/^(err|severe)/i, "red"],
  [/^warn/i, "yellow"],
  [/^info/i, "blue"],
  [/^notice/i, "teal"],
  [/^(debug|trace)/i, "green"],
];

/** @param {Value} value */
export function labelOf(value) {
  if (value === null) return "(none)";
  return value === "" ? "(empty)" : clip(String(value), MAX_LABEL_LENGTH);
}

/**
 * The theme's colour for a log level, if it is one.
 * @param {Value | undefined} value
 */
export function levelColor(value) {
  return LEVEL_COLORS.find(([pattern]) => pattern.test(String(value)))?.[1];
}

/**
 * @param {string} field
 * @param {Value} value
 * @param {boolean} excludes
 * @param {Actions} actions
 */
export function filterButton(field, value, excludes, actions) {
  const title = `${excludes ? "Exclude" : "Only"} ${field}: ${labelOf(value)}`;
  const add = () => actions.addFilter({ field, value, excludes });
  return iconButton(excludes ? "minus" : "plus", title, add);
}
