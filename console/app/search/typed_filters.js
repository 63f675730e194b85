// field:value among the words is a quick way to add a filter.

/**
 * @import { Column } from "../server/query.js"
 * @import { Filter } from "./state.js"
 */

const TERM = /(-?)([\w.@]+):("[^"]*"|[^\s"*]+)(?!\S)|"[^"]*"|\S+/g;

/**
 * A filter must always hold, so a query with operators or parentheses is left as it is.
 * @param {string} query
 * @param {Column[]} columns
 * @returns {{ query: string, filters: Filter[] }}
 */
export function takeTypedFilters(query, columns) {
  if (/[()]|\b(AND|OR|NOT)\b/.test(query.replace(/"[^"]*"/g, ""))) return { query, filters: [] };
  const words = [];
  const filters = [];
  for (const [term, minus, field, value] of query.matchAll(TERM)) {
    if (columns.some(({ name, type }) => name === field && type !== "TEXT")) {
      filters.push({ field, value: value.replaceAll('"', ""), excludes: minus === "-" });
    } else {
      words.push(term);
    }
  }
  return { query: filters.length > 0 ? words.join(" ") : query, filters };
}
