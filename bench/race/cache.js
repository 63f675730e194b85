// The peers and the generated files are large, so they live outside the checkout.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

const PEERS = { "@duckdb/node-api": "1.5.6-r.1", chdb: "3.4.0" };

const cacheHome = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache");
export const cache = path.join(cacheHome, "hermod-race");

/**
 * Installs a peer's package on first use.
 * @param {keyof typeof PEERS} name
 * @returns {any}
 */
export function requirePeer(name) {
  fs.mkdirSync(cache, { recursive: true });
  if (!fs.existsSync(path.join(cache, "node_modules", name))) {
    const install = ["install", "--silent", "--prefix", cache, `${name}@${PEERS[name]}`];
    execFileSync("npm", install, { stdio: "inherit" });
  }
  return createRequire(`${cache}/`)(name);
}
