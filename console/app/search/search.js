// A state held against its table and the server's clock, and the SQL that answers it.
import { describeTable } from "../server/catalog.js";
import { query } from "../server/query.js";
import { literal, quoteName } from "../text/sql_quoting.js";
import { MINUTE, toIso } from "../text/time.js";
import { ALL_TIME, spanOf } from "./time_range.js";

/**
 * @import { Table } from "../server/catalog.js"
 * @import { Value } from "../text/json.js"
 * @import { Filter, SearchState } from "./state.js"
 * @import { Span } from "./time_range.js"
 */

const USUAL_RANGE = "1h";
const USUAL_OWN_COLUMNS = 8;

export class Search {
  /**
   * @param {SearchState} state
   * @param {Table} table
   * @param {Span | null} span Null if the table holds no times.
   */
  constructor(state, table, span) {
    this.state = state;
    this.table = table;
    this.span = span;
  }

  /**
   * Fills in the range if there is none: the usual one, unless all rows lie outside it.
   * @param {SearchState} state
   * @param {AbortSignal} signal
   */
  static async resolve(state, signal) {
    const table = await describeTable(state.table, signal);
    if (table.time === undefined) return new Search(state, table, null);

    const needsExtent = state.range === "" || state.range === ALL_TIME;
    const time = quoteName(table.time);
    const extent = `, min(${time}), max(${time}) FROM ${quoteName(table.name)}`;
    const { rows } = await query(`SELECT now()${needsExtent ? extent : ""}`, signal);
    const [now, first, last] = rows[0].map((value) => Date.parse(String(value)));

    const usual = spanOf(USUAL_RANGE, now);
    const range = state.range || (last < usual.from || last > usual.to ? ALL_TIME : USUAL_RANGE);
    const whole = Number.isNaN(first)
      ? null
      : { from: Math.min(first, last - MINUTE), to: last + 1 };
    return new Search({ ...state, range }, table, range === ALL_TIME ? whole : spanOf(range, now));
  }

  /** The columns of the list of rows. */
  get columns() {
    const { time, level, origin, message, columns } = this.table;
    const names = columns.map(({ name }) => name);
    const chosen = this.state.columns.filter((name) => names.includes(name));
    if (chosen.length > 0) return chosen;
    const usual = message ? [level, origin, message] : names.slice(0, USUAL_OWN_COLUMNS);
    return [...new Set([time, ...usual])].filter((name) => name !== undefined);
  }

  /** The field that colours the histogram, or an empty string. */
  get split() {
    return this.state.split ?? this.table.level ?? "";
  }

  /** All but the time range. */
  get conditions() {
    const { filters, isSql } = this.state;
    const text = this.state.query.trim();
    // The line break ends a comment.
    const clause = text.includes("--") ? `(${text}\n)` : `(${text})`;
    const typed = isSql ? clause : `match(${literal(text)})`;
    return [...(text ? [typed] : []), ...filters.map(conditionOf)];
  }

  /** FROM and WHERE. */
  get source() {
    const conditions = [...this.#timeConditions(), ...this.conditions];
    const where = conditions.length > 0 ? `\nWHERE ${conditions.join("\n  AND ")}` : "";
    return `FROM ${quoteName(this.table.name)}${where}`;
  }

  /**
   * @param {number} limit
   * @param {string[]} columns Empty for all.
   */
  rowsSql(limit, columns = []) {
    const { time } = this.table;
    const direction = this.state.oldestFirst ? "" : " DESC";
    const order = time === undefined ? "" : `\nORDER BY ${quoteName(time)}${direction}`;
    const list = columns.map(quoteName).join(", ") || "*";
    return `SELECT ${list}\n${this.source}${order}\nLIMIT ${limit}`;
  }

  /**
   * @param {string} field
   * @param {number} limit
   * @param {AbortSignal} signal
   * @returns {Promise<{ value: Value, count: number }[]>}
   */
  async topValues(field, limit, signal) {
    const grouping = `GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${limit}`;
    const sql = `SELECT ${quoteName(field)}, count(*) ${this.source} ${grouping}`;
    const { rows } = await query(sql, signal);
    return rows.map(([value, count]) => ({ value, count: Number(count) }));
  }

  #timeConditions() {
    if (!this.span || this.table.time === undefined || this.state.range === ALL_TIME) return [];
    const time = quoteName(this.table.time);
    const [from, to] = [this.span.from, this.span.to].map((bound) => literal(toIso(bound)));
    return [`${time} >= ${from} AND ${time} < ${to}`];
  }
}

/**
 * Excluding a value keeps the rows that have none.
 * @param {Filter} filter
 */
export function conditionOf({ field, value, excludes, isWords }) {
  const name = quoteName(field);
  if (isWords) {
    const match = `match(${name}, ${literal(value)})`;
    return excludes ? `(NOT ${match} OR ${name} IS NULL)` : match;
  }
  if (value === null) return `${name} IS ${excludes ? "NOT NULL" : "NULL"}`;
  if (!excludes) return `${name} = ${literal(value)}`;
  return `(${name} <> ${literal(value)} OR ${name} IS NULL)`;
}
