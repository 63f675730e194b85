// Draws the counts over time, with a legend to click.
import { formatCompact, formatNumber } from "../text/numbers.js";
import { formatDuration, formatPeriod } from "../text/time.js";
import { baseOptions, ChartJs, PALETTE, themeColor, timeAxis, valueAxis } from "../ui/charts.js";
import { button, el, fill } from "../ui/dom.js";
import { shrinkingLabel } from "../ui/shrinking_label.js";
import { Brush } from "./brush.js";
import { sum } from "./counts.js";
import { rangeOf } from "./time_range.js";
import { labelOf, levelColor } from "./values.js";

/**
 * @import { Chart, ChartOptions } from "chart.js"
 * @import { Counts, Series } from "./counts.js"
 * @import { Actions } from "./state.js"
 */

const PIXELS_PER_BAR = 7;
const MIN_BARS = 30;

export class Histogram {
  #actions;
  #legend = el("div", { class: "series" });
  #canvas = el("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label": "Rows over time. Drag to zoom, or choose bars with the arrow keys and Enter.",
  });
  /** @type {Chart<"bar" | "line">} */
  #chart = new ChartJs(this.#canvas, {
    type: "bar",
    data: { datasets: [] },
    options: baseOptions(),
  });
  #brush = new Brush(this.#chart, (span) => this.#actions.update({ range: rangeOf(span) }));

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const plot = el("div", { class: "plot" }, this.#canvas, this.#brush.element);
    this.element = el("div", { class: "histogram" }, plot, this.#legend);
  }

  get maxBars() {
    return Math.max(MIN_BARS, (this.element.parentElement?.clientWidth ?? 0) / PIXELS_PER_BAR);
  }

  /**
   * @param {Counts} counts
   * @param {string} split
   */
  show({ starts, step, series }, split) {
    this.element.hidden = starts.length === 0;
    if (this.element.hidden || this.#brush.isDragging) return;
    const colors = colorsOf(series, split);
    this.#chart.data.datasets = series.map((each, index) => ({
      label: nameOf(each, split),
      data: each.counts.map((y, bar) => ({ x: starts[bar] + step / 2, y })),
      backgroundColor: colors[index],
      hoverBackgroundColor: colors[index],
      // The rarest lies on the axis, where its rise and fall can be seen.
      order: -index,
      categoryPercentage: 1,
      barPercentage: 0.86,
    }));
    this.#chart.options = optionsFor(starts, step);
    this.#chart.update();
    this.#brush.setBars(starts, step);
    fill(
      this.#legend,
      ...(split ? series.map((each, index) => this.#entry(each, split, colors[index])) : []),
      el("span", { class: "hint" }, `${formatDuration(step)} a bar · drag to zoom`),
    );
  }

  /**
   * @param {Series} series
   * @param {string} field
   * @param {string} color
   */
  #entry(series, field, color) {
    const { value, counts } = series;
    const swatch = el("i", { class: "swatch" });
    swatch.style.background = color;
    const name = nameOf(series, field);
    const content = [swatch, shrinkingLabel(name), el("small", {}, formatCompact(sum(counts)))];
    if (value === undefined) return el("span", {}, ...content);
    const filter = () => this.#actions.addFilter({ field, value, excludes: false });
    return button(content, filter, { title: `Only ${field}: ${name}` });
  }
}

/**
 * @param {Series} series
 * @param {string} split
 */
function nameOf({ value }, split) {
  if (value !== undefined) return labelOf(value);
  return split ? "(others)" : "rows";
}

/**
 * A log level has its own colour, and other values share out the rest.
 * @param {Series[]} series
 * @param {string} split
 */
function colorsOf(series, split) {
  const fixed = series.map(({ value }) =>
    value === undefined && split ? "grey" : levelColor(value),
  );
  const free = PALETTE.filter((color) => !fixed.includes(color));
  return fixed.map((color) => themeColor(color ?? free.shift() ?? "grey"));
}

/**
 * @param {number[]} starts
 * @param {number} step
 * @returns {ChartOptions<"bar" | "line">}
 */
function optionsFor(starts, step) {
  const counts = valueAxis();
  return {
    ...baseOptions(),
    interaction: { mode: "index", intersect: false },
    scales: {
      x: { ...timeAxis(starts[0], starts[0] + starts.length * step), stacked: true },
      y: { ...counts, stacked: true, ticks: { ...counts.ticks, maxTicksLimit: 5, precision: 0 } },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        filter: ({ parsed }) => parsed.y > 0,
        callbacks: {
          title: ([item]) =>
            item ? formatPeriod(starts[item.dataIndex], starts[item.dataIndex] + step) : "",
          label: ({ dataset, parsed }) => ` ${dataset.label}: ${formatNumber(parsed.y)}`,
        },
      },
    },
  };
}
