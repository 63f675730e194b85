// Support tickets: rows of about 1 KB with long prose, optional fields, and times that arrive up
// to five days late. It differs from the logs in kind, and so shows tuning that helps only them.
import { allWords, number, pick, quantile, startOf } from "../dialects.js";

const SYLLABLES = "ba ke li mo nu ra se ti vo zu ber dan fil gor hum jen kal mir nor pas";

/** A word of three syllables out of 8,000, drawn for position `w` of row `i`. */
const word = (() => {
  const rank = "skew(i * 256 + w, 30, 8000)";
  const list = `[${SYLLABLES.split(" ").map((syllable) => `'${syllable}'`)}]`;
  return [1, 20, 400].map((step) => `${list}[1 + ${rank} // ${step} % 20]`).join(" || ");
})();

/** @param {string} length */
const prose = (length) =>
  `array_to_string(list_transform(range(${length}), lambda w: ${word}), ' ')`;

/**
 * Spreads ranks over 32 bits at uneven distances, so that no engine can index an array by them.
 * @param {string} rank
 */
const account = (rank) => `(${rank}::BIGINT * 2654435761 % 4294967291)`;

const columns = `ts TIMESTAMP, ticket VARCHAR, account BIGINT, agent VARCHAR, queue VARCHAR,
  state VARCHAR, urgent BOOLEAN, wait_s DOUBLE, rating BIGINT, url VARCHAR, subject TEXT, body TEXT`;

/** @type {import("../race.js").Workload} */
export default {
  table: "tickets",
  extension: "ndjson",
  rows: 1_000_000,
  generate: (rows) => `
    SELECT strftime(TIMESTAMP '2026-03-06' + to_milliseconds((i * 864e6 / ${rows})::BIGINT
        - ${number(1, 432_000_000)}), '%Y-%m-%dT%H:%M:%S.%gZ') AS ts,
      md5(i::VARCHAR)::UUID::VARCHAR AS ticket,
      ${account(number(2, 200_000))} AS account,
      CASE WHEN unit(i, 3) < 0.7 THEN 'agent-' || ${number(4, 900)} END AS agent,
      ${pick("billing login delivery refunds hardware privacy sales", 5)} AS queue,
      ${pick("closed open waiting escalated", 6)} AS state,
      unit(i, 7) < 0.03 AS urgent,
      -300 * ln(1 - unit(i, 8)) AS wait_s,
      CASE WHEN unit(i, 9) < 0.1 THEN 5 - ${number(10, 5)} END AS rating,
      'https://help.example.com/t/' || i || '?from=' || ${pick("mail web app", 11)} AS url,
      ${prose(`3 + ${number(12, 6)}`)} AS subject,
      ${prose("20 + (unit(i, 13) * 140)::BIGINT")} AS body
    FROM range(${rows}) t(i)`,
  create: {
    hermod: `CREATE TABLE tickets (${columns}) PARTITION BY DAY(ts)`,
    duckdb: `CREATE TABLE tickets (${columns})`,
    clickhouse: `CREATE TABLE tickets (ts DateTime64(3) CODEC(Delta, ZSTD), ticket String CODEC(ZSTD),
      account UInt32, agent LowCardinality(Nullable(String)), queue LowCardinality(String),
      state LowCardinality(String), urgent Bool, wait_s Float64, rating Nullable(UInt8),
      url String CODEC(ZSTD), subject String CODEC(ZSTD), body String CODEC(ZSTD),
      INDEX subjects lower(subject) TYPE text(tokenizer = splitByNonAlpha),
      INDEX bodies lower(body) TYPE text(tokenizer = splitByNonAlpha),
      INDEX ids ticket TYPE bloom_filter(0.001) GRANULARITY 1)
      ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY ts`,
  },
  queries: (engine) => ({
    "search: one ticket": `SELECT * FROM tickets
      WHERE ticket = 'e10adc39-49ba-59ab-be56-e057f20f883e'`,
    "search: one account": `SELECT ts, subject FROM tickets WHERE account = ${account("4321")}
      ORDER BY ts, ticket`,
    "search: two words, newest": `SELECT ticket, subject FROM tickets
      WHERE ${allWords("body", "pasmirke dankeli")[engine]} ORDER BY ts DESC, ticket LIMIT 20`,
    "search: word and fields": `SELECT count(*) FROM tickets
      WHERE ${allWords("subject", "libaba")[engine]} AND urgent AND agent IS NULL`,
    "search: piece of a url": "SELECT count(*) FROM tickets WHERE url LIKE '%7?from=app%'",
    "top: longest waits": `SELECT ticket, url FROM tickets WHERE state = 'open'
      ORDER BY wait_s DESC, ticket LIMIT 50`,
    "aggregate: by hour and queue": `SELECT ${startOf("Hour", "ts")[engine]} AS h, queue, count(*)
      FROM tickets GROUP BY h, queue ORDER BY h DESC, queue LIMIT 50`,
    "aggregate: ratings by agent": `SELECT agent, count(rating) AS n, avg(rating) FROM tickets
      WHERE agent IS NOT NULL GROUP BY agent ORDER BY n DESC, agent LIMIT 20`,
    "aggregate: accounts by queue": `SELECT queue, count(DISTINCT account),
      ${quantile("wait_s", 0.5)[engine]} FROM tickets GROUP BY queue ORDER BY queue`,
    "aggregate: busiest accounts": `SELECT account, count(*) AS n, avg(wait_s) FROM tickets
      GROUP BY account ORDER BY n DESC, account LIMIT 10`,
    "aggregate: account and agent": `SELECT account, agent, count(*) AS n FROM tickets
      WHERE agent IS NOT NULL GROUP BY account, agent ORDER BY n DESC, account, agent LIMIT 10`,
  }),
};
