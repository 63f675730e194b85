// Runs the real server and a real Chromium, on loopback. By hand, after a build:
//
//   node console/tests/console.test.js
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const BUILD = process.env.BUILD_DIR ?? fileURLToPath(new URL("../../build", import.meta.url));
/** Only a test that is failing waits so long. */
const PATIENCE = 30_000;

export class Server {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), "hermod-console-"));
  #process;
  #port = 0;
  token;

  constructor(config = "") {
    fs.writeFileSync(path.join(this.#folder, "hermod.toml"), config);
  }

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** Takes a free port the first time, and keeps it. */
  async start(...flags) {
    const options = [
      "--data",
      "data",
      "--config",
      "hermod.toml",
      "--listen",
      `127.0.0.1:${this.#port}`,
    ];
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !name.startsWith("HERMOD_")),
    );
    this.#process = spawn(path.resolve(BUILD, "hermod"), ["serve", ...options, ...flags], {
      cwd: this.#folder,
      env,
    });
    let log = "";
    for (const stream of [this.#process.stdout, this.#process.stderr])
      stream.on("data", (text) => (log += text));
    await eventually(() => assert.match(log, /ready at http:\/\/127\.0\.0\.1:\d+\D/));
    this.#port = Number(/ready at http:\/\/127\.0\.0\.1:(\d+)/.exec(log)[1]);
    return this;
  }

  async kill() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async discard() {
    await this.kill();
    fs.rmSync(this.#folder, { recursive: true });
  }

  async #post(route, body) {
    const headers = {
      Connection: "close",
      ...(this.token && { Authorization: `Bearer ${this.token}` }),
    };
    const response = await fetch(this.url + route, { method: "POST", body, headers });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return JSON.parse(text);
  }

  async sql(statement) {
    return (await this.#post("/v1/sql", statement)).rows;
  }

  /** A row that is a string is sent as it is. */
  async write(table, rows) {
    const lines = rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row)));
    await this.#post(`/v1/tables/${encodeURIComponent(table)}/rows?wait=visible`, lines.join("\n"));
  }
}

export function launchBrowser() {
  const found = () =>
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found(),
    args: ["--disable-gpu"],
  });
}

/**
 * A page with storage of its own. The test fails if a script throws, breaks the page's security
 * policy, opens an alert or asks anything of another server.
 */
export async function openPage(test, browser, server, link, options = {}) {
  const page = await browser.newPage({ timezoneId: "UTC", ...options });
  page.setDefaultTimeout(PATIENCE);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on(
    "request",
    (request) => request.url().includes(server.url) || problems.push(request.url()),
  );
  page.on("console", (message) => {
    const isRefusal =
      message.text().startsWith("Failed to load resource") &&
      message.location().url.includes("/v1/");
    if (message.type() === "error" && !isRefusal) problems.push(message.text());
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(`${server.url}/${link}`);
  return page;
}

export function linkTo(view, params) {
  return `#${view}?${new URLSearchParams(params)}`;
}

export function paramsOf(page) {
  return new URLSearchParams(page.url().split("?")[1]);
}

export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}

/** Waits until the elements that the selector finds have just these texts. */
export function shows(page, selector, ...texts) {
  return eventually(async () =>
    assert.deepEqual(await page.locator(selector).allTextContents(), texts),
  );
}

/** Waits for a search's count and its rows, which load side by side. */
export function finds(page, total) {
  return shows(page, '.view[aria-busy="false"] .total', total);
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).first().click();
}

/** The series of the chart on the page, as Chart.js has them. */
export function chartData(page) {
  return page.locator("canvas").evaluate((canvas) => {
    const { datasets } = globalThis.Chart.getChart(canvas).data;
    return Object.fromEntries(datasets.map(({ label, data }) => [label, data]));
  });
}

export async function exported(page, format) {
  await press(page, "Export");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, format)]);
  return fs.readFileSync(await download.path(), "utf8");
}
