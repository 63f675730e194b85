// Marks what a query found.
import { meaningfulTokens, unquote } from "../text/sql_tokens.js";
import { el } from "../ui/dom.js";

/**
 * @import { SearchState } from "./state.js"
 * @typedef {(text: string) => (Node | string)[]} Highlighter
 */

// As in the index: a word is a run of letters and digits, or one CJK character.
const CJK = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Bopomofo}ー]`;
const LETTER = String.raw`[[\p{L}\p{N}]--${CJK}]`;
const SEPARATOR = String.raw`[^\p{L}\p{N}]`;
const WORD = new RegExp(`${CJK}|${LETTER}+`, "gv");
const WORD_EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;
const TERM = /"[^"]*"\*?|[()]|-(?=[^\s\-)])|[^\s()"]+/g;

/**
 * @param {Pick<SearchState, "query" | "isSql" | "filters">} state
 * @returns {Highlighter}
 */
export function highlighterFor({ query, isSql, filters }) {
  const typed = isSql ? patternsOfSql(query) : patternsOfWords(query);
  const filtered = filters
    .filter(({ isWords, excludes }) => isWords && !excludes)
    .flatMap(({ value }) => patternsOfWords(String(value)));
  const patterns = [...typed, ...filtered].filter(Boolean);
  if (patterns.length === 0) return (text) => [text];
  const longestFirst = patterns.sort((a, b) => b.length - a.length);
  const found = new RegExp(`(${longestFirst.join("|")})`, "iv");
  return (text) =>
    text.split(found).map((part, index) => (index % 2 ? el("mark", {}, part) : part));
}

/**
 * One for each term that is not negated.
 * @param {string} query
 */
function patternsOfWords(query) {
  const patterns = [];
  const groupsNegated = [];
  let negated = false;
  for (const [term] of query.matchAll(TERM)) {
    if (term === "-" || term === "NOT") {
      negated = !negated;
      continue;
    }
    if (term === "(") groupsNegated.push(negated);
    else if (term === ")") groupsNegated.pop();
    else if (!negated && term !== "OR" && term !== "AND") patterns.push(patternOfPhrase(term));
    negated = groupsNegated.at(-1) ?? false;
  }
  return patterns;
}

/** @param {string} term */
function patternOfPhrase(term) {
  const words = term.match(WORD);
  if (!words) return "";
  const ending = /\*"?$/.test(term) ? `${LETTER}*` : WORD_EDGE;
  return WORD_EDGE + words.join(`${WORD_EDGE}${SEPARATOR}*`) + ending;
}

/**
 * For the strings of match(..., 'words') and LIKE '%piece%'.
 * @param {string} clause
 */
function patternsOfSql(clause) {
  const tokens = meaningfulTokens(clause);
  const texts = tokens.map(({ text }) => text.toUpperCase());
  return tokens.flatMap(({ kind, text }, index) => {
    if (kind !== "string") return [];
    const isLike = ["LIKE", "ILIKE"].includes(texts[index - 1]);
    const operator = isLike ? index - 1 : texts.lastIndexOf("(", index) - 1;
    if (texts[operator - 1] === "NOT") return [];
    if (isLike) return unquote(text).split(/[%_]/).map(escapePattern);
    return texts[operator] === "MATCH" ? patternsOfWords(unquote(text)) : [];
  });
}

/** @param {string} text */
function escapePattern(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
