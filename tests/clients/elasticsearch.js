// node elasticsearch.js URL TOKEN: writes through the official client, and prints what it was told.
import process from "node:process";
import { Client } from "@elastic/elasticsearch";

const [node, token] = process.argv.slice(2);
const client = new Client({ node, auth: { bearer: token }, compression: true });

const { version } = await client.info();
const mixed = await client.bulk({
  index: "declared",
  refresh: "wait_for",
  operations: [{ index: {} }, { n: 1 }, { index: {} }, { n: "unfit" }],
});
const { successful, failed } = await client.helpers.bulk({
  datasource: Array.from({ length: 3000 }, (_, n) => ({ n, user: { name: `user ${n}` } })),
  onDocument: () => ({ create: { _index: "events" } }),
  flushBytes: 30_000,
});
const refusal = await client
  .bulk({ operations: [{ index: { _index: "secret" } }, { n: 1 }] })
  .catch((error) => error);

process.stdout.write(
  JSON.stringify({
    version: version.number,
    statuses: mixed.items.map((item) => item.index.status),
    successful,
    failed,
    refusal: [refusal.statusCode, refusal.body.error.type],
  }),
);
