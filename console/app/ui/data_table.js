import { formatTimestamp, zoneName } from "../text/time.js";
import { el } from "./dom.js";

/**
 * @import { Column, Result } from "../server/query.js"
 * @import { Value } from "../text/json.js"
 * @import { Child } from "./dom.js"
 *
 * @typedef {(value: any) => Child} CellFormat Never given a NULL.
 */

/** A row may hold 16 MiB, which no page should lay out. */
const MAX_CELL_LENGTH = 10_000;

/** @param {Column} column */
export function isNumeric({ type }) {
  return type === "BIGINT" || type === "DOUBLE";
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length = MAX_CELL_LENGTH) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/**
 * A result as it is, but for the columns that have a format.
 * @param {Pick<Result, "columns" | "rows">} result
 * @param {{ formats?: Record<string, CellFormat>, nullText?: string }} options
 */
export function dataTable({ columns, rows }, { formats, nullText = "NULL" } = {}) {
  const classes = columns.map((column) => column.type.toLowerCase());
  const headings = columns.map(({ name, type }, index) => {
    const title = type === "TIMESTAMP" ? `${type}, shown in ${zoneName()}` : type;
    return el("th", { class: classes[index], title }, name);
  });

  /** @param {Value[]} row */
  const cellsOf = (row) =>
    row.map((value, index) => {
      if (value === null) return el("td", { class: `${classes[index]} null` }, nullText);
      const { name, type } = columns[index];
      const format = formats?.[name];
      const content = format ? format(value) : plainText(value, type);
      return el("td", { class: classes[index] }, content);
    });

  return el(
    "table",
    { class: "data" },
    el("thead", {}, el("tr", {}, ...headings)),
    el("tbody", {}, ...rows.map((row) => el("tr", {}, ...cellsOf(row)))),
  );
}

/**
 * @param {Value} value
 * @param {string} type
 */
function plainText(value, type) {
  return type === "TIMESTAMP" ? formatTimestamp(String(value)) : clip(String(value));
}
