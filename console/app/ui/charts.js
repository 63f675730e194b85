// Chart.js, in the page's colours and on the reader's clock.
import { formatCompact } from "../text/numbers.js";
import { DAY, formatTime, MINUTE, offsetAt, SECOND } from "../text/time.js";
import { stepFor, stepStarts } from "../text/time_steps.js";
import { el } from "./dom.js";

/** @import { Chart, ChartOptions, Scale } from "chart.js" */

/** @type {typeof Chart} */
export const ChartJs = /** @type {any} */ (globalThis).Chart;

/** The names of the theme's colours for series. */
export const PALETTE = ["blue", "orange", "teal", "purple", "pink", "green", "yellow", "red"];
const PIXELS_PER_TICK = 90;

/**
 * A canvas cannot read a CSS variable itself.
 * @param {string} name
 */
export function themeColor(name) {
  const probe = document.body.appendChild(el("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @returns {ChartOptions<"bar" | "line">} */
export function baseOptions() {
  ChartJs.defaults.color = themeColor("muted");
  ChartJs.defaults.font.family = getComputedStyle(document.body).fontFamily;
  ChartJs.defaults.font.size = 11;
  return { animation: false, maintainAspectRatio: false, locale: "en-US" };
}

export function valueAxis() {
  return {
    beginAtZero: true,
    grid: { color: themeColor("line"), drawBorder: false, drawTicks: false },
    ticks: {
      maxTicksLimit: 6,
      padding: 6,
      callback: (/** @type {string | number} */ value) => formatCompact(Number(value)),
    },
  };
}

export function labelAxis() {
  return { grid: { drawOnChartArea: false, color: themeColor("line"), borderWidth: 0 } };
}

/**
 * An axis of milliseconds, with ticks at round times.
 * @param {number} min
 * @param {number} max
 */
export function timeAxis(min, max) {
  const offset = offsetAt(max);
  let step = 1;
  return {
    type: /** @type {const} */ ("linear"),
    min,
    max,
    offset: false,
    grid: { ...labelAxis().grid, offset: false },
    /** @param {Scale} axis */
    afterBuildTicks(axis) {
      step = stepFor(max - min, Math.max(2, axis.chart.width / PIXELS_PER_TICK));
      const starts = stepStarts(min, max + 1, step, offset).filter((start) => start >= min);
      axis.ticks = starts.map((value) => ({ value }));
    },
    ticks: {
      maxRotation: 0,
      callback: (/** @type {string | number} */ time) => tickLabel(Number(time), step),
    },
  };
}

/**
 * @param {number} time
 * @param {number} step
 */
function tickLabel(time, step) {
  // Across a change to or from summer time, a day's tick is an hour off midnight.
  if (step >= DAY) return formatTime(time + DAY / 2).slice(0, 10);
  const [date, clock] = formatTime(time).split(" ");
  if (clock === "00:00:00") return date;
  if (step >= MINUTE) return clock.slice(0, 5);
  return step >= SECOND || clock.includes(".") ? clock : `${clock}.000`;
}
