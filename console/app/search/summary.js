// The line above the histogram: how many rows were found, and what can be done with them.
import { linkTo } from "../state/route.js";
import { formatCount, formatElapsed, formatNumber } from "../text/numbers.js";
import { button, el, fill } from "../ui/dom.js";
import { exportMenu } from "../ui/export_menu.js";
import { iconButton } from "../ui/icons.js";
import { shifted, zoomedOut } from "./time_range.js";

/**
 * @import { LiveRows } from "./live.js"
 * @import { Search } from "./search.js"
 * @import { Actions } from "./state.js"
 * @import { Span } from "./time_range.js"
 */

const MAX_EXPORTED_ROWS = 100_000;

export class Summary {
  #actions;
  /** @type {Search | undefined} */
  #search;
  #total = el("strong", { class: "total" });
  #note = el("span", { class: "note" });
  #resume = button("Resume", () => this.#actions.update({}), { class: "quiet", hidden: true });
  #sqlLink = el("a", { class: "button quiet" }, "Open in SQL");
  #wrap = iconButton("wrap", "Wrap long lines", () => {
    this.#actions.update({ wraps: !this.#search?.state.wraps });
  });
  /** @type {Record<string, () => void>} */
  keys = {
    "[": () => this.#moveTo((span) => shifted(span, -1)),
    "]": () => this.#moveTo((span) => shifted(span, 1)),
    "-": () => this.#moveTo(zoomedOut),
  };
  #moves = el(
    "span",
    { class: "bar" },
    iconButton("left", "Earlier", this.keys["["]),
    iconButton("zoomOut", "Zoom out", this.keys["-"]),
    iconButton("right", "Later", this.keys["]"]),
  );

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const menu = exportMenu(`The first ${formatNumber(MAX_EXPORTED_ROWS)} rows found.`, () => ({
      name: this.#search?.table.name ?? "",
      sql: this.#sql(MAX_EXPORTED_ROWS),
    }));
    const tools = el(
      "div",
      { class: "bar" },
      this.#resume,
      this.#moves,
      this.#wrap,
      this.#sqlLink,
      menu,
    );
    this.element = el("div", { class: "summary" }, this.#total, this.#note, tools);
  }

  /** @param {Search} search */
  show(search) {
    this.#search = search;
    this.#moves.hidden = search.span === null;
    this.#wrap.ariaPressed = String(search.state.wraps);
    this.#sqlLink.href = linkTo("sql", { q: this.#sql(100) });
  }

  /** @param {number | null} total Null while it is being counted. */
  showTotal(total) {
    if (total === null) this.#resume.hidden = true;
    this.#total.ariaBusy = String(total === null);
    if (total !== null) fill(this.#total, formatCount(total, "row"));
  }

  /** @param {number} milliseconds */
  showElapsed(milliseconds) {
    fill(this.#note, `counted in ${formatElapsed(milliseconds)}`);
  }

  /** @param {LiveRows} live */
  showLive({ isConnected, waiting, missed }) {
    const following =
      waiting > 0 ? `Held while you read: ${formatCount(waiting, "new row")}` : "Following";
    const gap = missed > 0 && ` · ${formatCount(missed, "row")} came too fast to show`;
    this.#resume.hidden = waiting === 0;
    fill(this.#note, isConnected ? following : "Connecting…", gap);
  }

  /** @param {(span: Span) => string} rangeAfter */
  #moveTo(rangeAfter) {
    const span = this.#search?.span;
    if (span) this.#actions.update({ range: rangeAfter(span) });
  }

  /** @param {number} limit */
  #sql(limit) {
    const search = this.#search;
    return search?.rowsSql(limit, search.state.columns.length > 0 ? search.columns : []) ?? "";
  }
}
