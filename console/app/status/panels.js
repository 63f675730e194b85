// What the Status view asks of the system tables, and how it words the answers.
import { linkTo } from "../state/route.js";
import { formatBytes, formatElapsed, formatNumber } from "../text/numbers.js";
import { clip } from "../ui/data_table.js";
import { el } from "../ui/dom.js";

/**
 * @import { CellFormat } from "../ui/data_table.js"
 *
 * @typedef {object} Panel
 * @property {string} title
 * @property {string} sql
 * @property {number} limit
 * @property {string} whenEmpty
 */

/** @type {Panel[]} */
export const PANELS = [
  {
    title: "Tables",
    sql: `SELECT table_name AS "Table", sum(row_count - deleted_count) AS "Rows",
  sum(row_count - deleted_count) FILTER (WHERE phase = 'ram') AS "In RAM",
  sum(row_count - deleted_count) FILTER (WHERE phase = 'disk') AS "On disk",
  sum(row_count - deleted_count) FILTER (WHERE phase = 'remote') AS "Remote",
  count(*) AS "Segments", sum(bytes) AS "Size"
FROM _segments GROUP BY 1 ORDER BY 2 DESC, 1`,
    limit: 20,
    whenEmpty: "No table holds a row yet.",
  },
  {
    title: "Sources",
    sql: `SELECT name AS "Source", table_name AS "Table", topic AS "Topic", state AS "State",
  count(partition) AS "Partitions", sum(lag) AS "Lag", max(lag) AS "Worst partition",
  max(error) AS "Error"
FROM _sources GROUP BY 1, 2, 3, 4 ORDER BY 1, 4`,
    limit: 50,
    whenEmpty: "No Kafka source is defined.",
  },
  {
    title: "Rejects",
    sql: `SELECT date_trunc('second', ts) AS "Time", table_name AS "Table", origin AS "Origin",
  reason AS "Reason", substr(raw, 1, 300) AS "Text"
FROM _rejects ORDER BY ts DESC`,
    limit: 8,
    whenEmpty: "No row has been turned down.",
  },
  {
    title: "Jobs",
    sql: `SELECT date_trunc('second', started) AS "Started", table_name AS "Table", kind AS "Kind",
  state AS "State", seconds * 1000 AS "Took", error AS "Error"
FROM _jobs ORDER BY state = 'running' DESC, state = 'failed' DESC, started DESC`,
    limit: 8,
    whenEmpty: "No job has run yet.",
  },
  {
    title: "Slow statements",
    sql: `SELECT id AS "Id", elapsed_ms AS "Running for", rows_scanned AS "Rows scanned",
  memory_bytes AS "Memory", sql AS "Statement"
FROM _queries WHERE elapsed_ms > 1000 ORDER BY elapsed_ms DESC`,
    limit: 10,
    whenEmpty: "None has been running for over a second.",
  },
  {
    title: "Nodes",
    sql: `SELECT name AS "Node", date_trunc('second', started) AS "Started", cores AS "Cores",
  memory_bytes AS "Memory", memory_limit_bytes AS "Limit"
FROM _nodes ORDER BY name`,
    limit: 100,
    whenEmpty: "No node is in sight.",
  },
];

const COUNTS = [
  "Rows",
  "In RAM",
  "On disk",
  "Remote",
  "Segments",
  "Lag",
  "Worst partition",
  "Rows scanned",
];
const STATE_COLORS = new Map(
  Object.entries({
    running: "green",
    failing: "red",
    failed: "red",
    throttled: "yellow",
    connecting: "yellow",
  }),
);

/**
 * By the column's heading.
 * @type {Record<string, CellFormat>}
 */
export const FORMATS = {
  ...Object.fromEntries(COUNTS.map((heading) => [heading, formatNumber])),
  Size: formatBytes,
  Memory: formatBytes,
  Limit: formatBytes,
  Took: formatElapsed,
  "Running for": formatElapsed,
  Table: (table) => el("a", { href: linkTo("search", { table }) }, table),
  State: (state) => el("span", { class: `tag ${STATE_COLORS.get(state) ?? "grey"}` }, state),
  Error: (text) => el("span", { class: "bad" }, text),
  Text: (text) => el("code", {}, text),
  Statement: (sql) => el("code", {}, clip(sql, 300)),
};
