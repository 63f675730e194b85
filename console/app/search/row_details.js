import { rowToJson } from "../text/json.js";
import { SECOND } from "../text/time.js";
import { copyButton } from "../ui/copy_button.js";
import { clip } from "../ui/data_table.js";
import { button, el } from "../ui/dom.js";
import { icon, iconButton } from "../ui/icons.js";
import { rangeOf } from "./time_range.js";
import { filterButton } from "./values.js";

/**
 * @import { Row } from "../server/query.js"
 * @import { Highlighter } from "./highlight.js"
 * @import { Search } from "./search.js"
 * @import { Actions } from "./state.js"
 */

const SURROUNDINGS = 5 * SECOND;

/**
 * Every field of a row, exactly as the server gave it.
 * @param {Row} row
 * @param {Search} search
 * @param {Highlighter} highlight
 * @param {Actions} actions
 */
export function rowDetails(row, search, highlight, actions) {
  const shown = search.columns;
  const entries = [...row].map(([name, value]) => {
    const tools = el(
      "span",
      { class: "tools" },
      filterButton(name, value, false, actions),
      filterButton(name, value, true, actions),
      iconButton("column", `Show ${name} as a column`, () => actions.toggleColumn(name), {
        "aria-pressed": shown.includes(name),
      }),
    );
    const text = highlight(clip(String(value)));
    return el("div", {}, el("dt", {}, tools, name), el("dd", {}, ...text));
  });

  const time = Date.parse(String(row.get(search.table.time ?? "")));
  const showSurroundings = () => {
    const range = rangeOf({ from: time - SURROUNDINGS, to: time + SURROUNDINGS });
    actions.update({ range, query: "", filters: [] });
  };
  const footer = el(
    "div",
    { class: "bar" },
    copyButton("Copy as JSON", () => rowToJson(row)),
    !Number.isNaN(time) && button([icon("clock"), "All rows within 5 seconds"], showSurroundings),
  );
  return el("div", { class: "row-details" }, el("dl", {}, ...entries), footer);
}
