import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { describe, it } from "node:test";
import { eventually, finds, openPage, press, Server, shows } from "./support.js";

const ADMIN = "admin-0123456789abcdef";
const READER = "reader-0123456789abcdef";
const TOKENS = `
[[tokens]]
token = "${ADMIN}"
role = "admin"

[[tokens]]
token = "${READER}"
role = "read"
tables = ["open"]
`;

export function describeOperating({ browser }) {
  async function ownServer(test, config, ...flags) {
    const server = new Server(config);
    test.after(() => server.discard());
    return server.start(...flags);
  }

  describe("Operating", { concurrency: 1 }, () => {
    it("shows how to send the first row, and follows it through a restart", async (test) => {
      const server = await ownServer(test);
      const page = await openPage(test, browser, server, "");
      execSync(await page.locator(".snippet pre").first().textContent(), { stdio: "pipe" });
      await page.locator(".line", { hasText: "Hello from curl" }).waitFor();

      await shows(page, ".note", "Following");
      await server.kill();
      await shows(page, ".note", "Connecting…");
      await server.start();
      await server.write("logs", [{ message: "back again" }]);
      await page.locator(".line", { hasText: "back again" }).waitFor();
      assert.equal(await page.locator(".line").count(), 2);
    });

    it("shows phases, sources, rejects, jobs and nodes as they change", async (test) => {
      const server = await ownServer(test, "", "--demo");
      await server.write("t", [{ n: 1 }, "<b>not JSON</b>", { n: 2 }]);
      await server.sql("FLUSH TABLE t");
      await server.sql("COMMIT TABLE _rejects");
      const page = await openPage(test, browser, server, "#status");
      const cells = (panel, text) =>
        page
          .locator(`.panel[aria-label=${panel}] tbody tr`, { hasText: text })
          .first()
          .locator("td")
          .allTextContents();
      await shows(page, '[aria-label="Rejected rows"] strong', "1");
      await shows(page, '[aria-label="Rejects"] code', "<b>not JSON</b>");
      await eventually(async () => {
        assert.deepEqual((await cells("Tables", /^t/)).slice(0, 5), ["t", "2", "", "2", ""]);
        assert.deepEqual((await cells("Jobs", /\dtflush/)).slice(1, 4), ["t", "flush", "done"]);
        assert.deepEqual((await cells("Sources", "demo_logs")).slice(3, 5), ["running", "4"]);
        assert.equal(
          (await cells("Nodes"))[0],
          (await server.sql("SELECT name FROM _nodes"))[0][0],
        );
      });
      assert.equal(await page.getByRole("alert").count(), 0);
      await server.sql("PAUSE SOURCE demo_logs");
      await shows(page, '[aria-label="Sources"] .tag', "paused");
    });

    it("asks for a token, and shows what that reaches", async (test) => {
      const server = await ownServer(test, TOKENS);
      server.token = ADMIN;
      await server.write("open", [{ n: 1 }]);
      await server.write("secret", [{ n: 2 }]);
      const page = await openPage(test, browser, server, "#search?live=1");
      const signIn = async (token) => {
        await page.getByLabel("Token").fill(token);
        await page.keyboard.press("Enter");
      };
      await signIn("wrong");
      await shows(page, "dialog .bad", "The server does not know that token.");
      await signIn(READER);
      await shows(page, "option", "open");
      await shows(page, ".note", "Following");
      assert.doesNotMatch(
        await page.evaluate(() => location.href + JSON.stringify(localStorage)),
        /reader/,
      );

      await page.reload();
      await finds(page, "1 row");
      await press(page, "Sign out");
      await page.getByText("This server needs one of the tokens").waitFor();
    });
  });
}
