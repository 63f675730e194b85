import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { chartData, eventually, exported, linkTo, paramsOf, press, shows } from "./support.js";

export function describeSql({ server, open }) {
  const run = async (page, sql) => {
    await page.getByLabel("SQL").fill(sql);
    await page.keyboard.press("Control+Enter");
  };

  describe("SQL", { concurrency: 1 }, () => {
    before(async () => {
      await server.sql("CREATE TABLE sales (day TIMESTAMP, shop VARCHAR, amount BIGINT)");
      await server.sql(`INSERT INTO sales VALUES
        ('2026-03-02', 'north', 5), ('2026-03-01', 'north', 3), ('2026-03-01', '=1+1', 9007199254740993)`);
    });

    it("shows a result as a table, a chart, a plan and a file", async (test) => {
      const page = await open(test, "#sql");
      await run(
        page,
        "SELECT 1;\nSELECT shop, amount, '<b>;', NULL FROM sales ORDER BY 2 DESC LIMIT 1;",
      );
      await shows(page, ".data td", "=1+1", "9007199254740993", "<b>;", "NULL");
      assert.match(await exported(page, "CSV for spreadsheets"), /\n'=1\+1,9007199254740993,/);

      await page
        .getByLabel("SQL")
        .fill("SELECT day, shop, amount % 10 FROM sales ORDER BY day DESC");
      await press(page, "Chart");
      assert.deepEqual(await chartData(page), { north: [3, 5], "=1+1": [3, null] });
      await page.reload();
      assert.deepEqual(await chartData(page), { north: [3, 5], "=1+1": [3, null] });

      await press(page, "Plan");
      const planOf = async (sql) => (await server.sql(sql)).join("\n");
      const plan = await planOf(`EXPLAIN ${paramsOf(page).get("q")}`);
      await shows(page, ".plan pre", plan);
      await press(page, "Run it, and add rows and times");
      await eventually(async () =>
        assert.notEqual(await page.locator(".plan pre").textContent(), plan),
      );
      await press(page, "Table");
      await shows(page, ".data tbody tr:first-child .varchar", "north");
    });

    it("completes names, and points at a mistake", async (test) => {
      const page = await open(test, "#sql");
      await page.getByTitle("Show rows of sales").waitFor();
      await page.keyboard.press("/");
      await page.keyboard.type("SELECT 'é€' FROM sal");
      await page.keyboard.press("Tab");
      await page.keyboard.type(" WHERE a");
      await eventually(async () => {
        await page.keyboard.press("Backspace");
        await page.keyboard.type("a");
        assert.equal(await page.getByRole("option").first().textContent(), "amountBIGINT");
      });
      await page.keyboard.press("Tab");
      await page.keyboard.type(" > shopp");
      await page.keyboard.press("Control+Enter");
      await shows(page, ".fault", "shopp");
      assert.equal(
        await page.getByLabel("SQL").inputValue(),
        "SELECT 'é€' FROM sales WHERE amount > shopp",
      );
    });

    it("lets no link change anything, and keeps changes out of links", async (test) => {
      await server.sql("CREATE TABLE doomed (n BIGINT)");
      const page = await open(test, linkTo("sql", { q: "DROP TABLE doomed" }));
      await shows(page, ".empty", "Read the statement before you run it.");
      assert.deepEqual(await server.sql("SELECT count(*) FROM doomed"), [[0]]);

      await run(page, "INSERT INTO doomed VALUES (41), (42)");
      await shows(page, ".empty", "Done: 2 rows changed.");
      assert.doesNotMatch(
        await page.evaluate(() => location.href + JSON.stringify(localStorage)),
        /INSERT/,
      );
      await run(page, "SELECT count(*) FROM doomed");
      await shows(page, ".data td", "2");
      await shows(page, ".history > button", "SELECT count(*) FROM doomed");
    });

    it("keeps a selection of several statements out of links", async (test) => {
      const page = await open(test, "#sql");
      const runSelected = async (sql) => {
        await page.getByLabel("SQL").fill(sql);
        await page.getByLabel("SQL").selectText();
        await page.keyboard.press("Control+Enter");
      };
      await runSelected("SELECT ';'; -- alone");
      await shows(page, ".data td", ";");
      await runSelected("SHOW TABLES; CREATE SOURCE s INTO t FROM KAFKA (password = 'hunter2')");
      await page.getByRole("alert").waitFor();
      assert.equal(paramsOf(page).get("q"), "SELECT ';'; -- alone");
      assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /hunter2/);
    });

    it("shows after Back the statement that the result is of", async (test) => {
      const page = await open(test, linkTo("sql", { q: "SELECT 1" }));
      const editor = page.getByLabel("SQL");
      for (const [script, afterBack] of [
        ["SELECT 1 + 1", "SELECT 1"],
        ["SELECT 1;\nSELECT 2", "SELECT 1;\nSELECT 2"],
      ]) {
        await run(page, script);
        await shows(page, ".data td", "2");
        await page.goBack();
        await shows(page, ".data td", "1");
        assert.equal(await editor.inputValue(), afterBack);
      }

      await editor.fill("SELECT 3 + 4");
      await editor.evaluate((input) => input.setSelectionRange(0, "SELECT 3".length));
      await page.keyboard.press("Control+Enter");
      await shows(page, ".data td", "3");
      assert.equal(await editor.inputValue(), "SELECT 3 + 4");
    });

    it("nests block comments as the server does", async (test) => {
      const page = await open(test, "#sql");
      await run(page, "SELECT /* a /* b */ ; it's */ 7 /*/ c /* d */ ; open");
      await shows(page, ".editor .comment", "/* a /* b */ ; it's */", "/*/ c /* d */ ; open");
      await shows(page, ".data td", "7");
    });

    it("keeps a draft, and shows no broken reply as a result", async (test) => {
      const page = await open(test, linkTo("sql", { q: "SELECT 1" }));
      await shows(page, ".data td", "1");
      await page.getByLabel("SQL").fill("SELECT 2");
      await page.getByRole("link", { name: "Status" }).click();
      await page.getByRole("link", { name: "SQL", exact: true }).click();
      assert.equal(await page.getByLabel("SQL").inputValue(), "SELECT 2");

      // A reply that fails or ends midway is never shown as if it were whole.
      const start = '{"columns":[{"name":"n","type":"BIGINT"}],"rows":[\n[1],\n[2]\n';
      await page.route("**/v1/sql", (route) => route.fulfill({ body: start }));
      await run(page, "SELECT 3");
      await shows(page, ".list .notice", "the connection to the server failed");
      const body = `${start}{"error":{"code":"overflow","message":"too large"}}\n`;
      await page.route("**/v1/sql", (route) => route.fulfill({ body }));
      await run(page, "SELECT 4");
      await shows(page, ".list .notice", "too large");
    });

    it("stops reading a large result, and says so", async (test) => {
      await server.write(
        "many",
        Array.from({ length: 10_001 }, (_, n) => ({ n })),
      );
      const page = await open(test, linkTo("sql", { q: "SELECT n FROM many" }));
      await shows(page, ".note", "The first 10,000 rows; Export has them all");
      assert.equal((await exported(page, "JSON lines")).trim().split("\n").length, 10_001);
    });
  });
}
