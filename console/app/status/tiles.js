// The figures at the top of the Status view.
import { formatBytes, formatNumber } from "../text/numbers.js";
import { el } from "../ui/dom.js";

/**
 * @typedef {object} TileGroup
 * @property {string} sql Gives one row of numbers.
 * @property {(figures: number[]) => HTMLElement[]} draw
 */

const PHASES = { ram: "Rows in RAM", disk: "Rows on disk", remote: "Rows in remote storage" };
const PHASE_SUMS = Object.keys(PHASES).flatMap((phase) =>
  ["row_count - deleted_count", "bytes"].map(
    (of) => `sum(${of}) FILTER (WHERE phase = '${phase}')`,
  ),
);

/** @type {TileGroup[]} */
export const TILE_GROUPS = [
  {
    sql: `SELECT ${PHASE_SUMS.join(", ")} FROM _segments`,
    draw: (sums) =>
      Object.values(PHASES).map((label, index) =>
        tile(label, formatNumber(sums[2 * index]), formatBytes(sums[2 * index + 1])),
      ),
  },
  {
    sql: "SELECT sum(lag), count(DISTINCT name) FILTER (WHERE state = 'failing') FROM _sources",
    draw: ([lag, failing]) => {
      const alarm = el("span", { class: "bad" }, `${formatNumber(failing)} failing`);
      return [tile("Source lag", formatNumber(lag), failing > 0 ? alarm : "messages to read")];
    },
  },
  {
    sql: "SELECT count(*), count(*) FILTER (WHERE ts > now() - INTERVAL 1 HOUR) FROM _rejects",
    draw: ([all, recent]) => {
      const note = el(
        "span",
        { class: recent > 0 ? "bad" : "" },
        `${formatNumber(recent)} in the last hour`,
      );
      return [tile("Rejected rows", formatNumber(all), note)];
    },
  },
  {
    sql: "SELECT sum(memory_bytes), sum(memory_limit_bytes) FROM _nodes",
    draw: ([used, limit]) => [tile("Memory", formatBytes(used), `of ${formatBytes(limit)}`)],
  },
];

/**
 * @param {string} label
 * @param {string} figure
 * @param {Node | string} note
 */
function tile(label, figure, note) {
  const parts = [el("h2", {}, label), el("strong", {}, figure), el("small", {}, note)];
  return el("section", { class: "tile", "aria-label": label }, ...parts);
}
