// Runs statements.
import { parseJson } from "../text/json.js";
import { readLines, request, ServerError, unreachable } from "./request.js";

/**
 * @import { Value } from "../text/json.js"
 *
 * @typedef {{ name: string, type: string }} Column
 *
 * @typedef {object} Stats
 * @property {number} elapsed_ms
 * @property {number} rows_scanned
 * @property {number} bytes_read
 * @property {number} segments_read
 * @property {number} segments_total
 * @property {number} rows_changed
 *
 * @typedef {object} Result
 * @property {Column[]} columns
 * @property {Value[][]} rows
 * @property {Stats | null} stats Null if there were more rows than MAX_ROWS.
 *
 * @typedef {Map<string, Value>} Row By column name, without its NULLs.
 */

export const MAX_ROWS = 10_000;

/**
 * @param {string} sql
 * @param {AbortSignal} [signal]
 */
export async function query(sql, signal) {
  return readResult(await request("v1/sql", { method: "POST", body: sql, signal }), signal);
}

/**
 * For a statement that the user has not asked to run: the server refuses to change anything.
 * @param {string} sql
 * @param {AbortSignal} signal
 */
export async function queryReadOnly(sql, signal) {
  return readResult(await request(`v1/sql?${new URLSearchParams({ q: sql })}`, { signal }), signal);
}

/**
 * The whole result, as the server writes it.
 * @param {string} sql
 * @param {string} format
 */
export async function queryAsFile(sql, format) {
  const response = await request(`v1/sql?format=${format}`, { method: "POST", body: sql });
  return response.blob().catch(unreachable);
}

/**
 * @param {Result} result
 * @returns {Row[]}
 */
export function namedRows({ columns, rows }) {
  return rows.map((values) => rowOf(values.map((value, index) => [columns[index].name, value])));
}

/**
 * @param {[string, Value][]} fields
 * @returns {Row}
 */
export function rowOf(fields) {
  return new Map(fields.filter(([, value]) => value !== null));
}

/**
 * The server puts the columns, each row, and the stats or a late error on lines of their own.
 * @param {Response} response
 * @param {AbortSignal} [signal] Once it is aborted, even a reply that has arrived is dropped.
 * @returns {Promise<Result>}
 */
async function readResult(response, signal) {
  /** @type {Result} */
  const result = { columns: [], rows: [], stats: null };
  for await (const lines of readLines(response)) {
    signal?.throwIfAborted();
    for (const line of lines) {
      if (line.startsWith("[")) {
        if (result.rows.length === MAX_ROWS) return result;
        result.rows.push(parseJson(line.endsWith(",") ? line.slice(0, -1) : line));
      } else if (line.startsWith('{"columns"')) {
        result.columns = JSON.parse(`${line}]}`).columns;
      } else if (line.startsWith("]")) {
        result.stats = JSON.parse(`{"rows":[${line}`).stats;
      } else {
        throw new ServerError(JSON.parse(line).error);
      }
    }
  }
  signal?.throwIfAborted();
  return result.stats ? result : unreachable(new Error("the reply ended early"));
}
