// The table's fields, each of which opens to its top values among the rows found.
import { formatCompact, formatCount, formatNumber } from "../text/numbers.js";
import { button, el, fill } from "../ui/dom.js";
import { icon, iconButton } from "../ui/icons.js";
import { errorNotice } from "../ui/notices.js";
import { shrinkingLabel } from "../ui/shrinking_label.js";
import { filterButton, labelOf } from "./values.js";

/**
 * @import { Column } from "../server/query.js"
 * @import { Value } from "../text/json.js"
 * @import { Search } from "./search.js"
 * @import { Actions } from "./state.js"
 */

const TOP_VALUES = 8;
const MAX_LISTED = 200;

export class Fields {
  #actions;
  /** @type {Search | undefined} */
  #search;
  #signal = AbortSignal.abort();
  /**
   * The lists of values of the open fields.
   * @type {Map<string, HTMLElement>}
   */
  #open = new Map();
  #list = el("ul");
  #finder = el("input", {
    type: "search",
    placeholder: "Find a field",
    "aria-label": "Find a field",
    oninput: () => this.#draw(),
  });
  element = el("aside", { class: "fields", "aria-label": "Fields" }, this.#finder, this.#list);

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   */
  load(search, signal) {
    const { name, level, origin } = search.table;
    if (name !== this.#search?.table.name) {
      const usual = [level, origin].filter((field) => field !== undefined);
      this.#open = new Map(usual.map((field) => [field, el("ul", { class: "values" })]));
    }
    this.#signal = signal;
    this.show(search);
    for (const field of this.#open.keys()) this.#loadValues(field);
  }

  /**
   * For a search that finds the same rows as the last.
   * @param {Search} search
   */
  show(search) {
    this.#search = search;
    this.#draw();
  }

  #draw() {
    const search = this.#search;
    if (!search) return;
    const wanted = this.#finder.value.trim().toLowerCase();
    const columns = search.table.columns.filter(({ name }) => name.toLowerCase().includes(wanted));
    const unlisted = columns.length - MAX_LISTED;
    const shown = search.columns;
    fill(
      this.#list,
      ...columns.slice(0, MAX_LISTED).map((column) => this.#item(column, shown, search.split)),
      unlisted > 0 && el("li", { class: "hint" }, `and ${formatCount(unlisted, "more field")}`),
    );
  }

  /**
   * @param {Column} column
   * @param {string[]} shown
   * @param {string} split
   */
  #item({ name, type }, shown, split) {
    const values = this.#open.get(name);
    const label = [icon(values ? "down" : "right"), shrinkingLabel(name), el("small", {}, type)];
    const toggleSplit = () => this.#actions.update({ split: name === split ? "" : name });
    const heading = el(
      "div",
      { class: "field" },
      button(label, () => this.#toggle(name), {
        title: `Top values of ${name}`,
        "aria-expanded": values !== undefined,
      }),
      iconButton("split", `Colour the histogram by ${name}`, toggleSplit, {
        "aria-pressed": name === split,
      }),
      iconButton("column", `Show ${name} as a column`, () => this.#actions.toggleColumn(name), {
        "aria-pressed": shown.includes(name),
      }),
    );
    return el("li", {}, heading, values);
  }

  /** @param {string} field */
  #toggle(field) {
    if (!this.#open.delete(field)) {
      this.#open.set(field, el("ul", { class: "values" }));
      this.#loadValues(field);
    }
    this.#draw();
  }

  /** @param {string} field */
  async #loadValues(field) {
    const list = this.#open.get(field);
    const signal = this.#signal;
    if (!list || !this.#search) return;
    list.ariaBusy = "true";
    try {
      const top = await this.#search.topValues(field, TOP_VALUES, signal);
      const items = top.map(({ value, count }) => this.#value(field, value, count, top[0].count));
      fill(list, ...items, top.length === 0 && el("li", { class: "hint" }, "No values"));
    } catch (error) {
      if (signal.aborted) return;
      fill(list, el("li", {}, errorNotice(error)));
    }
    list.ariaBusy = "false";
  }

  /**
   * @param {string} field
   * @param {Value} value
   * @param {number} count
   * @param {number} topCount
   */
  #value(field, value, count, topCount) {
    const label = [
      shrinkingLabel(labelOf(value)),
      el("small", { title: formatNumber(count) }, formatCompact(count)),
    ];
    const only = button(label, () => this.#actions.addFilter({ field, value, excludes: false }), {
      title: `Only ${field}: ${labelOf(value)}`,
    });
    only.style.setProperty("--share", `${(100 * count) / topCount}%`);
    return el("li", {}, only, filterButton(field, value, true, this.#actions));
  }
}
