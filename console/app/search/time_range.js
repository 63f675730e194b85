// A range is "all", the latest stretch such as "15m", or "FROM..TO" in ISO 8601.
import { formatPeriod, parseDuration, toIso } from "../text/time.js";

/** @typedef {{ from: number, to: number }} Span In milliseconds; `to` is not in it. */

export const ALL_TIME = "all";
export const PRESETS = ["5m", "15m", "1h", "3h", "12h", "24h", "7d", "30d", ALL_TIME];

/** What a TIMESTAMP can hold. */
const LIMITS = { from: Date.UTC(1678, 0), to: Date.UTC(2262, 0) - 1 };
/** @type {Record<string, string>} */
const UNIT_NAMES = { ms: "millisecond", s: "second", m: "minute", h: "hour", d: "day" };

/** @param {Span} span */
export function rangeOf({ from, to }) {
  return `${toIso(Math.max(from, LIMITS.from))}..${toIso(Math.min(to, LIMITS.to))}`;
}

/** @param {string} range */
export function isFixed(range) {
  return range.includes("..");
}

/**
 * @param {string} range Not ALL_TIME.
 * @param {number} now
 * @returns {Span}
 */
export function spanOf(range, now) {
  const [from, to] = isFixed(range)
    ? range.split("..").map(Date.parse)
    : [now + 1 - parseDuration(range), now + 1];
  if (from < to) return { from, to };
  throw new Error(`the link's range ${range} is none of 15m, all or FROM..TO`);
}

/** @param {string} range */
export function describeRange(range) {
  if (range === ALL_TIME) return "All time";
  const [from, to] = range.split("..").map(Date.parse);
  if (from < to) return formatPeriod(from, to);
  const [, count, unit] = /^(\d+)(ms|[smhd])$/.exec(range) ?? [];
  if (!count) return "Time range";
  return count === "1" ? `Last ${UNIT_NAMES[unit]}` : `Last ${count} ${UNIT_NAMES[unit]}s`;
}

/**
 * @param {Span} span
 * @param {number} direction -1 or 1.
 */
export function shifted({ from, to }, direction) {
  const step = (to - from) * direction;
  return rangeOf({ from: from + step, to: to + step });
}

/**
 * Three times as long, and no further into the future than it was.
 * @param {Span} span
 */
export function zoomedOut({ from, to }) {
  const length = to - from;
  const end = Math.min(to + length, Math.max(to, Date.now()));
  return rangeOf({ from: end - 3 * length, to: end });
}
