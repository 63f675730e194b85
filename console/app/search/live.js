// Keeps the newest rows of a search as they arrive.
import { sleep } from "../server/polling.js";
import { ServerError } from "../server/request.js";
import { openTail } from "../server/tail.js";
import { rowToJson } from "../text/json.js";

/**
 * @import { Row } from "../server/query.js"
 * @import { Search } from "./search.js"
 */

export const MAX_LIVE_ROWS = 100;
const RECONNECT_MILLISECONDS = 2000;
/** For so long after connecting, the tail may repeat a row that the query gave. */
const OVERLAP_MILLISECONDS = 1000;
const PASSING_ERRORS = ["unreachable", "not_ready", "unavailable", "overloaded", "cancelled"];

export class LiveRows {
  isConnected = false;
  /** Rows that the server skipped, since they came faster than we read. */
  missed = 0;
  /** Rows that have arrived since take(). */
  waiting = 0;
  /** @type {Row[]} */
  #taken = [];
  /** @type {Row[]} */
  #arrived = [];
  #search;

  /** @param {Search} search */
  constructor(search) {
    this.#search = search;
  }

  /**
   * Runs until the signal ends it or the server refuses, and reconnects meanwhile.
   * @param {() => Promise<Row[]>} loadRecent Fills the list after each connection.
   * @param {AbortSignal} signal
   */
  async follow(loadRecent, signal) {
    for (;;) {
      const connection = new AbortController();
      try {
        await this.#read(loadRecent, AbortSignal.any([signal, connection.signal]));
      } catch (error) {
        if (!(error instanceof ServerError && PASSING_ERRORS.includes(error.code))) throw error;
      } finally {
        connection.abort();
        this.isConnected = false;
      }
      await sleep(RECONNECT_MILLISECONDS, signal);
    }
  }

  /** The list: the latest to arrive first, and those that arrived together by their time. */
  take() {
    const { time = "" } = this.#search.table;
    /** @param {Row} row */
    const timeOf = (row) => Date.parse(String(row.get(time))) || 0;
    const arrived = this.#arrived.reverse().sort((a, b) => timeOf(b) - timeOf(a));
    this.#taken = [...arrived, ...this.#taken].slice(0, MAX_LIVE_ROWS);
    this.#arrived = [];
    this.waiting = 0;
    return this.#taken;
  }

  /**
   * The tail opens first, so that no row falls between the two. A row may then be in both.
   * @param {() => Promise<Row[]>} loadRecent
   * @param {AbortSignal} signal
   */
  async #read(loadRecent, signal) {
    const { table, conditions } = this.#search;
    const batches = await openTail(table.name, conditions.join(" AND "), signal);
    this.#taken = await loadRecent();
    this.#arrived = [];
    this.waiting = 0;
    this.isConnected = true;
    const recent = new Set(this.#taken.map(rowToJson));
    const overlapEnds = performance.now() + OVERLAP_MILLISECONDS;
    for await (const { rows, missed } of batches) {
      if (performance.now() > overlapEnds) recent.clear();
      const fresh = recent.size > 0 ? rows.filter((row) => !recent.delete(rowToJson(row))) : rows;
      this.#arrived = [...this.#arrived, ...fresh].slice(-MAX_LIVE_ROWS);
      this.waiting += fresh.length;
      this.missed += missed;
    }
  }
}
