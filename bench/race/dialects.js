// What the engines spell differently, and pieces of the generators.

/** @typedef {Record<import("./race.js").EngineName, string>} Spellings */

/** @type {(column: string, words: string) => Spellings} */
export const allWords = (column, words) => ({
  hermod: `match(${column}, '${words}')`,
  clickhouse: `hasAllTokens(lower(${column}), '${words}')`,
  duckdb: words
    .split(" ")
    .map((word) => `regexp_matches(${column}, '(?i)\\b${word}\\b')`)
    .join(" AND "),
});

/** @type {(column: string, words: string) => Spellings} */
export const phrase = (column, words) => ({
  hermod: `match(${column}, '"${words}"')`,
  clickhouse: `${allWords(column, words).clickhouse} AND ${column} ILIKE '%${words}%'`,
  duckdb: `${column} ILIKE '%${words}%'`,
});

/** @type {(unit: "Minute" | "Hour" | "Day", column: string) => Spellings} */
export const startOf = (unit, column) => ({
  hermod: `date_trunc('${unit.toLowerCase()}', ${column})`,
  clickhouse: `toStartOf${unit}(${column})`,
  duckdb: `date_trunc('${unit.toLowerCase()}', ${column})`,
});

/** @type {(column: string, fraction: number) => Spellings} */
export const quantile = (column, fraction) => ({
  hermod: `quantile_cont(${column}, ${fraction})`,
  clickhouse: `quantileExactInclusive(${fraction})(${column})`,
  duckdb: `quantile_cont(${column}, ${fraction})`,
});

/**
 * For a generator: a skewed integer. Draws with the same salt agree within a row.
 * @type {(salt: number, below: number) => string}
 */
export const number = (salt, below) => `skew(i, ${salt}, ${below})`;

/**
 * For a generator: one of the words, the first most often.
 * @type {(words: string, salt: number) => string}
 */
export function pick(words, salt) {
  const choices = words.split(" ").map((word) => `'${word}'`);
  return `[${choices}][1 + ${number(salt, choices.length)}]`;
}
