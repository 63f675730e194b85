// The race's logs on a real HDFS and a real S3, against the same segments on the local disk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { sameRows } from "./answers.js";
import { dataFile, withFolder } from "./data.js";
import { hermod } from "./engines.js";
import { freePort } from "./ports.js";
import { geometricMean, median, milliseconds, rounded } from "./timing.js";
import logs from "./workloads/logs.js";

/**
 * @typedef {Awaited<ReturnType<typeof hermod>>} Server
 * @typedef {Record<string, string>} Variables
 */

// Each query is timed at least so often and so long.
const RUNS = 9;
const MILLISECONDS = 400;

/** @type {Record<string, (url: string) => Variables>} */
const STORAGES = {
  hdfs: (url) => ({ HERMOD_STORAGE: `${url}/hermod` }),
  s3: (url) => ({
    HERMOD_STORAGE: "s3://hermod/race",
    AWS_ENDPOINT_URL_S3: url,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "hermod",
    AWS_SECRET_ACCESS_KEY: "hermod-test-secret",
    AWS_SESSION_TOKEN: "",
  }),
};

const { values: options } = parseArgs({
  options: { rows: { type: "string" }, storages: { type: "string", default: "hdfs,s3" } },
});
const rows = Number(options.rows ?? logs.rows);
const queries = Object.entries(logs.queries("hermod", rows));

/** @type {(name: string, use: (variables: Variables) => Promise<void>) => Promise<void>} */
const withService = (name, use) =>
  withFolder(name, async (folder) => {
    const service = spawn(`tools/services/${name}.sh`, [folder, `${await freePort()}`], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(service, "exit");
    try {
      for await (const url of createInterface(service.stdout))
        return await use(STORAGES[name](url));
      throw new Error(`${name} did not start`);
    } finally {
      service.kill();
      await exited;
    }
  });

/**
 * A server with an empty data directory, which adopts the table and has nothing cached.
 * @type {<T>(variables: Variables, use: (server: Server) => Promise<T>) => Promise<T>}
 */
const withNewServer = (variables, use) =>
  withFolder("hermod", async (folder) => {
    const server = await hermod(folder, variables);
    return use(server).finally(server.close);
  });

/** @param {Server} server */
async function traffic(server) {
  const metrics = await server.metrics();
  /** @param {RegExp} series */
  const value = (series) => Number(series.exec(metrics)?.[1]);
  return {
    requests: value(/^hermod_storage_requests_total (\S+)/m),
    bytes: value(/^hermod_storage_bytes_total\{direction="received"\} (\S+)/m),
  };
}

/**
 * With the opening of the table's segments, and whatever is read ahead.
 * @type {(server: Server, sql: string, stored: number) => Promise<Record<string, number>>}
 */
async function measureCold(server, sql, stored) {
  const before = await traffic(server);
  const time = await milliseconds(() => server.run(sql));
  const after = await traffic(server);
  return {
    "cold, ms": Math.round(time),
    requests: after.requests - before.requests,
    "% of bytes": rounded((100 * (after.bytes - before.bytes)) / stored),
  };
}

/**
 * The two take turns, so that other work on the machine slows both alike.
 * @type {(local: Server, remote: Server, sql: string) => Promise<number[]>}
 */
async function measureWarm(local, remote, sql) {
  if (!sameRows(await local.run(sql), await remote.run(sql))) {
    throw new Error(`the offloaded table gives another answer to ${sql}`);
  }
  /** @type {number[][]} */
  const times = [[], []];
  const end = performance.now() + MILLISECONDS;
  for (let run = 0; run < RUNS || performance.now() < end; run++) {
    for (const [place, server] of [local, remote].entries()) {
      times[place].push(await milliseconds(() => server.run(sql)));
    }
  }
  return times.map(median);
}

/** @type {(name: string, local: Server, variables: Variables) => Promise<void>} */
async function compare(name, local, variables) {
  const [[stored]] = await local.run("SELECT sum(bytes) FROM _segments");
  /** @type {Record<string, Record<string, number>>} */
  const table = {};
  for (const [label, sql] of queries) {
    table[label] = await withNewServer(variables, (server) =>
      measureCold(server, sql, Number(stored)),
    );
  }
  await withNewServer(variables, async (remote) => {
    for (const [label, sql] of queries) {
      const [localTime, remoteTime] = await measureWarm(local, remote, sql);
      table[label]["local, ms"] = rounded(localTime);
      table[label]["warm, ms"] = rounded(remoteTime);
      table[label]["warm / local"] = rounded(remoteTime / localTime);
    }
  });
  console.log(`logs on ${name}: ${rows} rows, ${Math.round(Number(stored) / 1e6)} MB`);
  console.table(table);
  const ratios = Object.values(table).map((row) => row["warm / local"]);
  console.log(`warm / local: ${rounded(geometricMean(ratios))}, at worst ${Math.max(...ratios)}`);
}

/** @type {(original: string, variables: Variables) => Promise<void>} */
const offloadCopy = (original, variables) =>
  withFolder("hermod", async (folder) => {
    fs.cpSync(original, folder, { recursive: true });
    const server = await hermod(folder, variables);
    const time = await milliseconds(() => server.run("OFFLOAD TABLE logs")).finally(server.close);
    console.log(`OFFLOAD took ${rounded(time / 1000)} s`);
  });

await withFolder("hermod", async (original) => {
  const loader = await hermod(original);
  await loader.run(logs.create.hermod);
  await loader.load(logs.table, await dataFile(logs, rows));
  await loader.merge(logs.table);
  await loader.close();
  for (const name of options.storages.split(",")) {
    await withService(name, async (variables) => {
      await offloadCopy(original, variables);
      const local = await hermod(original);
      await compare(name, local, variables).finally(local.close);
    });
  }
});
