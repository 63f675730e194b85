// Finds the statements in the editor's text.
import { meaningfulTokens } from "../text/sql_tokens.js";

/** @typedef {{ sql: string, start: number }} Statement */

const QUERY_OPENINGS = ["SELECT", "WITH", "VALUES", "FROM", "("];
const READING_OPENINGS = [...QUERY_OPENINGS, "SHOW", "DESCRIBE", "EXPLAIN"];

/**
 * The statement that holds the cursor, or else the one before it.
 * @param {string} script
 * @param {number} cursor
 * @returns {Statement | undefined}
 */
export function statementAt(script, cursor) {
  /** @type {{ start: number, end: number }[]} */
  const spans = [];
  let isOpen = false;
  for (const { text, start } of meaningfulTokens(script)) {
    if (text !== ";" && !isOpen) spans.push({ start, end: start });
    isOpen = text !== ";";
    if (isOpen) spans[spans.length - 1].end = start + text.length;
  }
  const span = spans.findLast(({ start }) => start <= cursor) ?? spans.at(0);
  return span && { sql: script.slice(span.start, span.end), start: span.start };
}

/**
 * Whether it has a plan.
 * @param {string} sql
 */
export function isQuery(sql) {
  return QUERY_OPENINGS.includes(openingOf(sql));
}

/**
 * Only these go into links and the history: others may hold a password, and must not run twice.
 * @param {string} sql
 */
export function onlyReads(sql) {
  return READING_OPENINGS.includes(openingOf(sql));
}

/**
 * Where an error's position is in the text.
 * @param {string} sql
 * @param {number} bytes
 */
export function indexOfByte(sql, bytes) {
  return new TextDecoder().decode(new TextEncoder().encode(sql).subarray(0, bytes)).length;
}

/** @param {string} sql */
function openingOf(sql) {
  return meaningfulTokens(sql).at(0)?.text.toUpperCase() ?? "";
}
