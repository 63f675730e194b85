// The table, the query, the time range and the live switch.
import { quoteNameIfNeeded } from "../text/sql_quoting.js";
import { Completion } from "../ui/completion.js";
import { button, el, fill } from "../ui/dom.js";
import { RangePicker } from "./range_picker.js";
import { isFixed } from "./time_range.js";
import { takeTypedFilters } from "./typed_filters.js";

/**
 * @import { Column } from "../server/query.js"
 * @import { Search } from "./search.js"
 * @import { Actions, SearchState } from "./state.js"
 */

const WORDS_EXAMPLE = 'timeout  "connection refused"  -retry  cach*  level:error';
const SQL_EXAMPLE = "status >= 500 AND match(message, 'timeout')";
const LIVE_RANGE = "15m";

export class Toolbar {
  #actions;
  /** @type {SearchState | undefined} */
  #state;
  /** @type {Column[]} */
  #columns = [];
  #isSql = false;
  #tables = el("select", { "aria-label": "Table", onchange: () => this.#chooseTable() });
  #input = el("input", { "aria-label": "Query", autocomplete: "off", spellcheck: "false" });
  #words = button("Words", () => this.#chooseLanguage(false), { title: "Search for words" });
  #where = button("WHERE", () => this.#chooseLanguage(true), { title: "Write a SQL condition" });
  #live = button("Live", () => this.toggleLive(), { class: "live", title: "Follow new rows" });
  range = new RangePicker((range) => this.#submit({ range }));

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const completion = new Completion(this.#input, () => this.#suggestions());
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#submit({});
    };
    const form = el(
      "form",
      { class: "query", role: "search", onsubmit },
      el("div", { class: "segments" }, this.#words, this.#where),
      el("div", { class: "query-text" }, this.#input, completion.element),
      el("button", { class: "primary" }, "Search"),
    );
    this.element = el(
      "div",
      { class: "toolbar" },
      this.#tables,
      form,
      this.range.element,
      this.#live,
    );
  }

  /**
   * What is typed but not yet submitted stays, unless the state's query has changed.
   * @param {SearchState} state
   */
  show(state) {
    if (state.query !== this.#state?.query || state.isSql !== this.#state.isSql) {
      this.#input.value = state.query;
      this.#showLanguage(state.isSql);
    }
    this.#state = state;
    this.#live.ariaPressed = String(state.live);
    this.range.show(state.range);
  }

  /** @param {string[]} tables */
  showTables(tables) {
    const current = this.#state?.table ?? "";
    const options = [...new Set([...tables, current])].map((name) => {
      return el("option", { value: name, selected: name === current }, name);
    });
    fill(this.#tables, ...options);
  }

  /** @param {Search} search */
  showSearch({ table, span }) {
    this.#columns = table.columns;
    this.range.span = span;
    this.range.element.hidden = table.time === undefined;
  }

  focus() {
    this.#input.focus();
    this.#input.select();
  }

  toggleLive() {
    const { live = false, range = "" } = this.#state ?? {};
    this.#submit({ live: !live, range: !live && isFixed(range) ? LIVE_RANGE : range });
  }

  /** @param {Partial<SearchState>} changes */
  #submit(changes) {
    const isSql = this.#isSql;
    const { query, filters } = takeTypedFilters(this.#input.value, isSql ? [] : this.#columns);
    this.#input.value = query;
    const all = [...(this.#state?.filters ?? []), ...filters];
    this.#actions.update({ query, isSql, filters: all, ...changes });
  }

  #chooseTable() {
    this.#submit({ table: this.#tables.value, range: "", filters: [], columns: [], split: null });
  }

  /** @param {boolean} isSql */
  #chooseLanguage(isSql) {
    this.#showLanguage(isSql);
    this.focus();
  }

  /** @param {boolean} isSql */
  #showLanguage(isSql) {
    this.#isSql = isSql;
    this.#words.ariaPressed = String(!isSql);
    this.#where.ariaPressed = String(isSql);
    this.#input.placeholder = isSql ? SQL_EXAMPLE : WORDS_EXAMPLE;
  }

  #suggestions() {
    if (!this.#isSql) return [];
    return this.#columns.map(({ name, type }) => ({ text: quoteNameIfNeeded(name), detail: type }));
  }
}
