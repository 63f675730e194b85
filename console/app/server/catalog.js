// What tables there are, and what their columns are for.
import { quoteName } from "../text/sql_quoting.js";
import { meaningfulTokens, unquote } from "../text/sql_tokens.js";
import { query } from "./query.js";

/**
 * @import { Column } from "./query.js"
 *
 * @typedef {object} Table
 * @property {string} name
 * @property {Column[]} columns
 * @property {string} [time]
 * @property {string} [message]
 * @property {string} [level]
 * @property {string} [origin] The service or host that a row is from.
 */

const TIME_NAMES = ["@timestamp", "timestamp", "ts", "time", "created_at", "_time"];
const MESSAGE_NAMES = ["message", "msg", "_msg", "log", "body", "reason"];
const LEVEL_NAMES = ["level", "severity", "log.level", "levelname", "loglevel", "lvl"];
const ORIGIN_NAMES = [
  "service",
  "service.name",
  "resource.service.name",
  "app",
  "host",
  "host.name",
];

/** @param {AbortSignal} [signal] */
export async function listTables(signal) {
  const { rows } = await query("SHOW TABLES", signal);
  return rows.map(([name]) => String(name));
}

/**
 * @param {string} table
 * @param {AbortSignal} [signal]
 * @returns {Promise<Column[]>}
 */
export async function listColumns(table, signal) {
  const { rows } = await query(`DESCRIBE ${quoteName(table)}`, signal);
  return rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
}

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Promise<Table>}
 */
export async function describeTable(name, signal) {
  const columns = await listColumns(name, signal);
  /** @param {string[]} types */
  const namesOf = (...types) =>
    columns.filter(({ type }) => types.includes(type)).map((column) => column.name);
  const times = namesOf("TIMESTAMP");
  const strings = namesOf("VARCHAR", "TEXT");
  const partitioning = times.length > 1 ? await partitionColumn(name, signal) : undefined;
  return {
    name,
    columns,
    time: times.find((time) => time === partitioning) ?? firstOf(TIME_NAMES, times) ?? times[0],
    message: firstOf(MESSAGE_NAMES, strings) ?? namesOf("TEXT")[0],
    level: firstOf(LEVEL_NAMES, strings),
    origin: firstOf(ORIGIN_NAMES, strings),
  };
}

/**
 * @param {string[]} wanted In lower case, the best first.
 * @param {string[]} names
 */
function firstOf(wanted, names) {
  return wanted.flatMap((each) => names.filter((name) => name.toLowerCase() === each)).at(0);
}

/**
 * The column in PARTITION BY DAY(column).
 * @param {string} table
 * @param {AbortSignal} signal
 */
async function partitionColumn(table, signal) {
  const { rows } = await query(`SHOW CREATE TABLE ${quoteName(table)}`, signal);
  const tokens = meaningfulTokens(String(rows[0][0]));
  const clause = tokens.findIndex(({ text }) => text === "PARTITION");
  const column = clause < 0 ? undefined : tokens.at(clause + 4);
  return column?.kind === "name" ? unquote(column.text) : column?.text;
}
