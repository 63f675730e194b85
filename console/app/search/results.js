// Loads and shows what a search finds: the count, the histogram and the rows.
import { poll } from "../server/polling.js";
import { namedRows, query } from "../server/query.js";
import { formatNumber } from "../text/numbers.js";
import { button, el, fill } from "../ui/dom.js";
import { emptyNotice } from "../ui/notices.js";
import { countRows } from "./counts.js";
import { Histogram } from "./histogram.js";
import { LiveRows, MAX_LIVE_ROWS } from "./live.js";
import { Rows } from "./rows.js";
import { Search } from "./search.js";
import { Summary } from "./summary.js";
import { ALL_TIME } from "./time_range.js";

/**
 * @import { Row } from "../server/query.js"
 * @import { Actions } from "./state.js"
 */

const FIRST_ROWS = 100;
const MAX_ROWS = 3200;
const LIVE_ROWS_MILLISECONDS = 300;
const LIVE_COUNT_MILLISECONDS = 2000;

export class Results {
  #actions;
  #onError;
  #onLiveEnd;
  #histogram;
  #list = el("div", { class: "list" });
  /** @type {Search | undefined} */
  #search;
  #signal = AbortSignal.abort();
  /** @type {Row[]} */
  #found = [];
  #limit = FIRST_ROWS;
  /** @type {Rows | undefined} */
  rows;

  /**
   * @param {Actions} actions
   * @param {(error: unknown, signal: AbortSignal) => void} onError For loads after the first.
   * @param {(error: unknown, signal: AbortSignal) => void} onLiveEnd When rows cannot be followed.
   */
  constructor(actions, onError, onLiveEnd) {
    this.#actions = actions;
    this.#onError = onError;
    this.#onLiveEnd = onLiveEnd;
    this.#histogram = new Histogram(actions);
    this.summary = new Summary(actions);
    const parts = [this.summary.element, this.#histogram.element, this.#list];
    this.element = el("section", { class: "results" }, ...parts);
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   */
  async load(search, signal) {
    this.#search = search;
    this.#signal = signal;
    this.#limit = FIRST_ROWS;
    this.rows = undefined;
    this.summary.show(search);
    this.summary.showTotal(null);
    const loadRows = async () => {
      await this.#loadRows(search, signal);
      this.#list.scrollTop = 0;
    };
    await Promise.all([this.#loadCounts(search, signal), loadRows()]);
    if (!search.state.live) return;
    this.#follow(search, signal).catch((error) => this.#onLiveEnd(error, signal));
  }

  /**
   * For a search that finds the same rows as the last.
   * @param {Search} search
   */
  show(search) {
    this.#search = search;
    this.summary.show(search);
    this.#drawRows();
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   */
  async #loadCounts(search, signal) {
    const counts = await countRows(search, this.#histogram.maxBars, signal);
    this.summary.showTotal(counts.total);
    if (!search.state.live) this.summary.showElapsed(counts.elapsed);
    this.#histogram.show(counts, search.split);
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   */
  async #loadRows(search, signal) {
    this.#found = namedRows(await query(search.rowsSql(this.#limit), signal));
    this.#drawRows();
  }

  #drawRows() {
    const search = this.#search;
    if (!search) return;
    this.rows = new Rows(search, this.#actions, this.rows);
    this.rows.show(this.#found);
    if (this.#found.length > 0) fill(this.#list, this.rows.element, this.#footer(search));
    else fill(this.#list, this.#nothingFound(search));
  }

  /**
   * More rows come from a larger limit: an offset would repeat some once new ones arrive.
   * @param {Search} search
   */
  #footer(search) {
    if (search.state.live || this.#found.length < this.#limit) return null;
    if (this.#limit >= MAX_ROWS) {
      return emptyNotice(
        `These are the first ${formatNumber(MAX_ROWS)}. Narrow the search for more.`,
      );
    }
    const signal = this.#signal;
    const showMore = () => {
      this.#limit = this.#found.length * 2;
      this.#loadRows(search, signal).catch((error) => this.#onError(error, signal));
    };
    return el("div", { class: "more" }, button("Show more", showMore));
  }

  /** @param {Search} search */
  #nothingFound({ state, span }) {
    if (state.live) return emptyNotice("Waiting for rows…");
    if (!span || state.range === ALL_TIME) return emptyNotice("No rows found.");
    const widen = button("Search all time", () => this.#actions.update({ range: ALL_TIME }));
    return emptyNotice("No rows found in this time range.", widen);
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   */
  async #follow(search, signal) {
    const live = new LiveRows(search);
    poll(LIVE_ROWS_MILLISECONDS, signal, async () => {
      if (live.waiting > 0 && this.#list.scrollTop === 0 && !this.rows?.isBeingRead()) {
        this.#found = live.take();
        if (this.rows?.element.isConnected) this.rows.show(this.#found);
        else this.#drawRows();
      }
      this.summary.showLive(live);
    });
    poll(LIVE_COUNT_MILLISECONDS, signal, async () => {
      try {
        await this.#recount(signal);
      } catch {
        // The tail reports a server that has gone, and the next poll tries again.
      }
    });
    this.summary.showLive(live);
    this.#limit = MAX_LIVE_ROWS;
    await live.follow(async () => {
      await this.#loadRows(await Search.resolve(search.state, signal), signal);
      return this.#found;
    }, signal);
  }

  /** @param {AbortSignal} signal */
  async #recount(signal) {
    if (!this.#search) return;
    const search = await Search.resolve(this.#search.state, signal);
    this.summary.show(search);
    await this.#loadCounts(search, signal);
  }
}
