// Every name and value in the console's statements passes through here.
import { valueToJson } from "./json.js";
import { isKeyword } from "./sql_tokens.js";

/** @import { Value } from "./json.js" */

/**
 * Exact, whatever it holds.
 * @param {string} name
 */
export function quoteName(name) {
  return `"${name.replaceAll('"', '""')}"`;
}

/**
 * As someone would type it.
 * @param {string} name
 */
export function quoteNameIfNeeded(name) {
  const isPlain = /^[a-z_@]\w*(\.\w+)*$/i.test(name) && !isKeyword(name);
  return isPlain ? name : quoteName(name);
}

/**
 * A time is a string, which takes the type of the column that it is compared with.
 * @param {Value} value
 */
export function literal(value) {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  return valueToJson(value).toUpperCase();
}
