// Cuts SQL into tokens as the server does, but accepts anything: it may be half typed.

/**
 * @typedef {object} Token
 * @property {string} kind comment, string, name, number, keyword, word, space or symbol
 * @property {string} text
 * @property {number} start
 */

export const KEYWORDS = `ADD ALL ALTER ANALYZE AND AS ASC ATTACH BACKUP BETWEEN BY CASE CAST COMMIT
  CREATE CURRENT_DATE CURRENT_TIMESTAMP DELETE DESC DESCRIBE DISTINCT DROP ELSE END EXCLUDE EXISTS
  EXPLAIN FALSE FILTER FLUSH FROM GROUP HAVING IF ILIKE IN INNER INSERT INTERVAL INTO IS JOIN KILL
  LEFT LIKE LIMIT NOT NULL NULLS OFFLOAD OFFSET ON OPTIMIZE OR ORDER PARTITION PRIMARY REBUILD
  REFRESH SELECT SET SHOW TABLE TABLES THEN TRUE TRY_CAST UNION UPDATE USING VALUES VIEW WHEN WHERE
  WITH`.split(/\s+/);

const PATTERNS = {
  // Only the opening of a block comment: they nest, which a pattern cannot follow.
  comment: /--.*|\/\*/u,
  string: /(?:'[^']*'?)+/u,
  name: /(?:"[^"]*"?)+|(?:`[^`]*`?)+/u,
  number: /\d[\d_]*(?:\.\d*)?(?:[eE][+-]?\d+)?/u,
  word: /[\p{L}_@][\p{L}\d_@$.]*/u,
  space: /\s+/u,
  symbol: /[^]/u,
};
const KINDS = Object.keys(PATTERNS);
const ALTERNATIVES = Object.values(PATTERNS).map((pattern) => `(${pattern.source})`);
const TOKEN = new RegExp(ALTERNATIVES.join("|"), "yu");

/** @param {string} word */
export function isKeyword(word) {
  return KEYWORDS.includes(word.toUpperCase());
}

/**
 * @param {string} sql
 * @returns {Token[]} Which together spell the text.
 */
export function tokenize(sql) {
  const tokens = [];
  for (let start = 0; start < sql.length;) {
    TOKEN.lastIndex = start;
    const [found, ...groups] = /** @type {RegExpExecArray} */ (TOKEN.exec(sql));
    const kind = KINDS[groups.findIndex((group) => group !== undefined)];
    const text = found === "/*" ? leadingComment(sql.slice(start)) : found;
    tokens.push({ kind: kind === "word" && isKeyword(text) ? "keyword" : kind, text, start });
    start += text.length;
  }
  return tokens;
}

/**
 * The block comment that the text starts with, or all the text if that is never closed.
 * @param {string} text
 */
function leadingComment(text) {
  let depth = 0;
  for (const mark of text.matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return text.slice(0, mark.index + mark[0].length);
  }
  return text;
}

/**
 * Without spaces and comments.
 * @param {string} sql
 */
export function meaningfulTokens(sql) {
  return tokenize(sql).filter(({ kind }) => kind !== "space" && kind !== "comment");
}

/**
 * What a string or a quoted name holds.
 * @param {string} text
 */
export function unquote(text) {
  return text.slice(1, -1).replaceAll(text[0].repeat(2), text[0]);
}
