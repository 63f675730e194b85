import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import {
  chartData,
  eventually,
  exported,
  finds,
  linkTo,
  paramsOf,
  press,
  shows,
} from "./support.js";

const START = Date.parse("2026-03-01T12:00:00Z");
const HOUR = "2026-03-01T12:00:00Z..2026-03-01T13:00:00Z";
/** One every ten seconds for an hour. Each tenth is an error, and each of those has a status. */
const LOGS = Array.from({ length: 360 }, (_, n) => ({
  ts: new Date(START + n * 10_000).toISOString(),
  level: n % 10 === 0 ? "error" : "info",
  service: ["cart", "auth", "search"][n % 3],
  message: n % 10 === 0 ? `Connection refused by db-${n}` : `served connections for user ${n}`,
  n,
  ...(n % 10 === 0 && { status: n % 20 === 0 ? 500 : 503 }),
}));
const MARKUP = `<img src=x onerror=alert(1)> it's "quoted" <script>alert(2)</script>`;

export function describeSearch({ server, open }) {
  const search = (test, params, options) =>
    open(test, linkTo("search", { table: "logs", ...params }), options);
  const submit = async (page, text) => {
    await page.getByLabel("Query").fill(text);
    await page.keyboard.press("Enter");
  };

  describe("Search", { concurrency: 1 }, () => {
    before(() => server.write("logs", LOGS));

    it("finds words and conditions, marks them, and keeps them in the URL", async (test) => {
      const page = await search(test, {});
      await finds(page, "360 rows");
      assert.equal(paramsOf(page).get("range"), "all", "no row is from the last hour");

      await submit(page, '"connection refused" db-35* -(served OR user)');
      await finds(page, "1 row");
      await shows(page, "mark", "Connection refused", "db-350");

      await press(page, "WHERE");
      await submit(
        page,
        "n < 2 AND (match(message, 'connection') OR message LIKE '%erve%') -- why",
      );
      await shows(page, "mark", "erve", "Connection");
      await page.reload();
      await finds(page, "2 rows");
      await page.goBack();
      await finds(page, "1 row");
      assert.match(await page.getByLabel("Query").inputValue(), /^"connection refused"/);

      await press(page, "WHERE");
      await submit(page, "statuss = 500");
      assert.match(await page.getByRole("alert").textContent(), /statuss.*status/);
      assert.equal(await page.locator(".rows").isVisible(), false);
    });

    it("filters by a field's top values", async (test) => {
      const page = await search(test, { range: HOUR, split: "" });
      await page.getByTitle("Top values of status").click();
      await shows(page, '.fields [title^="Only status"]', "(none)324", "50018", "50318");
      await press(page, "Exclude status: 500");
      await finds(page, "342 rows");
      await page.getByTitle("Invert status: 500").click();
      await finds(page, "18 rows");
      await page.getByTitle("Only service: cart").click();
      await finds(page, "6 rows");

      await press(page, "Show n as a column");
      await shows(page, ".line .bigint", "300", "240", "180", "120", "60", "0");
      await page.getByTitle("Reverse the order").click();
      await shows(page, ".line .bigint", "0", "60", "120", "180", "240", "300");
      const [heading, first] = (await exported(page, "CSV")).split("\n");
      assert.equal(heading, "ts,level,service,n,message");
      assert.equal(first, "2026-03-01T12:00:00Z,error,cart,0,Connection refused by db-0");

      await press(page, "Remove status: 500");
      await finds(page, "120 rows");
      await press(page, "Show more");
      await eventually(async () => assert.equal(await page.locator(".line").count(), 120));
      await page.getByRole("link", { name: "Open in SQL" }).click();
      await eventually(async () =>
        assert.match(await page.getByRole("status").textContent(), /^100 rows/),
      );
    });

    it("turns field:value into a filter", async (test) => {
      const page = await search(test, {});
      await finds(page, "360 rows");
      await submit(page, 'refused service:"cart" -status:500 by:db');
      await shows(page, ".chip", "service = cart", "status ≠ 500");
      await finds(page, "6 rows");
      assert.equal(await page.getByLabel("Query").inputValue(), "refused by:db");
    });

    it("finds field:words in that TEXT column alone", async (test) => {
      await server.sql("CREATE TABLE notes (id BIGINT, message TEXT, cause TEXT)");
      await server.sql(`INSERT INTO notes VALUES
        (1, 'read timeout', 'disk'), (2, 'timeout on read', NULL), (3, 'ok', 'timeout'), (4, NULL, 'x')`);
      const page = await search(test, { table: "notes" });
      await finds(page, "4 rows");
      await submit(page, "message:timeout");
      await finds(page, "2 rows");
      await page.reload();
      await shows(page, ".chip", "message has timeout");
      await shows(page, "mark", "timeout", "timeout");
      await page.getByTitle("Invert message: timeout").click();
      await shows(page, ".chip", "message lacks timeout");
      await eventually(async () => {
        const ids = (await page.locator(".others").allTextContents()).join().match(/id=\d/g);
        assert.deepEqual(ids.sort(), ["id=3", "id=4"]);
      });

      await press(page, "Remove message: timeout");
      await submit(page, "message:time* -cause:disk");
      await finds(page, "1 row");
      await shows(page, ".line .text", "timeout on read id=2");
      await press(page, "Clear all");
      await submit(page, 'message:"read timeout"');
      await finds(page, "1 row");
      await shows(page, "mark", "read timeout");
    });

    it("changes columns while a search loads", async (test) => {
      const page = await search(test, { range: HOUR });
      await finds(page, "360 rows");
      let release;
      const released = new Promise((resolve) => (release = resolve));
      await page.route("**/v1/sql", (route) => released.then(() => route.continue()));
      await submit(page, "refused");
      await press(page, "Show n as a column");
      await press(page, "Remove the column level");
      release();
      await finds(page, "36 rows");
      await shows(page, ".rows th", "ts", "service", "n", "message");
    });

    it("zooms to the bars that are dragged over, or chosen by keyboard", async (test) => {
      const page = await search(test, { range: HOUR });
      await shows(page, ".series button", "info324", "error36");
      const bars = await chartData(page);
      assert.deepEqual(
        bars.error.slice(0, 4).map(({ y }) => y),
        [1, 0, 0, 1],
      );

      const canvas = page.locator("canvas");
      const box = await canvas.boundingBox();
      const moveTo = async (minutes) => {
        const x = await canvas.evaluate(
          (element, time) => globalThis.Chart.getChart(element).scales.x.getPixelForValue(time),
          START + minutes * 60_000,
        );
        await page.mouse.move(box.x + x, box.y + 50);
      };
      await moveTo(29.75);
      await page.mouse.down();
      await moveTo(10.25);
      await page.mouse.up();
      await finds(page, "120 rows");
      assert.equal(paramsOf(page).get("range"), "2026-03-01T12:10:00Z..2026-03-01T12:30:00Z");

      for (const key of ["ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "Enter"])
        await canvas.press(key);
      await finds(page, "3 rows");
      await page.keyboard.press("-");
      await finds(page, "9 rows");
      await page.keyboard.press("[");
      assert.equal(paramsOf(page).get("range"), "2026-03-01T12:27:30Z..2026-03-01T12:29:00Z");
    });

    it("reads and shows times on the reader's clock", async (test) => {
      const page = await search(test, { range: "5m" }, { timezoneId: "Asia/Kolkata" });
      await finds(page, "0 rows");
      await page.keyboard.press("t");
      await page.getByLabel("From").fill("2026-03-01 17:30");
      await page.getByLabel("To", { exact: true }).fill("2026-03-01T12:00:10Z");
      await press(page, "Apply");
      await shows(page, ".line .timestamp", "2026-03-01 17:30:00.000");
      await press(page, "Local +05:30");
      await shows(page, ".line .timestamp", "2026-03-01 12:00:00.000");
      await press(page, "UTC");

      await page.goto(
        `${server.url}/${linkTo("search", { table: "logs", range: "2026-01-01..2026-05-01" })}`,
      );
      await shows(page, ".series button", "info324", "error36");
      const noon = Date.parse("2026-03-01T12:00:00+05:30");
      assert.deepEqual(
        (await chartData(page)).error.filter(({ y }) => y > 0),
        [{ x: noon, y: 36 }],
      );
    });

    it("keeps integers exact and text as text", async (test) => {
      const field = `a"b'=<i>`;
      await server.write("odd-one", [
        `{"ts": "2026-03-01T12:00:00.000000001Z", "id": 9007199254740993, "__proto__": "x",` +
          ` "message": ${JSON.stringify(MARKUP)}, ${JSON.stringify(field)}: ${JSON.stringify(MARKUP)}}`,
        `{"ts": "2026-03-01T11:00:00Z", "id": 9007199254740992, "wide": 1e20, "message": "连接数据库失败 ÉCHEC img"}`,
      ]);
      const permissions = ["clipboard-read"];
      const page = await search(
        test,
        { table: "odd-one", q: "script OR 数据库 OR échec" },
        { permissions },
      );
      await shows(page, "mark", "script", "script", "script", "script", "数据库", "ÉCHEC");
      await page.keyboard.press("j");
      await page.keyboard.press("Enter");
      await shows(
        page,
        "dd",
        "2026-03-01T12:00:00.000000001Z",
        "9007199254740993",
        "x",
        MARKUP,
        MARKUP,
      );
      assert.equal(await page.locator("main :is(img, script)").count(), 0);
      await press(page, "Copy as JSON");
      assert.match(
        await page.evaluate(() => navigator.clipboard.readText()),
        /"id": 9007199254740993,/,
      );

      await page.getByTitle("Top values of wide").click();
      await press(page, "Exclude wide: 100000000000000000000");
      await finds(page, "1 row");
      await press(page, "Remove wide: 100000000000000000000");
      await finds(page, "2 rows");
      await page.locator(".line").first().click();
      await press(page, "Only id: 9007199254740993");
      await finds(page, "1 row");
      await page.locator(".line").click();
      await press(page, `Only ${field}: ${MARKUP}`);
      await page.reload();
      await shows(page, ".chip b", "9007199254740993", MARKUP);
      await shows(page, ".line .others", ` id=9007199254740993 __proto__=x ${field}=${MARKUP}`);
    });

    it("searches a table with no times, and one with several", async (test) => {
      await server.sql("CREATE TABLE plain (id BIGINT, name VARCHAR)");
      await server.sql("INSERT INTO plain VALUES (7, 'seven')");
      await server.sql(
        'CREATE TABLE twice (ts TIMESTAMP, "seen at" TIMESTAMP) PARTITION BY DAY("seen at")',
      );
      await server.sql("INSERT INTO twice VALUES ('2020-01-01', '2021-01-01')");
      const page = await search(test, { table: "plain" });
      await shows(page, ".line td", "", "7", "seven", "");
      assert.equal(await page.getByTitle("Time range").isVisible(), false);
      await page.getByLabel("Table").selectOption("twice");
      await shows(page, ".rows th", "seen at", "ts");
    });

    it("says what is wrong with a link", async (test) => {
      const page = await search(test, { filter: "level=error" });
      assert.match(await page.getByRole("alert").textContent(), /filter level=error is not/);
      await page.goto(`${server.url}/${linkTo("search", { table: "logs", range: "soon" })}`);
      await page.getByText("range soon is none").waitFor();
    });

    it("follows matching rows live, and holds them while one is open", async (test) => {
      const write = (...ids) =>
        server.write(
          "flow",
          ids.map((id) => ({ message: `tick ${id}`, id })),
        );
      await write(1);
      const page = await search(test, { table: "flow", where: "id <> 2", column: "id" });
      await shows(page, ".line .bigint", "1");
      await page.keyboard.press("l");
      await shows(page, ".note", "Following");
      await write(2, 3);
      await shows(page, ".line .bigint", "3", "1");

      await page.locator(".line").first().click();
      await server.write("flow", ['{"message": "tick", "id": 9007199254740993}']);
      await shows(page, ".note", "Held while you read: 1 new row");
      await shows(page, ".line .bigint", "3", "1");
      await page.locator(".line").first().click();
      await shows(page, ".line .bigint", "9007199254740993", "3", "1");
      await finds(page, "3 rows");

      await page.route("**/v1/tail?*", (route) =>
        route.fulfill({ body: '{"missed":{"rows":5}}\n' }),
      );
      await press(page, "Search");
      await page.getByText("5 rows came too fast to show").waitFor();
    });

    it("keeps the rows and says why when the server refuses a tail", async (test) => {
      const page = await open(test, "#sql");
      const error = { code: "bad_request", message: "a cluster has no live tail" };
      await page.route("**/v1/tail?*", (route) => route.fulfill({ status: 400, json: { error } }));
      await page.goto(`${server.url}/${linkTo("search", { table: "logs", q: "db-350", live: 1 })}`);
      await shows(page, ".problem", error.message);
      await finds(page, "1 row");
      assert.equal(await page.locator(".line").isVisible(), true);
      assert.equal(await page.getByTitle("Follow new rows").getAttribute("aria-pressed"), "false");
      assert.equal(paramsOf(page).has("live"), false);

      await submit(page, "refused");
      await finds(page, "36 rows");
      await shows(page, ".problem", "");
    });

    it("fits a phone, in either theme", async (test) => {
      const page = await search(
        test,
        { range: HOUR },
        { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
      );
      await finds(page, "360 rows");
      await page.locator(".line").first().click();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.notEqual(await background(), "rgb(255, 255, 255)");
      await press(page, "Switch between light and dark");
      await page.reload();
      assert.equal(await background(), "rgb(255, 255, 255)");
    });
  });
}
