// Suggests the rest of the word that is being typed into SQL.
import { tokenize } from "../text/sql_tokens.js";
import { el } from "./dom.js";

/** @typedef {{ text: string, detail: string }} Suggestion */

const MAX_SUGGESTIONS = 8;
let listCount = 0;

/**
 * Types the text over the field's selection, so that Undo takes it back.
 * @param {HTMLElement} field
 * @param {string} text
 */
export function typeInto(field, text) {
  field.focus();
  document.execCommand("insertText", false, text);
}

export class Completion {
  /** Belongs in a positioned parent of the field, whose font is monospaced. */
  element = el("ul", {
    class: "completion",
    role: "listbox",
    id: `list${++listCount}`,
    hidden: true,
  });
  #field;
  #candidates;
  /** @type {Suggestion[]} */
  #offered = [];
  #wordStart = 0;
  /** Enter keeps its meaning until an arrow key picks a suggestion. */
  #picked = -1;

  /**
   * @param {HTMLInputElement | HTMLTextAreaElement} field
   * @param {() => Suggestion[]} candidates The best first.
   */
  constructor(field, candidates) {
    this.#field = field;
    this.#candidates = candidates;
    field.setAttribute("aria-autocomplete", "list");
    field.setAttribute("aria-controls", this.element.id);
    field.addEventListener("input", () => this.#suggest());
    field.addEventListener("keydown", (event) => this.#onKey(/** @type {KeyboardEvent} */ (event)));
    for (const name of ["blur", "pointerdown"]) field.addEventListener(name, () => this.#offer([]));
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  #suggest() {
    const field = this.#field;
    const before = field.value.slice(0, field.selectionStart ?? 0);
    const token = tokenize(before).at(-1);
    if (!token || !["word", "keyword"].includes(token.kind)) return this.#offer([]);
    const word = token.text.toLowerCase();
    const fitting = this.#candidates().filter(({ text }) => {
      const spelling = text.toLowerCase().replace(/^"/, "");
      return spelling.startsWith(word) && spelling !== word;
    });
    const lines = before.slice(0, token.start).split("\n");
    const column = lines[lines.length - 1].length;
    this.element.style.setProperty("--x", `calc(${column}ch - ${field.scrollLeft}px)`);
    this.element.style.setProperty("--y", `calc(${lines.length}lh - ${field.scrollTop}px)`);
    this.#wordStart = token.start;
    this.#offer(fitting.slice(0, MAX_SUGGESTIONS));
  }

  /**
   * @param {Suggestion[]} suggestions
   * @param {number} picked
   */
  #offer(suggestions, picked = -1) {
    this.#offered = suggestions;
    this.#picked = picked;
    const options = suggestions.map(({ text, detail }, index) => {
      const attributes = {
        role: "option",
        id: `${this.element.id}-${index}`,
        "aria-selected": index === picked,
        onclick: () => this.#take(index),
      };
      return el("li", attributes, text, el("small", {}, detail));
    });
    this.element.replaceChildren(...options);
    this.element.hidden = options.length === 0;
    this.#field.setAttribute("aria-activedescendant", options[picked]?.id ?? "");
  }

  /** @param {number} index */
  #take(index) {
    this.#field.setSelectionRange(this.#wordStart, this.#field.selectionStart);
    typeInto(this.#field, this.#offered[index].text);
    this.#offer([]);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const count = this.#offered.length;
    if (count === 0) return;
    if (event.key === "ArrowDown") {
      this.#offer(this.#offered, (this.#picked + 1) % count);
    } else if (event.key === "ArrowUp") {
      this.#offer(this.#offered, (this.#picked > 0 ? this.#picked : count) - 1);
    } else if (event.key === "Tab" || (event.key === "Enter" && this.#picked >= 0)) {
      this.#take(Math.max(this.#picked, 0));
    } else {
      this.#offer([]);
      if (event.key !== "Escape") return;
    }
    event.preventDefault();
  }
}
