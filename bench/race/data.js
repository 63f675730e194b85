// A workload's rows, generated once and kept.
import fs from "node:fs";
import { cache } from "./cache.js";
import { duckdb } from "./engines.js";

// For row i: a fraction, and an integer below n that is small far more often than large.
const MACROS = [
  "unit(i, salt) AS (hash(i * 64 + salt) >> 11) / 9007199254740992",
  "skew(i, salt, n) AS floor(pow(n + 1, unit(i, salt)))::BIGINT - 1",
];

/** @type {<T>(name: string, use: (folder: string) => Promise<T>) => Promise<T>} */
export async function withFolder(name, use) {
  fs.mkdirSync(cache, { recursive: true });
  const folder = fs.mkdtempSync(`${cache}/${name}-`);
  try {
    return await use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @type {(workload: import("./race.js").Workload, rows: number) => Promise<string>} */
export async function dataFile(workload, rows) {
  const file = `${cache}/${workload.table}-${rows}.${workload.extension}`;
  if (fs.existsSync(file)) return file;
  await withFolder("duckdb", async (folder) => {
    const engine = await duckdb(folder);
    for (const macro of MACROS) await engine.run(`CREATE MACRO ${macro}`);
    const format = workload.extension === "csv" ? "csv, HEADER" : "json";
    await engine.run(`COPY (${workload.generate(rows)}) TO '${file}.part' (FORMAT ${format})`);
    await engine.close();
  });
  fs.renameSync(`${file}.part`, file);
  return file;
}
