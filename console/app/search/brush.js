// Chooses a run of the histogram's bars, with the pointer or the keyboard.
import { el } from "../ui/dom.js";

/**
 * @import { Chart } from "chart.js"
 * @import { Span } from "./time_range.js"
 */

export class Brush {
  /** Covers the chosen bars. Belongs in a positioned parent of the canvas. */
  element = el("div", { class: "brush", hidden: true });
  isDragging = false;
  #chart;
  #onChoice;
  /** @type {number[]} */
  #starts = [];
  #step = 0;
  /** The bars at which the run began and now ends. */
  #anchor = 0;
  #cursor = 0;

  /**
   * @param {Chart<"bar" | "line">} chart
   * @param {(span: Span) => void} onChoice
   */
  constructor(chart, onChoice) {
    this.#chart = chart;
    this.#onChoice = onChoice;
    const { canvas } = chart;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.isDragging = true;
      this.#cover(this.#barAt(event), this.#barAt(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.isDragging) this.#cover(this.#anchor, this.#barAt(event));
    });
    canvas.addEventListener("pointerup", () => this.isDragging && this.#choose());
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("blur", () => this.#cancel());
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * @param {number[]} starts
   * @param {number} step
   */
  setBars(starts, step) {
    this.#starts = starts;
    this.#step = step;
    if (!this.element.hidden) this.#cover(this.#anchor, this.#cursor);
  }

  /** @param {PointerEvent} event */
  #barAt({ offsetX }) {
    const { left, width } = this.#chart.chartArea;
    return Math.floor(((offsetX - left) / width) * this.#starts.length);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) {
      const bar = this.element.hidden ? this.#starts.length - 1 : this.#cursor + move;
      this.#cover(event.shiftKey && !this.element.hidden ? this.#anchor : bar, bar);
      this.#describe(this.#chart.data.datasets.keys());
    } else if (event.key === "Enter" && !this.element.hidden) {
      this.#choose();
    } else if (event.key === "Escape") {
      this.#cancel();
    }
  }

  /**
   * Shows the tooltip of the bar at the cursor.
   * @param {Iterable<number>} datasets
   */
  #describe(datasets) {
    const parts = [...datasets].map((datasetIndex) => ({ datasetIndex, index: this.#cursor }));
    this.#chart.tooltip?.setActiveElements(parts, { x: 0, y: 0 });
    this.#chart.render();
  }

  /**
   * @param {number} anchor
   * @param {number} cursor
   */
  #cover(anchor, cursor) {
    const last = this.#starts.length - 1;
    [this.#anchor, this.#cursor] = [anchor, cursor].map((bar) => Math.max(0, Math.min(bar, last)));
    const { from, to } = this.#span();
    const [left, right] = [from, to].map((time) => this.#chart.scales.x.getPixelForValue(time));
    const { top, height } = this.#chart.chartArea;
    for (const [name, pixels] of Object.entries({ left, top, height, width: right - left })) {
      this.element.style.setProperty(name, `${pixels}px`);
    }
    this.element.hidden = false;
  }

  #span() {
    const ends = [this.#starts[this.#anchor], this.#starts[this.#cursor]];
    return { from: Math.min(...ends), to: Math.max(...ends) + this.#step };
  }

  #choose() {
    this.#cancel();
    this.#onChoice(this.#span());
  }

  #cancel() {
    this.isDragging = false;
    this.element.hidden = true;
    this.#describe([]);
  }
}
