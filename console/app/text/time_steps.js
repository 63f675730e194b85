// Round lengths of time, for the bars and ticks of charts.
import { DAY, parseDuration } from "./time.js";

const STEPS = [
  ..."1ms 2ms 5ms 10ms 20ms 50ms 100ms 200ms 500ms 1s 2s 5s 10s 15s 30s".split(" "),
  ..."1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 2d 7d 14d 28d 91d 364d".split(" "),
].map(parseDuration);
const YEAR = 364 * DAY;
/** A Monday, from which time_bucket() counts. */
const ORIGIN = Date.UTC(2000, 0, 3);

/**
 * The shortest step that cuts the length into no more parts than that.
 * @param {number} length
 * @param {number} parts
 */
export function stepFor(length, parts) {
  return STEPS.find((step) => step * parts >= length) ?? Math.ceil(length / parts / YEAR) * YEAR;
}

/**
 * The start of each step that overlaps [from, to), on a clock that is `offset` ahead of UTC.
 * @param {number} from
 * @param {number} to
 * @param {number} step
 * @param {number} offset
 */
export function stepStarts(from, to, step, offset) {
  const origin = ORIGIN - offset;
  const first = origin + Math.floor((from - origin) / step) * step;
  return Array.from({ length: Math.ceil((to - first) / step) }, (_, index) => first + index * step);
}
