// Follows a table's new rows.
import { parseJson } from "../text/json.js";
import { rowOf } from "./query.js";
import { readLines, request, ServerError, unreachable } from "./request.js";

/** @import { Row } from "./query.js" */

/**
 * Resolves once the server is listening: every later row is either given or counted as missed.
 * @param {string} table
 * @param {string} where Empty for all rows.
 * @param {AbortSignal} signal
 */
export async function openTail(table, where, signal) {
  const options = new URLSearchParams(where ? { table, where } : { table });
  return batchesOf(await request(`v1/tail?${options}`, { signal }));
}

/**
 * Ends only by throwing. A row's values are never objects, which tells it from a notice.
 * @param {Response} response
 * @returns {AsyncGenerator<{ rows: Row[], missed: number }>}
 */
async function* batchesOf(response) {
  for await (const lines of readLines(response)) {
    const rows = [];
    let missed = 0;
    for (const line of lines) {
      if (line.startsWith('{"error":{')) throw new ServerError(JSON.parse(line).error);
      if (line.startsWith('{"missed":{')) missed += JSON.parse(line).missed.rows;
      else rows.push(rowOf(Object.entries(parseJson(line))));
    }
    yield { rows, missed };
  }
  unreachable(new Error("the server ended the tail"));
}
