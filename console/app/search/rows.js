// The list of rows found, each of which expands.
import { rowToJson } from "../text/json.js";
import { formatTimestamp } from "../text/time.js";
import { clip } from "../ui/data_table.js";
import { button, el, fill, holdsSelection } from "../ui/dom.js";
import { icon, iconButton } from "../ui/icons.js";
import { highlighterFor } from "./highlight.js";
import { rowDetails } from "./row_details.js";
import { levelColor } from "./values.js";

/**
 * @import { Column, Row } from "../server/query.js"
 * @import { Child } from "../ui/dom.js"
 * @import { Search } from "./search.js"
 * @import { Actions } from "./state.js"
 */

const MAX_CELL_LENGTH = 1000;
/** So many of the fields that have no column are shown at the end of the line. */
const MAX_OTHER_FIELDS = 20;

/** Shows the rows of one search. */
export class Rows {
  #search;
  #actions;
  #highlight;
  /** @type {Column[]} */
  #columns;
  #body = el("tbody", { onkeydown: (event) => this.#onKey(event) });
  /**
   * The rows that are expanded, as JSON.
   * @type {Set<string>}
   */
  #expanded;

  /**
   * @param {Search} search
   * @param {Actions} actions
   * @param {Rows} [previous] Whose expanded rows stay so.
   */
  constructor(search, actions, previous) {
    this.#search = search;
    this.#actions = actions;
    this.#highlight = highlighterFor(search.state);
    this.#expanded = previous ? previous.#expanded : new Set();
    const { columns } = search.table;
    this.#columns = search.columns.flatMap((name) => columns.filter((each) => each.name === name));
    const headings = this.#columns.map((column) => this.#heading(column));
    this.element = el(
      "table",
      { class: search.state.wraps ? "rows wraps" : "rows" },
      el("thead", {}, el("tr", {}, el("td"), ...headings, !this.#endsInText() && el("td"))),
      this.#body,
    );
  }

  /** @param {Row[]} rows */
  show(rows) {
    fill(this.#body, ...rows.flatMap((row) => this.#linesOf(row)));
    this.#body.querySelector("button")?.removeAttribute("tabindex");
  }

  /** Whether new rows would move something that the user is looking at. */
  isBeingRead() {
    const selector = ".details, :focus-visible";
    return this.#body.querySelector(selector) !== null || holdsSelection(this.#body);
  }

  /** @param {number} direction -1 or 1. */
  moveFocus(direction) {
    const lines = [...this.#body.querySelectorAll(".line")];
    const focused = document.activeElement?.closest(".line, .details");
    const current = focused?.matches(".details") ? focused.previousElementSibling : focused;
    const next = lines[current ? lines.indexOf(current) + direction : 0];
    next?.querySelector("button")?.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    this.moveFocus(direction);
  }

  /** A last column of prose takes all the spare width; otherwise a cell is added for that. */
  #endsInText() {
    const last = this.#columns.at(-1);
    return last?.type === "TEXT" || last?.name === this.#search.table.message;
  }

  /** @param {Column} column */
  #heading({ name, type }) {
    const { table, state } = this.#search;
    const attributes = { class: type.toLowerCase(), title: type };
    if (name === table.time) {
      const reverse = () => this.#actions.update({ oldestFirst: !state.oldestFirst, live: false });
      const label = [name, icon(state.oldestFirst ? "up" : "down")];
      return el("th", attributes, button(label, reverse, { title: "Reverse the order" }));
    }
    const remove = () => this.#actions.toggleColumn(name);
    return el("th", attributes, name, iconButton("close", `Remove the column ${name}`, remove));
  }

  /** @param {Row} row */
  #linesOf(row) {
    const cells = this.#columns.map((column) => this.#cell(row, column));
    if (!this.#endsInText()) cells.push(el("td"));
    if (this.#search.state.columns.length === 0) cells.at(-1)?.append(this.#otherFields(row));

    const opener = el("button", { class: "icon", tabindex: -1, "aria-label": "Details" });
    opener.append(icon("right"));
    const line = el("tr", { class: "line" }, el("td", {}, opener), ...cells);
    const details = () => {
      const content = rowDetails(row, this.#search, this.#highlight, this.#actions);
      return el("tr", { class: "details" }, el("td", { colspan: cells.length + 1 }, content));
    };
    line.addEventListener("click", () => {
      if (holdsSelection(line)) return;
      const expands = opener.ariaExpanded !== "true";
      opener.ariaExpanded = String(expands);
      this.#expanded[expands ? "add" : "delete"](rowToJson(row));
      if (expands) line.after(details());
      else line.nextElementSibling?.remove();
    });
    const isExpanded = this.#expanded.size > 0 && this.#expanded.has(rowToJson(row));
    opener.ariaExpanded = String(isExpanded);
    return isExpanded ? [line, details()] : [line];
  }

  /**
   * @param {Row} row
   * @param {Column} column
   */
  #cell(row, { name, type }) {
    const value = row.get(name);
    /** @param {Child[]} content */
    const cell = (...content) => el("td", { class: type.toLowerCase() }, ...content);
    if (value === undefined) return cell();
    if (type === "TIMESTAMP") return cell(formatTimestamp(String(value), 3));
    const text = this.#highlight(clip(String(value), MAX_CELL_LENGTH));
    if (name !== this.#search.table.level) return cell(...text);
    return cell(el("span", { class: `tag ${levelColor(value) ?? "grey"}` }, ...text));
  }

  /** @param {Row} row */
  #otherFields(row) {
    const others = [...row].filter(([name]) => !this.#columns.some((each) => each.name === name));
    const parts = others
      .slice(0, MAX_OTHER_FIELDS)
      .flatMap(([name, value]) => [` ${name}=`, ...this.#highlight(clip(String(value), 100))]);
    return el("span", { class: "others" }, ...parts);
  }
}
