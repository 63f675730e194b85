// A result as lines over time, or else as bars.
import { formatTimestamp } from "../text/time.js";
import {
  baseOptions,
  ChartJs,
  labelAxis,
  PALETTE,
  themeColor,
  timeAxis,
  valueAxis,
} from "../ui/charts.js";
import { clip } from "../ui/data_table.js";
import { el } from "../ui/dom.js";
import { emptyNotice } from "../ui/notices.js";
import { plotOf } from "./series.js";

/**
 * @import { Chart, ChartConfiguration } from "chart.js"
 * @import { Result } from "../server/query.js"
 * @import { Plot } from "./series.js"
 */

/** With more points than this, a line has no dots. */
const MAX_DOTS = 40;

/** @type {Chart<"bar" | "line"> | undefined} */
let current;

/**
 * Takes the place of the last chart.
 * @param {Result} result
 */
export function resultChart(result) {
  current?.destroy();
  const plot = plotOf(result, PALETTE.length);
  if (!plot || plot.positions.length === 0) {
    return emptyNotice("A chart needs rows with a time or a label first, and a number after it.");
  }
  const canvas = el("canvas", { role: "img", "aria-label": `Chart by ${plot.axis.name}` });
  const element = el(
    "div",
    { class: "chart" },
    plot.omitted > 0 && el("p", { class: "hint" }, `${plot.omitted} more series are left out.`),
    plot.hasRepeats && el("p", { class: "hint" }, "Of rows that share a point, the last is drawn."),
    el("div", { class: "plot" }, canvas),
  );
  current = new ChartJs(canvas, configurationOf(plot));
  return element;
}

/**
 * @param {Plot} plot
 * @returns {ChartConfiguration<"bar" | "line">}
 */
function configurationOf({ axis, positions, series }) {
  const isTime = axis.type === "TIMESTAMP";
  const texts = positions.map((position) => String(position ?? "NULL"));
  const times = texts.map(Date.parse);
  const overTime = isTime && times[0] < times[times.length - 1];
  const titles = texts.map((text) => (isTime ? formatTimestamp(text) : clip(text, 60)));
  const datasets = series.map(({ name, values }, index) => ({
    label: name,
    data: values.map((value) => (value === null ? null : Number(value))),
    backgroundColor: themeColor(PALETTE[index]),
    borderColor: themeColor(PALETTE[index]),
    borderWidth: overTime ? 1.75 : 0,
    pointRadius: positions.length > MAX_DOTS ? 0 : 2,
    maxBarThickness: 80,
    spanGaps: true,
  }));
  return {
    type: overTime ? "line" : "bar",
    data: { labels: overTime ? times : titles, datasets },
    options: {
      ...baseOptions(),
      interaction: { mode: "index", intersect: false },
      scales: {
        x: overTime ? timeAxis(times[0], times[times.length - 1]) : labelAxis(),
        y: valueAxis(),
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          callbacks: {
            title: ([item]) => titles[item?.dataIndex],
            label: ({ datasetIndex, dataIndex }) => {
              const { name, values } = series[datasetIndex];
              return ` ${name}: ${values[dataIndex] ?? "NULL"}`;
            },
          },
        },
      },
    },
  };
}
