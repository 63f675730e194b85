// Loads one workload into each engine in turn, times its queries, and compares the answers.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { sameRows } from "./answers.js";
import { dataFile, withFolder } from "./data.js";
import * as engines from "./engines.js";
import { geometricMean, median, milliseconds, rounded } from "./timing.js";

/**
 * @typedef {keyof typeof engines} EngineName
 * @typedef {{costs: Record<string, number>, answers: Record<string, unknown[][]>}} Result
 * @typedef {object} Workload
 * @property {string} table
 * @property {"csv" | "ndjson"} extension
 * @property {number} rows by default
 * @property {(rows: number) => string} generate a query for DuckDB, which may use data.js's macros
 * @property {Record<EngineName, string>} create
 * @property {(engine: EngineName, rows: number) => Record<string, string>} queries by "group: name"
 */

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
const file = await dataFile(workload, rows);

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
    costs[label] = median(times);
  }
  return { costs, answers };
}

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
    console.log(`${group} lead: ${rounded(geometricMean(values))}`);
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

/** @type {Map<EngineName, Result>} */
const results = new Map();
for (const name of /** @type {EngineName[]} */ (options.engines.split(","))) {
  await withFolder(name, async (folder) => {
    const engine = await engines[name](folder);
    results.set(name, await measure(name, engine).finally(engine.close));
  });
}
report(results);
compareAnswers(results);
