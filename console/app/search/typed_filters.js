// field:value among the words is a quick way to add a filter.

/**
 * @import { Column } from "../server/query.js"
 * @import { Filter } from "./state.js"
 */

const TERM = /(-?)([\w.@]+):("[^"]*"\*?|[^\s"]+)(?!\S)|"[^"]*"|\S+/g;
const QUOTED = /"[^"]*"/g;

/**
 * A filter must always hold, so a query with operators or parentheses is left as it is.
 * @param {string} query
 * @param {Column[]} columns
 * @returns {{ query: string, filters: Filter[] }}
 */
export function takeTypedFilters(query, columns) {
  if (/[()]|\b(AND|OR|NOT)\b/.test(query.replace(QUOTED, ""))) return { query, filters: [] };
  const words = [];
  const filters = [];
  for (const [term, minus, field, value] of query.matchAll(TERM)) {
    const type = columns.find(({ name }) => name === field)?.type;
    const excludes = minus === "-";
    if (type === "TEXT") {
      // Quotes and a star stay, since match() reads them as a phrase and a prefix.
      filters.push({ field, value, excludes, isWords: true });
    } else if (type && !value.replace(QUOTED, "").includes("*")) {
      filters.push({ field, value: value.replaceAll('"', ""), excludes });
    } else {
      words.push(term);
    }
  }
  return { query: filters.length > 0 ? words.join(" ") : query, filters };
}
