// The Search view: turns the URL into a search, and its parts' actions into a new URL.
import { listTables } from "../server/catalog.js";
import { poll } from "../server/polling.js";
import { query } from "../server/query.js";
import { navigate, redirect } from "../state/route.js";
import { button, el, fill } from "../ui/dom.js";
import { errorNotice } from "../ui/notices.js";
import { Fields } from "./fields.js";
import { filterChips } from "./filter_chips.js";
import { Results } from "./results.js";
import { Search } from "./search.js";
import { linkToState, parseState } from "./state.js";
import { isFixed } from "./time_range.js";
import { Toolbar } from "./toolbar.js";
import { welcome } from "./welcome.js";

/**
 * @import { Table } from "../server/catalog.js"
 * @import { Actions, Filter, SearchState } from "./state.js"
 */

const LAST_TABLE = "hermod.table";
const BLANK = parseState(new URLSearchParams());

export class SearchView {
  title = "Search";
  /** @type {Actions} */
  #actions = {
    update: (changes) => this.#update(changes),
    addFilter: (filter) => this.#addFilter(filter),
    toggleColumn: (name) => this.#toggleColumn(name),
  };
  #toolbar = new Toolbar(this.#actions);
  #fields = new Fields(this.#actions);
  #results = new Results(
    this.#actions,
    (error, signal) => this.#fail(error, signal),
    (error, signal) => this.#leaveLive(error, signal),
  );
  #chips = el("div", { class: "chips" });
  #problem = el("div", { class: "problem" });
  #panes = el("div", { class: "panes", hidden: true }, this.#fields.element, this.#results.element);
  #parts = [this.#toolbar.element, this.#chips, this.#problem, this.#panes];
  element = el("div", { class: "view search" }, ...this.#parts);

  #state = BLANK;
  /**
   * Set once its results are shown.
   * @type {Search | undefined}
   */
  #search;
  /**
   * The table whose fields are listed. They can be clicked while a search loads.
   * @type {Table | undefined}
   */
  #table;
  /**
   * Why Live went off. Set while the URL changes to the same search without it.
   * @type {HTMLElement | undefined}
   */
  #liveRefusal;
  #requests = new AbortController();

  /** @type {Record<string, () => void>} */
  keys = {
    ...this.#results.summary.keys,
    "/": () => this.#toolbar.focus(),
    t: () => this.#toolbar.range.open(),
    l: () => this.#toolbar.toggleLive(),
    j: () => this.#results.rows?.moveFocus(1),
    k: () => this.#results.rows?.moveFocus(-1),
  };

  /** @param {URLSearchParams} params */
  async show(params) {
    let { signal } = this.#requests;
    try {
      const state = parseState(params);
      const previous = this.#search;
      this.#showState(state);
      if (previous && differsOnlyInLooks(previous.state, state)) {
        this.#search = new Search(state, previous.table, previous.span);
        this.#fields.show(this.#search);
        this.#results.show(this.#search);
      } else {
        this.hide();
        signal = this.#requests.signal;
        await this.#load(state, signal);
      }
    } catch (error) {
      this.#fail(error, signal);
    }
  }

  hide() {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#search = undefined;
  }

  /** @param {SearchState} state */
  #showState(state) {
    this.#state = state;
    this.#toolbar.show(state);
    fill(this.#chips, ...filterChips(state.filters, this.#actions));
  }

  /**
   * @param {SearchState} state
   * @param {AbortSignal} signal
   */
  async #load(state, signal) {
    const notice = this.#liveRefusal;
    this.element.ariaBusy = "true";
    const tables = await listTables(signal);
    if (!state.table) return this.#chooseTable(tables, signal);
    if (!this.#panes.isConnected) fill(this.element, ...this.#parts);
    this.#toolbar.showTables(tables);

    const search = await Search.resolve(state, signal);
    if (search.state.range !== state.range) return redirect(linkToState(search.state));
    localStorage.setItem(LAST_TABLE, state.table);
    this.#toolbar.showSearch(search);
    this.#panes.hidden = false;
    fill(this.#problem, notice);
    this.#table = search.table;
    this.#fields.load(search, signal);
    await this.#results.load(search, signal);
    this.#search = search;
    this.element.ariaBusy = "false";
  }

  /**
   * @param {string[]} tables
   * @param {AbortSignal} signal
   */
  #chooseTable(tables, signal) {
    const table = tables.find((name) => name === localStorage.getItem(LAST_TABLE)) ?? tables.at(0);
    if (table) return redirect(linkToState({ ...this.#state, table }));
    fill(this.element, welcome());
    this.element.ariaBusy = "false";
    poll(1000, signal, async () => {
      const first = await firstTableWithRows(signal).catch(() => undefined);
      if (first) redirect(linkToState({ ...BLANK, table: first, live: true }));
    });
  }

  /**
   * Results that belong to another search are not left in sight.
   * @param {unknown} error
   * @param {AbortSignal} signal
   */
  #fail(error, signal) {
    if (signal.aborted) return;
    this.hide();
    this.element.ariaBusy = "false";
    this.#panes.hidden = true;
    const retry = button("Try again", () => navigate(location.hash));
    const reset = el("a", { class: "button", href: "#search" }, "Start over");
    fill(this.#problem, errorNotice(error, retry, reset));
    if (!this.#panes.isConnected) fill(this.element, ...this.#parts);
  }

  /**
   * A cluster or a view has no tail, but its rows can be searched all the same.
   * @param {unknown} error
   * @param {AbortSignal} signal
   */
  #leaveLive(error, signal) {
    if (signal.aborted) return;
    this.#liveRefusal = errorNotice(error);
    redirect(linkToState({ ...this.#state, live: false }));
    this.#liveRefusal = undefined;
  }

  /** @param {Partial<SearchState>} changes */
  #update(changes) {
    const state = { ...this.#state, ...changes };
    navigate(linkToState({ ...state, live: state.live && !isFixed(state.range) }));
  }

  /** @param {Filter} filter */
  #addFilter(filter) {
    const others = this.#state.filters.filter(
      ({ field, value, isWords }) => isWords || field !== filter.field || value !== filter.value,
    );
    this.#update({ filters: [...others, filter] });
  }

  /**
   * A new column goes before the message, which takes the rest of the line.
   * @param {string} name
   */
  #toggleColumn(name) {
    const table = this.#table;
    // Just after another table is chosen, the fields in sight are not its own.
    if (table?.name !== this.#state.table) return;
    const { columns } = new Search(this.#state, table, null);
    const place = columns.at(-1) === table.message ? -1 : columns.length;
    const without = columns.filter((column) => column !== name);
    this.#update({ columns: columns.includes(name) ? without : columns.toSpliced(place, 0, name) });
  }
}

/**
 * A table is made a moment before its first rows show.
 * @param {AbortSignal} signal
 */
async function firstTableWithRows(signal) {
  const { rows } = await query(
    "SELECT min(name) FROM _tables WHERE kind = 'table' AND row_count > 0",
    signal,
  );
  return rows[0][0]?.toString();
}

/**
 * The same state again is a request to search again.
 * @param {SearchState} before
 * @param {SearchState} after
 */
function differsOnlyInLooks(before, after) {
  const restyled = { ...before, columns: after.columns, wraps: after.wraps };
  return linkToState(before) !== linkToState(after) && linkToState(restyled) === linkToState(after);
}
