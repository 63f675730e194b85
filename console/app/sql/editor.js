// A transparent text area over a coloured copy of its text.
import { tokenize } from "../text/sql_tokens.js";
import { Completion, typeInto } from "../ui/completion.js";
import { el } from "../ui/dom.js";
import { statementAt } from "./statements.js";

/**
 * @import { Suggestion } from "../ui/completion.js"
 * @import { Statement } from "./statements.js"
 */

const COLORED_KINDS = ["comment", "string", "number", "keyword"];
/** A longer text is left plain, to keep typing quick. */
const MAX_COLORED_LENGTH = 50_000;

export class Editor {
  #colors = el("pre", { "aria-hidden": true });
  #input = el("textarea", {
    "aria-label": "SQL",
    placeholder: "SELECT …",
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    oninput: () => this.#paint(),
    onscroll: () => this.#align(),
  });

  /**
   * @param {() => void} onRun
   * @param {() => Suggestion[]} suggestions
   */
  constructor(onRun, suggestions) {
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      onRun();
    });
    const completion = new Completion(this.#input, suggestions);
    this.element = el("div", { class: "editor" }, this.#colors, this.#input, completion.element);
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#paint();
  }

  /**
   * The selection, or the statement at the cursor.
   * @returns {Statement | undefined}
   */
  get statement() {
    const { value, selectionStart: start, selectionEnd: end } = this.#input;
    return start < end ? { sql: value.slice(start, end), start } : statementAt(value, start);
  }

  focus() {
    this.#input.focus();
  }

  /** @param {string} text */
  insert(text) {
    typeInto(this.#input, text);
  }

  /**
   * Unlike setting the text, this can be undone.
   * @param {string} text
   */
  replace(text) {
    this.#input.select();
    this.insert(text);
  }

  /**
   * Underlines the token there until the text changes, and puts the cursor before it.
   * @param {number} index
   */
  markFault(index) {
    this.#paint(index);
    this.#input.setSelectionRange(index, index);
    this.focus();
  }

  #paint(fault = -1) {
    const parts = this.text.length > MAX_COLORED_LENGTH ? [this.text] : colored(this.text, fault);
    this.#colors.replaceChildren(...parts);
    this.#align();
  }

  #align() {
    this.#colors.scrollTo(this.#input.scrollLeft, this.#input.scrollTop);
  }
}

/**
 * @param {string} sql
 * @param {number} fault
 */
function colored(sql, fault) {
  return tokenize(sql).map(({ kind, text, start }) => {
    if (start <= fault && fault < start + text.length) return el("span", { class: "fault" }, text);
    return COLORED_KINDS.includes(kind) ? el("span", { class: kind }, text) : text;
  });
}
