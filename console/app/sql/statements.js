// Finds the statements in the editor's text.
import { meaningfulTokens } from "../text/sql_tokens.js";

/** @typedef {{ sql: string, start: number }} Statement */

const QUERY_OPENINGS = ["SELECT", "WITH", "VALUES", "FROM", "("];
const READING_OPENINGS = [...QUERY_OPENINGS, "SHOW", "DESCRIBE", "EXPLAIN"];

/**
 * Each without its semicolon and the comments around it.
 * @param {string} script
 * @returns {Statement[]}
 */
export function statementsOf(script) {
  /** @type {{ start: number, end: number }[]} */
  const spans = [];
  let isOpen = false;
  for (const { text, start } of meaningfulTokens(script)) {
    if (text !== ";" && !isOpen) spans.push({ start, end: start });
    isOpen = text !== ";";
    if (isOpen) spans[spans.length - 1].end = start + text.length;
  }
  return spans.map(({ start, end }) => ({ sql: script.slice(start, end), start }));
}

/**
 * The statement that holds the cursor, or else the one before it.
 * @param {string} script
 * @param {number} cursor
 * @returns {Statement | undefined}
 */
export function statementAt(script, cursor) {
  const statements = statementsOf(script);
  return statements.findLast(({ start }) => start <= cursor) ?? statements.at(0);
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
  // A selection may span statements, and the opening speaks only for the first.
  const hasMore = meaningfulTokens(sql)
    .slice(0, -1)
    .some(({ text }) => text === ";");
  return !hasMore && READING_OPENINGS.includes(openingOf(sql));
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
