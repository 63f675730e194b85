// A narrow table of numbers that arrives in time order.
import { startOf } from "../dialects.js";

const columns =
  "order_id BIGINT, order_datetime TIMESTAMP, customer_id BIGINT, employee_id BIGINT, product_id BIGINT, quantity BIGINT, price DOUBLE";

/** @type {import("../race.js").Workload} */
export default {
  table: "orders",
  extension: "csv",
  rows: 20_000_000,
  generate: (rows) => `
    SELECT i + 1 AS order_id, TIMESTAMP '2018-01-01' + to_seconds(i + 1) AS order_datetime,
      1 + floor(unit(i, 1) * 1000000)::BIGINT AS customer_id, 1 + floor(unit(i, 2) * 1000)::BIGINT AS employee_id,
      1 + floor(unit(i, 3) * 10000)::BIGINT AS product_id, 1 + floor(unit(i, 4) * 1000)::BIGINT AS quantity,
      floor(unit(i, 5) * 100000000) / 100 AS price
    FROM range(${rows}) t(i)`,
  create: {
    hermod: `CREATE TABLE orders (${columns}) PARTITION BY MONTH(order_datetime)`,
    duckdb: `CREATE TABLE orders (${columns})`,
    clickhouse: `CREATE TABLE orders (order_id UInt32, order_datetime DateTime, customer_id UInt32, employee_id UInt16,
      product_id UInt16, quantity UInt16, price Float64) ENGINE = MergeTree PARTITION BY toYYYYMM(order_datetime) ORDER BY order_datetime`,
  },
  // With an OFFSET to the middle the reply stays small, though every row decides it.
  queries: (engine, rows) => ({
    "search: one customer": "SELECT * FROM orders WHERE customer_id = 7823 ORDER BY order_id",
    "top: dearest": "SELECT * FROM orders ORDER BY price DESC, order_id LIMIT 100",
    "aggregate: stats":
      "SELECT sum(quantity * price), avg(price) FROM orders WHERE employee_id <= 500",
    "aggregate: by product": `SELECT product_id, count(*), sum(quantity) AS q
      FROM orders GROUP BY product_id ORDER BY q DESC, product_id LIMIT 10`,
    "aggregate: by customer": `SELECT customer_id, sum(price) AS p
      FROM orders GROUP BY customer_id ORDER BY p DESC LIMIT 10`,
    "sort: many values": `SELECT * FROM orders ORDER BY customer_id, order_id LIMIT 10 OFFSET ${rows >> 1}`,
    "sort: few values": `SELECT employee_id FROM orders ORDER BY employee_id LIMIT 10 OFFSET ${rows >> 1}`,
    "sort: ordered prefix": `SELECT *
      FROM orders ORDER BY ${startOf("Day", "order_datetime")[engine]}, customer_id, order_id LIMIT 10 OFFSET ${rows >> 1}`,
  }),
};
