// Loads one workload into each engine in turn, times its queries, and compares the answers.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { sameRows } from "./answers.js";
import { cache } from "./cache.js";
import * as engines from "./engines.js";

/**
 * @typedef {keyof typeof engines} EngineName
 * @typedef {{costs: Record<string, number>, answers: Record<string, unknown[][]>}} Result
 * @typedef {object} Workload
 * @property {string} table
 * @property {"csv" | "ndjson"} extension
 * @property {number} rows by default
 * @property {(rows: number) => string} generate a query for DuckDB, which may use MACROS
 * @property {Record<EngineName, string>} create
 * @property {(engine: EngineName, rows: number) => Record<string, string>} queries by "group: name"
 */

// For row i: a fraction, and an integer below n that is small far more often than large.
const MACROS = [
  "unit(i, salt) AS (hash(i * 64 + salt) >> 11) / 9007199254740992",
  "skew(i, salt, n) AS floor(pow(n + 1, unit(i, salt)))::BIGINT - 1",
];
const RUNS = 7;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: "string" },
    engines: { type: "string", default: "clickhouse,duckdb,hermod" },
    only: { type: "string", default: "" },
  },
});
/** @type {Workload} */
const workload = (await import(`./workloads/${positionals[0] ?? "logs"}.js`)).default;
const rows = Number(options.rows ?? workload.rows);
const file = `${cache}/${workload.table}-${rows}.${workload.extension}`;

/** @type {<T>(name: EngineName, use: (engine: engines.Engine) => Promise<T>) => Promise<T>} */
async function withEngine(name, use) {
  fs.mkdirSync(cache, { recursive: true });
  const folder = fs.mkdtempSync(`${cache}/${name}-`);
  const engine = await engines[name](folder);
  try {
    return await use(engine);
  } finally {
    await engine.close();
    fs.rmSync(folder, { recursive: true });
  }
}

/** @param {engines.Engine} duckdb */
async function generate(duckdb) {
  for (const macro of MACROS) await duckdb.run(`CREATE MACRO ${macro}`);
  const format = workload.extension === "csv" ? "csv, HEADER" : "json";
  await duckdb.run(`COPY (${workload.generate(rows)}) TO '${file}.part' (FORMAT ${format})`);
  fs.renameSync(`${file}.part`, file);
}

/** @param {() => Promise<unknown>} work */
async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @type {(name: EngineName, engine: engines.Engine) => Promise<Result>} */
async function measure(name, engine) {
  /** @type {Result} */
  const { costs, answers } = { costs: {}, answers: {} };
  await engine.run(workload.create[name]);
  costs["load, ms"] = await milliseconds(() => engine.load(workload.table, file));
  costs["merge, ms"] = await milliseconds(() => engine.merge(workload.table));
  costs["disk, MB"] = (await engine.diskBytes()) / 1e6;
  if (engine.peakMemoryBytes) costs["peak memory, MB"] = engine.peakMemoryBytes() / 1e6;

  for (const [label, sql] of Object.entries(workload.queries(name, rows))) {
    if (!label.includes(options.only)) continue;
    const first = await milliseconds(async () => (answers[label] = await engine.run(sql)));
    const times = [];
    while (times.length < (first > 1000 ? 1 : RUNS)) {
      times.push(await milliseconds(() => engine.run(sql)));
    }
    costs[label] = times.sort((a, b) => a - b)[times.length >> 1];
  }
  return { costs, answers };
}

/** @param {number} value */
const rounded = (value) => Number(value.toFixed(2));

/**
 * The best peer's cost over Hermod's. DuckDB builds no index, so it races only on queries.
 * @type {(label: string, results: Map<EngineName, Result>) => number}
 */
function leadAt(label, results) {
  /** @type {EngineName[]} */
  const peers = label.includes(":") ? ["clickhouse", "duckdb"] : ["clickhouse"];
  const best = Math.min(...peers.map((peer) => results.get(peer)?.costs[label] ?? Infinity));
  return best / (results.get("hermod")?.costs[label] ?? NaN);
}

/** @param {Map<EngineName, Result>} results */
function report(results) {
  /** @type {Record<string, Record<string, number>>} */
  const table = {};
  for (const [name, { costs }] of results) {
    for (const [label, cost] of Object.entries(costs)) (table[label] ??= {})[name] = rounded(cost);
  }
  /** @type {Record<string, number[]>} */
  const leads = {};
  for (const [label, row] of Object.entries(table)) {
    const lead = leadAt(label, results);
    if (!Number.isFinite(lead)) continue;
    row.lead = rounded(lead);
    (leads[label.split(/[:,]/)[0]] ??= []).push(lead);
  }
  const megabytes = Math.round(fs.statSync(file).size / 1e6);
  console.log(`${workload.table}: ${rows} rows, ${megabytes} MB; queries in ms, warm median`);
  console.table(table);
  for (const [group, values] of Object.entries(leads)) {
    const geometricMean = values.reduce((product, lead) => product * lead) ** (1 / values.length);
    console.log(`${group} lead: ${rounded(geometricMean)}`);
  }
}

/** @param {Map<EngineName, Result>} results */
function compareAnswers(results) {
  const [[referee, expected], ...others] = results;
  for (const [name, { answers }] of others) {
    for (const [label, answer] of Object.entries(answers)) {
      if (sameRows(expected.answers[label], answer)) continue;
      console.error(`${name} and ${referee} disagree on "${label}"`);
      process.exitCode = 1;
    }
  }
}

if (!fs.existsSync(file)) await withEngine("duckdb", generate);
/** @type {Map<EngineName, Result>} */
const results = new Map();
for (const name of /** @type {EngineName[]} */ (options.engines.split(","))) {
  results.set(name, await withEngine(name, (engine) => measure(name, engine)));
}
report(results);
compareAnswers(results);
