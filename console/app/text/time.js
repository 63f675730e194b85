// Times as the reader's clock shows them. A time in a number is milliseconds since 1970.
import { usesUtc } from "../state/preferences.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @type {Record<string, number>} */
const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const TIME_PATTERN =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(Z|[+-]\d\d:\d\d)?$/;

/**
 * How far the reader's clock is ahead of UTC at that time.
 * @param {number} time
 */
export function offsetAt(time) {
  return usesUtc() ? 0 : -new Date(time).getTimezoneOffset() * MINUTE;
}

/**
 * Such as +05:30.
 * @param {number} offset
 */
export function formatOffset(offset) {
  return (offset < 0 ? "-" : "+") + toIso(Math.abs(offset)).slice(11, 16);
}

export function zoneName() {
  return usesUtc() ? "UTC" : `Local ${formatOffset(offsetAt(Date.now()))}`;
}

/** @param {number} time */
export function toIso(time) {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

/**
 * Such as 2026-03-01 12:00:00, with milliseconds if there are any.
 * @param {number} time
 */
export function formatTime(time) {
  return toIso(time + offsetAt(time))
    .replace("T", " ")
    .replace("Z", "");
}

/**
 * The same for a TIMESTAMP from the server, whose nanoseconds no number could hold.
 * @param {string} timestamp
 * @param {number} [digits] Of the fraction; by default all, in threes.
 */
export function formatTimestamp(timestamp, digits) {
  const [seconds, fraction = ""] = timestamp.replace("Z", "").split(".");
  const width = digits ?? 3 * Math.ceil(fraction.length / 3);
  const shown = fraction.padEnd(width, "0").slice(0, width);
  return formatTime(Date.parse(`${seconds}Z`)) + (shown && `.${shown}`);
}

/**
 * Names the day once if it can.
 * @param {number} from
 * @param {number} to
 */
export function formatPeriod(from, to) {
  const [start, end] = [formatTime(from), formatTime(to)];
  return `${start} – ${end.startsWith(start.slice(0, 10)) ? end.slice(11) : end}`;
}

/**
 * A time that names no zone is on the reader's clock.
 * @param {string} text
 * @returns {number} NaN if it is no time.
 */
export function parseTime(text) {
  const match = TIME_PATTERN.exec(text.trim());
  if (!match) return NaN;
  const [, date, clock = "00:00", zone = usesUtc() ? "Z" : ""] = match;
  return Date.parse(`${date}T${clock}${zone}`);
}

/**
 * In the largest unit that divides it, such as 90s.
 * @param {number} length
 */
export function formatDuration(length) {
  const unit = Object.keys(UNITS).find((name) => length % UNITS[name] === 0) ?? "ms";
  return `${length / UNITS[unit]}${unit}`;
}

/**
 * @param {string} text
 * @returns {number} NaN if it is no duration.
 */
export function parseDuration(text) {
  const match = /^([1-9]\d{0,4})(ms|[smhd])$/.exec(text);
  return match ? Number(match[1]) * UNITS[match[2]] : NaN;
}
