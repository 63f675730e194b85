// The suites run side by side in one browser, which is slow to start.
import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { describeOperating } from "./operating.js";
import { describeSearch } from "./search.js";
import { describeSql } from "./sql.js";
import { launchBrowser, openPage, Server } from "./support.js";

const browser = await launchBrowser();
const server = await new Server().start();
const open = (test, link, options) => openPage(test, browser, server, link, options);

describe("The console", { concurrency: true }, () => {
  after(() => Promise.all([browser.close(), server.discard()]));

  it("is served under a strict policy, in files that may be kept", async () => {
    const page = await fetch(server.url, { headers: { Accept: "text/html" } });
    assert.match(
      page.headers.get("content-security-policy"),
      /^default-src 'none'; script-src 'self';/,
    );
    assert.equal(page.headers.get("cache-control"), "no-cache");
    const [script] = /console\/\w+\/chart\.min\.js/.exec(await page.text());
    const library = await fetch(`${server.url}/${script}`);
    assert.match(library.headers.get("cache-control"), /immutable/);
    assert.match(await library.text(), /Chart\.js v3/);
    assert.equal((await fetch(`${server.url}/console/0/main.js`)).status, 404);
  });

  describeSearch({ server, open });
  describeSql({ server, open });
  describeOperating({ browser });
});
