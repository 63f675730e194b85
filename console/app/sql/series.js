// Reads a result as the series of a chart.
import { clip, isNumeric } from "../ui/data_table.js";

/**
 * @import { Column, Result } from "../server/query.js"
 * @import { Value } from "../text/json.js"
 *
 * @typedef {object} Plot
 * @property {Column} axis
 * @property {Value[]} positions Along the axis.
 * @property {{ name: string, values: Value[] }[]} series With a value for each position.
 * @property {number} omitted How many more series there are.
 * @property {boolean} hasRepeats Whether rows share a point, so that only the last is there.
 */

/**
 * The first column is the axis. Each number after it is a series, for each combination of the
 * other columns' values.
 * @param {Result} result
 * @param {number} maxSeries
 * @returns {Plot | null} Null if there are no numbers.
 */
export function plotOf({ columns, rows }, maxSeries) {
  const after = [...columns.keys()].slice(1);
  const measures = after.filter((index) => isNumeric(columns[index]));
  const labels = after.filter((index) => !isNumeric(columns[index]));
  if (measures.length === 0) return null;

  const [axis] = columns;
  const positions = [...new Set(rows.map(([position]) => position))];
  /** @type {Map<string, Map<Value, Value>>} */
  const points = new Map();
  for (const row of rows) {
    for (const measure of measures) {
      const parts = labels.map((index) => clip(String(row[index] ?? "NULL"), 60));
      if (measures.length > 1 || labels.length === 0) parts.push(columns[measure].name);
      const name = parts.join(" · ");
      points.set(name, (points.get(name) ?? new Map()).set(row[0], row[measure]));
    }
  }
  const ordered = axis.type === "TIMESTAMP" ? byTime(positions) : positions;
  const series = [...points].slice(0, maxSeries).map(([name, values]) => ({
    name,
    values: ordered.map((position) => values.get(position) ?? null),
  }));
  const pointCount = [...points.values()].reduce((count, values) => count + values.size, 0);
  const hasRepeats = pointCount < rows.length * measures.length;
  return { axis, positions: ordered, series, omitted: points.size - series.length, hasRepeats };
}

/** @param {Value[]} times */
function byTime(times) {
  const known = times.filter((time) => time !== null);
  return known.sort((a, b) => Date.parse(String(a)) - Date.parse(String(b)));
}
