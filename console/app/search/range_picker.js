import { formatTime, parseTime, zoneName } from "../text/time.js";
import { button, el, fill } from "../ui/dom.js";
import { dropdown } from "../ui/dropdown.js";
import { icon } from "../ui/icons.js";
import { describeRange, PRESETS, rangeOf } from "./time_range.js";

/** @import { Span } from "./time_range.js" */

export class RangePicker {
  /**
   * What the range last came to.
   * @type {Span | null}
   */
  span = null;
  #range = "";
  #opener = el("button", { type: "button", title: "Time range" });

  /** @param {(range: string) => void} onChoice */
  constructor(onChoice) {
    this.element = dropdown(this.#opener, (close) => {
      /** @param {string} range */
      const choose = (range) => {
        close();
        onChoice(range);
      };
      return [el("div", { class: "ranges" }, this.#presets(choose), this.#form(choose))];
    });
  }

  /** @param {string} range */
  show(range) {
    this.#range = range;
    fill(this.#opener, icon("clock"), describeRange(range), icon("down"));
  }

  open() {
    this.#opener.focus();
    this.#opener.click();
  }

  /** @param {(range: string) => void} choose */
  #presets(choose) {
    const choices = PRESETS.map((range) =>
      button(describeRange(range), () => choose(range), { "aria-pressed": range === this.#range }),
    );
    return el("div", { class: "menu" }, ...choices);
  }

  /**
   * Text fields, so that a time can be pasted from a log.
   * @param {(range: string) => void} choose
   */
  #form(choose) {
    const [start, end] = [this.span?.from, this.span?.to].map((time) =>
      el("input", { value: time === undefined ? "" : formatTime(time), spellcheck: "false" }),
    );
    const problem = el("p", { class: "bad", role: "alert" });
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const [from, to] = [parseTime(start.value), parseTime(end.value)];
      if (from < to) choose(rangeOf({ from, to }));
      else if (from >= to) problem.textContent = "The end must be after the start.";
      else problem.textContent = "Write times as 2026-03-01 12:00.";
    };
    return el(
      "form",
      { class: "stack", onsubmit },
      el("label", {}, "From", start),
      el("label", {}, "To", end),
      el("p", { class: "hint" }, `Time zone: ${zoneName()}`),
      el("button", { class: "primary" }, "Apply"),
      problem,
    );
  }
}
