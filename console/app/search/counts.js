// Counts a search's rows over time, for the histogram.
import { query } from "../server/query.js";
import { literal, quoteName } from "../text/sql_quoting.js";
import { formatDuration, formatOffset, offsetAt } from "../text/time.js";
import { stepFor, stepStarts } from "../text/time_steps.js";
import { conditionOf } from "./search.js";

/**
 * @import { Value } from "../text/json.js"
 * @import { Search } from "./search.js"
 *
 * @typedef {object} Series
 * @property {Value | undefined} value Of the split field; undefined for all the other rows.
 * @property {number[]} counts For each bar.
 *
 * @typedef {object} Counts
 * @property {number} total
 * @property {number} elapsed Milliseconds that the server took to count.
 * @property {number} step The length of a bar.
 * @property {number[]} starts Of the bars; none if the table holds no times.
 * @property {Series[]} series
 */

const MAX_SPLIT_VALUES = 6;

/**
 * @param {Search} search
 * @param {number} maxBars
 * @param {AbortSignal} signal
 * @returns {Promise<Counts>}
 */
export async function countRows(search, maxBars, signal) {
  const { span, split, table } = search;
  if (!span || table.time === undefined) {
    const { rows, stats } = await query(`SELECT count(*) ${search.source}`, signal);
    return {
      total: Number(rows[0][0]),
      elapsed: stats?.elapsed_ms ?? 0,
      step: 0,
      starts: [],
      series: [],
    };
  }
  const top = split ? await search.topValues(split, MAX_SPLIT_VALUES, signal) : [];
  const step = stepFor(span.to - span.from, maxBars);
  const offset = offsetAt(span.to);
  const items = [
    bucketSql(table.time, step, offset),
    "count(*)",
    ...top.map(({ value }) => {
      return `count(*) FILTER (WHERE ${conditionOf({ field: split, value, excludes: false })})`;
    }),
  ];
  const { rows, stats } = await query(
    `SELECT ${items.join(", ")} ${search.source} GROUP BY 1`,
    signal,
  );

  const starts = stepStarts(span.from, span.to, step, offset);
  const byStart = new Map(rows.map(([start, ...row]) => [Date.parse(`${start}`), row.map(Number)]));
  const bars = starts.map((start) => byStart.get(start) ?? [0]);
  const named = top.map(({ value }, index) => ({
    value,
    counts: bars.map((bar) => bar[index + 1] ?? 0),
  }));
  const others = { value: undefined, counts: bars.map(([all, ...parts]) => all - sum(parts)) };
  return {
    total: sum(rows.map(([, count]) => Number(count))),
    elapsed: stats?.elapsed_ms ?? 0,
    step,
    starts,
    series: [...named, others].filter(({ counts }) => sum(counts) > 0),
  };
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/**
 * @param {string} column
 * @param {number} step
 * @param {number} offset Of the clock on which bars start at round times.
 */
function bucketSql(column, step, offset) {
  const zone = offset % step === 0 ? "" : `, ${literal(formatOffset(offset))}`;
  return `time_bucket(INTERVAL ${literal(formatDuration(step))}, ${quoteName(column)}${zone})`;
}
