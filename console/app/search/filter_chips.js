import { button, el } from "../ui/dom.js";
import { iconButton } from "../ui/icons.js";
import { labelOf } from "./values.js";

/** @import { Actions, Filter } from "./state.js" */

/**
 * A click inverts a filter, and its cross removes it.
 * @param {Filter[]} filters
 * @param {Actions} actions
 */
export function filterChips(filters, actions) {
  const chips = filters.map((filter, index) => {
    const { field, value, excludes, isWords } = filter;
    const name = `${field}: ${labelOf(value)}`;
    const invert = () =>
      actions.update({ filters: filters.with(index, { ...filter, excludes: !excludes }) });
    const remove = () => actions.update({ filters: filters.toSpliced(index, 1) });
    const [is, isNot] = isWords ? ["has", "lacks"] : ["=", "≠"];
    const text = [`${field} ${excludes ? isNot : is} `, el("b", {}, labelOf(value))];
    return el(
      "span",
      { class: excludes ? "chip excludes" : "chip" },
      button(text, invert, { title: `Invert ${name}` }),
      iconButton("close", `Remove ${name}`, remove),
    );
  });
  const clear = button("Clear all", () => actions.update({ filters: [] }), { class: "quiet" });
  return filters.length > 1 ? [...chips, clear] : chips;
}
