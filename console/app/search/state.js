// A search, and its spelling in the URL.
import { linkTo } from "../state/route.js";
import { parseJson, valueToJson } from "../text/json.js";

/**
 * @import { Value } from "../text/json.js"
 *
 * @typedef {object} Filter
 * @property {string} field
 * @property {Value} value
 * @property {boolean} excludes
 * @property {boolean} [isWords] Whether the value is words to find in the field, not all of it.
 *
 * @typedef {object} SearchState
 * @property {string} table Empty until one is chosen.
 * @property {string} query
 * @property {boolean} isSql Whether the query is a WHERE clause, not words.
 * @property {string} range See time_range.js. Empty until one is chosen.
 * @property {Filter[]} filters
 * @property {string[]} columns Empty for the usual ones.
 * @property {string | null} split The histogram's field: null for the usual one, empty for none.
 * @property {boolean} oldestFirst
 * @property {boolean} live
 * @property {boolean} wraps
 *
 * @typedef {object} Actions What the parts of the view may do to the search.
 * @property {(changes: Partial<SearchState>) => void} update
 * @property {(filter: Filter) => void} addFilter
 * @property {(name: string) => void} toggleColumn
 */

/** field=JSON, or field~JSON for words. A field that holds anything unusual is a JSON string too. */
const FILTER_PATTERN = /^([\w.@]+|"(?:[^"\\]|\\.)*")(!?)([=~])(.+)$/s;

/**
 * @param {URLSearchParams} params
 * @returns {SearchState}
 */
export function parseState(params) {
  return {
    table: params.get("table") ?? "",
    query: params.get("where") ?? params.get("q") ?? "",
    isSql: params.has("where"),
    range: params.get("range") ?? "",
    filters: params.getAll("filter").map(parseFilter),
    columns: params.getAll("column"),
    split: params.get("split"),
    oldestFirst: params.get("order") === "oldest" && !params.has("live"),
    live: params.has("live"),
    wraps: params.has("wrap"),
  };
}

/** @param {SearchState} state */
export function linkToState(state) {
  const params = new URLSearchParams({ table: state.table });
  if (state.isSql || state.query) params.set(state.isSql ? "where" : "q", state.query);
  if (state.range) params.set("range", state.range);
  for (const filter of state.filters) params.append("filter", formatFilter(filter));
  for (const column of state.columns) params.append("column", column);
  if (state.split !== null) params.set("split", state.split);
  if (state.oldestFirst) params.set("order", "oldest");
  if (state.live) params.set("live", "1");
  if (state.wraps) params.set("wrap", "1");
  return linkTo("search", params);
}

/** @param {Filter} filter */
function formatFilter({ field, value, excludes, isWords }) {
  const name = /^[\w.@]+$/.test(field) ? field : JSON.stringify(field);
  return `${name}${excludes ? "!" : ""}${isWords ? "~" : "="}${valueToJson(value)}`;
}

/**
 * @param {string} text
 * @returns {Filter}
 */
function parseFilter(text) {
  const [, name, not, operator, json] = FILTER_PATTERN.exec(text) ?? [];
  try {
    const field = name.startsWith('"') ? JSON.parse(name) : name;
    const value = parseJson(json);
    const isWords = operator === "~";
    const isValid = isWords ? typeof value === "string" : value !== Object(value);
    if (isValid) return { field, value, excludes: not === "!", isWords };
  } catch {
    // Reported below.
  }
  throw new Error(`the link's filter ${text} is not of the form field="text" or field!=7`);
}
