// What a statement gave: its rows, its plan, and a line on what it cost.
import { query } from "../server/query.js";
import { formatBytes, formatCount, formatElapsed, formatNumber } from "../text/numbers.js";
import { dataTable } from "../ui/data_table.js";
import { button, el, fill } from "../ui/dom.js";
import { emptyNotice, errorNotice } from "../ui/notices.js";

/** @import { Result } from "../server/query.js" */

const FIRST_ROWS = 200;

/** @param {Result} result */
export function describeResult({ columns, rows, stats }) {
  if (!stats) return `The first ${formatCount(rows.length, "row")}; Export has them all`;
  const elapsed = formatElapsed(stats.elapsed_ms);
  if (columns.length === 0) return `Done in ${elapsed}`;
  const found = `${formatCount(rows.length, "row")} in ${elapsed}`;
  if (stats.segments_total === 0) return found;
  const segments = `${formatNumber(stats.segments_read)} of ${formatCount(stats.segments_total, "segment")}`;
  const scanned = `${formatCount(stats.rows_scanned, "row")} scanned`;
  const read = stats.bytes_read > 0 ? [`${formatBytes(stats.bytes_read)} read`] : [];
  return [found, scanned, ...read, segments].join(" · ");
}

/** @param {Result} result */
export function resultTable({ columns, rows, stats }) {
  if (columns.length === 0) {
    const changed = stats?.rows_changed;
    return emptyNotice(changed ? `Done: ${formatCount(changed, "row")} changed.` : "Done.");
  }
  const element = el("div");
  /** @param {number} count */
  const draw = (count) => {
    const more = button("Show more", () => draw(count * 2));
    const table = dataTable({ columns, rows: rows.slice(0, count) });
    fill(element, table, rows.length > count && el("div", { class: "more" }, more));
  };
  draw(FIRST_ROWS);
  return element;
}

/**
 * Loads itself.
 * @param {string} sql A query.
 * @param {AbortSignal} signal
 */
export function resultPlan(sql, signal) {
  const element = el("div", { class: "plan" });
  /** @param {string} command */
  const load = async (command) => {
    element.ariaBusy = "true";
    try {
      const { rows } = await query(`${command} ${sql}`, signal);
      const analyze = button("Run it, and add rows and times", () => load("EXPLAIN ANALYZE"));
      fill(element, el("pre", {}, rows.join("\n")), analyze);
    } catch (error) {
      if (!signal.aborted) fill(element, errorNotice(error));
    }
    element.ariaBusy = "false";
  };
  load("EXPLAIN");
  return element;
}
