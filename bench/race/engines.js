// The three engines behind one shape.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { requirePeer } from "./cache.js";
import { freePort } from "./ports.js";

/**
 * @typedef {unknown[][]} Rows
 * @typedef {object} Engine
 * @property {(sql: string) => Promise<Rows>} run
 * @property {(table: string, file: string) => Promise<unknown>} load until the rows are on disk
 * @property {(table: string) => Promise<unknown>} merge
 * @property {() => Promise<number>} diskBytes
 * @property {() => number} [peakMemoryBytes]
 * @property {() => Promise<void>} close
 */

/** @param {string} folder */
const sizeOf = (folder) => parseInt(execFileSync("du", ["-sB1", folder], { encoding: "utf8" }));

/**
 * @param {string} folder
 * @returns {Promise<Engine>}
 */
export async function duckdb(folder) {
  const { DuckDBInstance } = requirePeer("@duckdb/node-api");
  const instance = await DuckDBInstance.create(`${folder}/race.duckdb`, {
    autoinstall_known_extensions: "false",
    storage_compatibility_version: "latest",
  });
  const connection = await instance.connect();
  /** @type {Engine["run"]} */
  const run = async (sql) => (await connection.runAndReadAll(sql)).getRowsJson();
  return {
    run,
    async load(table, file) {
      const format = file.endsWith(".csv") ? "csv, HEADER" : "json";
      await run(`COPY ${table} FROM '${file}' (FORMAT ${format})`);
      await run("CHECKPOINT");
    },
    merge: () => run("CHECKPOINT"),
    diskBytes: async () => sizeOf(folder),
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/**
 * @param {string} folder
 * @returns {Promise<Engine>}
 */
export async function clickhouse(folder) {
  const session = new (requirePeer("chdb").Session)(folder);
  /** @type {Engine["run"]} */
  const run = async (sql) => {
    const lines = session.query(sql, "JSONCompactEachRow").split("\n");
    return lines.filter(Boolean).map(JSON.parse);
  };
  await run("SET date_time_input_format = 'best_effort', session_timezone = 'UTC'");
  // No engine may remember a filter's result.
  await run("SET use_query_condition_cache = 0");
  return {
    run,
    load(table, file) {
      const format = file.endsWith(".csv") ? "CSVWithNames" : "JSONEachRow";
      return run(`INSERT INTO ${table} FROM INFILE '${file}' FORMAT ${format}`);
    },
    merge: (table) => run(`OPTIMIZE TABLE ${table} FINAL`),
    async diskBytes() {
      const [[bytes]] = await run("SELECT sum(bytes_on_disk) FROM system.parts WHERE active");
      return Number(bytes);
    },
    close: async () => session.close(),
  };
}

/** @param {() => Promise<unknown>} probe */
async function untilItSucceeds(probe) {
  for (let tries = 1; ; tries++) {
    try {
      return await probe();
    } catch (error) {
      if (tries === 300) throw error;
      await sleep(100);
    }
  }
}

/**
 * The real server, over HTTP and with its binlog on. HERMOD_* variables reach it as its settings.
 * @param {string} folder
 * @param {Record<string, string>} variables
 * @returns {Promise<Engine & {metrics: () => Promise<string>}>}
 */
export async function hermod(folder, variables = {}) {
  const program = process.env.HERMOD ?? "build/hermod";
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const server = spawn(program, ["serve", "--data", folder, "--listen", address], {
    stdio: "ignore",
    env: { ...process.env, ...variables },
  });
  await once(server, "spawn");
  const exited = once(server, "exit");
  const kill = () => server.kill("SIGKILL");
  process.on("exit", kill);

  const agent = new http.Agent({ keepAlive: true });
  /** @type {(method: string, path: string, body?: string) => Promise<string>} */
  const request = async (method, path, body) => {
    const [reply] = await once(http.request(url + path, { method, agent }).end(body), "response");
    const answer = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`HTTP ${reply.statusCode} ${answer}`);
    return answer;
  };
  await untilItSucceeds(() => request("GET", "/readyz"));

  /** @type {Engine["run"]} */
  const run = async (sql) => JSON.parse(await request("POST", "/v1/sql", sql)).rows;
  return {
    run,
    async load(table, file) {
      const loader = spawn(program, ["load", "--url", url, table, file], { stdio: "ignore" });
      const [status] = await once(loader, "exit");
      if (status !== 0) throw new Error(`hermod load exited with ${status}`);
      await run(`FLUSH TABLE ${table}`);
    },
    merge: (table) => run(`OPTIMIZE TABLE ${table}`),
    diskBytes: async () => sizeOf(folder),
    metrics: () => request("GET", "/metrics"),
    peakMemoryBytes() {
      const status = fs.readFileSync(`/proc/${server.pid}/status`, "utf8");
      return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]);
    },
    async close() {
      agent.destroy();
      server.kill("SIGTERM");
      await exited;
      process.off("exit", kill);
    },
  };
}
