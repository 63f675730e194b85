// The tables with their columns, and the history. It also knows what to suggest in the editor.
import { listColumns, listTables } from "../server/catalog.js";
import { quoteNameIfNeeded } from "../text/sql_quoting.js";
import { KEYWORDS } from "../text/sql_tokens.js";
import { button, el, fill } from "../ui/dom.js";
import { icon, iconButton } from "../ui/icons.js";
import { errorNotice } from "../ui/notices.js";
import { shrinkingLabel } from "../ui/shrinking_label.js";
import { forgetStatements, recentStatements } from "./history.js";

/**
 * @import { Column } from "../server/query.js"
 * @import { Suggestion } from "../ui/completion.js"
 */

const SYSTEM_TABLES = "_tables _columns _segments _rejects _sources _jobs _queries _nodes".split(
  " ",
);
const MAX_LISTED = 200;

export class Sidebar {
  #onName;
  #onStatement;
  /** @type {string[]} */
  #tables = [];
  /**
   * Of the tables that have been opened here or named in the editor.
   * @type {Map<string, Column[]>}
   */
  #columns = new Map();
  /** @type {Set<string>} */
  #open = new Set();
  #tableList = el("ul");
  #history = el("section", { class: "history" });
  element = el(
    "aside",
    { class: "fields" },
    el("h2", {}, "Tables"),
    this.#tableList,
    this.#history,
  );

  /**
   * @param {(name: string) => void} onName Given a name as SQL spells it.
   * @param {(sql: string) => void} onStatement
   */
  constructor(onName, onStatement) {
    this.#onName = onName;
    this.#onStatement = onStatement;
  }

  async load() {
    this.showHistory();
    try {
      this.#tables = [...(await listTables()), ...SYSTEM_TABLES];
      this.#columns.clear();
      await Promise.all([...this.#open].map((table) => this.#learnColumns(table)));
      this.#drawTables();
    } catch (error) {
      fill(this.#tableList, el("li", {}, errorNotice(error)));
    }
  }

  showHistory() {
    const entries = recentStatements().map((sql) =>
      button(sql.replace(/\s+/g, " "), () => this.#onStatement(sql), { title: sql }),
    );
    const forget = () => {
      forgetStatements();
      this.showHistory();
    };
    const heading = el("h2", {}, "History", iconButton("close", "Clear the history", forget));
    fill(this.#history, entries.length > 0 && heading, ...entries);
  }

  /**
   * The columns of a table that the text has just come to name are there by the next keystroke.
   * @param {string} text
   * @returns {Suggestion[]}
   */
  suggestionsFor(text) {
    const named = this.#tables.filter((table) => text.includes(table));
    for (const table of named) this.#learnColumns(table);
    const columns = named.flatMap((table) => this.#columns.get(table) ?? []);
    const types = new Map(columns.map(({ name, type }) => [name, type]));
    return [
      ...[...types].map(([name, type]) => ({ text: quoteNameIfNeeded(name), detail: type })),
      ...this.#tables.map((name) => ({ text: quoteNameIfNeeded(name), detail: "table" })),
      ...KEYWORDS.map((keyword) => ({ text: keyword, detail: "" })),
    ];
  }

  /**
   * A table that cannot be described has none; a statement on it will say why.
   * @param {string} table
   */
  async #learnColumns(table) {
    if (this.#columns.has(table)) return;
    this.#columns.set(table, []);
    this.#columns.set(table, await listColumns(table).catch(() => []));
  }

  #drawTables() {
    const unlisted = this.#tables.length - MAX_LISTED;
    fill(
      this.#tableList,
      ...this.#tables.slice(0, MAX_LISTED).map((table) => this.#item(table)),
      unlisted > 0 && el("li", { class: "hint" }, "SHOW TABLES lists the rest"),
    );
  }

  /** @param {string} table */
  #item(table) {
    const isOpen = this.#open.has(table);
    const toggle = async () => {
      if (!this.#open.delete(table)) this.#open.add(table);
      await this.#learnColumns(table);
      this.#drawTables();
    };
    const sample = `SELECT * FROM ${quoteNameIfNeeded(table)} LIMIT 100`;
    const heading = el(
      "div",
      { class: "field" },
      button([icon(isOpen ? "down" : "right"), shrinkingLabel(table)], toggle, {
        "aria-expanded": isOpen,
      }),
      iconButton("column", `Show rows of ${table}`, () => this.#onStatement(sample)),
    );
    const columns = (isOpen ? (this.#columns.get(table) ?? []) : []).map(({ name, type }) => {
      const label = [shrinkingLabel(name), el("small", {}, type)];
      const insert = () => this.#onName(quoteNameIfNeeded(name));
      return el("li", {}, button(label, insert, { title: `Insert ${name}` }));
    });
    return el("li", {}, heading, isOpen && el("ul", { class: "values" }, ...columns));
  }
}
