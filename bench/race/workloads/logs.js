// Service logs over three days: about 390 bytes of JSON a row, with the skew of real traffic.
import { allWords, number, phrase, pick, quantile, startOf } from "../dialects.js";

/** @param {number} salt */
const thing = (salt) =>
  pick(
    "order cart invoice session profile coupon shipment review payment token basket ledger",
    salt,
  );
/** @param {number} salt */
const peer = (salt) =>
  pick("postgres redis kafka search billing gateway inventory mailer ranking geocoder", salt);
/** @param {number} salt */
const address = (salt) =>
  `'10.' || ${number(salt, 8)} || '.' || ${number(salt + 1, 256)} || '.' || ${number(salt + 2, 256)}`;

const messages = [
  `'request completed for ' || ${thing(20)} || ' ' || ${number(21, 9000000)} || ' in '
    || ${number(22, 4000)} || ' ms, upstream ' || ${peer(23)} || ' answered from '
    || ${address(24)}`,
  `'cache miss for key ' || ${thing(20)} || ':' || ${number(21, 9000000)} || ', loading from '
    || ${peer(23)} || ' replica ' || ${number(22, 12)}`,
  `'user ' || ${number(21, 1000000)} || ' updated ' || ${thing(20)} || ' with '
    || ${number(22, 40)} || ' fields, revision ' || ${number(23, 100000)}`,
  `'published ' || ${number(21, 5000)} || ' events to topic ' || ${thing(20)}
    || '-changes partition ' || ${number(22, 64)} || ' offset ' || i`,
  `'connection accepted from ' || ${address(24)} || ' port ' || (1024 + ${number(21, 60000)})
    || ', pool size ' || ${number(22, 200)}`,
  `'slow query on ' || ${peer(23)} || ': SELECT * FROM ' || ${thing(20)} || ' WHERE owner = '
    || ${number(21, 1000000)} || ' took ' || ${number(22, 30000)} || ' ms'`,
  `'retrying call to ' || ${peer(23)} || ' after timeout, attempt ' || (1 + ${number(21, 5)})
    || ' of 5, backoff ' || ${number(22, 8000)} || ' ms'`,
  `'job ' || left(md5(i::VARCHAR || 'job'), 12) || ' finished: wrote ' || ${number(21, 900000)}
    || ' rows to /data/' || ${thing(20)} || '/part-' || ${number(22, 4000)}`,
  `'upstream ' || ${peer(23)} || ' refused the token of ' || ${thing(20)} || ' '
    || ${number(21, 9000000)} || ', closing connection'`,
  `'Connection refused by ' || ${peer(23)} || ' at ' || ${address(24)} || ', circuit opens for '
    || ${number(22, 120)} || ' s'`,
  `'java.lang.IllegalStateException: ' || ${thing(20)} || ' is already closed at com.shop.'
    || ${peer(23)} || '.Client.send(Client.java:' || ${number(22, 900)}
    || ') at com.shop.http.Router.dispatch(Router.java:118)'`,
];

const columns = `ts TIMESTAMP, level VARCHAR, service VARCHAR, host VARCHAR, method VARCHAR, path VARCHAR, status BIGINT,
  latency_ms DOUBLE, bytes BIGINT, user_id BIGINT, client_ip VARCHAR, trace_id VARCHAR, message TEXT`;

/** @type {import("../race.js").Workload} */
export default {
  table: "logs",
  extension: "ndjson",
  rows: 5_000_000,
  generate: (rows) => `
    SELECT strftime(TIMESTAMP '2026-03-01' + to_microseconds((i * 259190e6 / ${rows})::BIGINT + (unit(i, 1) * 2e6)::BIGINT), '%Y-%m-%dT%H:%M:%S.%fZ') AS ts,
      CASE WHEN unit(i, 2) < 0.02 THEN 'ERROR' WHEN unit(i, 2) < 0.08 THEN 'WARN' WHEN unit(i, 2) < 0.8 THEN 'INFO' ELSE 'DEBUG' END AS level,
      'service-' || skew(i, 3, 40) AS service,
      'node-' || skew(i, 3, 40) || '-' || skew(i, 4, 15) || '.prod.internal' AS host,
      ${pick("GET POST PUT DELETE PATCH", 5)} AS method,
      '/api/v2/' || ${thing(6)} || '/' || ${peer(7)} || '/' || skew(i, 8, 40) AS path,
      [200, 204, 201, 304, 302, 404, 401, 400, 429, 500, 503][1 + skew(i, 9, 11)] AS status,
      round(exp(2 + 5 * unit(i, 10) * unit(i, 11)), 2) AS latency_ms,
      skew(i, 12, 500000) AS bytes,
      1000000 + skew(i, 13, 1000000) AS user_id,
      '198.' || (18 + skew(i, 13, 1000000) % 2) || '.' || skew(i, 13, 1000000) // 2 % 256 || '.'
        || skew(i, 13, 1000000) // 512 % 256 AS client_ip,
      md5(i::VARCHAR) AS trace_id,
      CASE WHEN unit(i, 14) < 0.0001 THEN 'deadlock detected while locking ' || ${thing(20)}
        || ' ' || ${number(21, 9000000)}
        ELSE CASE skew(i, 15, ${messages.length}) ${messages.map((m, k) => `WHEN ${k} THEN ${m}`).join(" ")} END END AS message
    FROM range(${rows}) t(i)`,
  create: {
    hermod: `CREATE TABLE logs (${columns}) PARTITION BY DAY(ts)`,
    duckdb: `CREATE TABLE logs (${columns})`,
    clickhouse: `CREATE TABLE logs (ts DateTime64(6) CODEC(Delta, ZSTD), level LowCardinality(String), service LowCardinality(String),
      host LowCardinality(String), method LowCardinality(String), path LowCardinality(String), status UInt16, latency_ms Float64,
      bytes UInt32, user_id UInt32, client_ip String, trace_id String CODEC(ZSTD), message String CODEC(ZSTD),
      INDEX words lower(message) TYPE text(tokenizer = splitByNonAlpha),
      INDEX traces trace_id TYPE bloom_filter(0.001) GRANULARITY 1, INDEX users user_id TYPE bloom_filter GRANULARITY 1)
      ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY ts`,
  },
  queries: (engine) => ({
    "search: one trace": "SELECT * FROM logs WHERE trace_id = 'e10adc3949ba59abbe56e057f20f883e'",
    "search: one user, newest":
      "SELECT * FROM logs WHERE user_id = 1005713 ORDER BY ts DESC, trace_id LIMIT 20",
    "search: two fields":
      "SELECT count(*) FROM logs WHERE level = 'ERROR' AND service = 'service-7'",
    "search: rare word, newest": `SELECT *
      FROM logs WHERE ${allWords("message", "deadlock")[engine]} ORDER BY ts DESC, trace_id LIMIT 20`,
    "search: common word": `SELECT count(*) FROM logs WHERE ${allWords("message", "upstream")[engine]}`,
    "search: words and field": `SELECT count(*)
      FROM logs WHERE ${allWords("message", "timeout billing")[engine]} AND status >= 500`,
    "search: phrase": `SELECT count(*) FROM logs WHERE ${phrase("message", "connection refused")[engine]}`,
    "search: substring": "SELECT count(*) FROM logs WHERE message LIKE '%StateExc%'",
    "top: newest": "SELECT * FROM logs ORDER BY ts DESC, trace_id LIMIT 100",
    "top: slowest": "SELECT * FROM logs ORDER BY latency_ms DESC, trace_id LIMIT 10",
    "top: by string": `SELECT path, ts, trace_id
      FROM logs WHERE status = 503 ORDER BY path DESC, ts, trace_id LIMIT 10`,
    "aggregate: one day's stats": `SELECT sum(bytes), avg(latency_ms), min(latency_ms), max(latency_ms)
      FROM logs WHERE ts >= '2026-03-02 00:00:00' AND ts < '2026-03-03 00:00:00' AND method = 'GET'`,
    "aggregate: errors a minute": `SELECT ${startOf("Minute", "ts")[engine]} AS m, count(*)
      FROM logs WHERE level = 'ERROR' GROUP BY m ORDER BY m DESC LIMIT 120`,
    "aggregate: by service": `SELECT service, count(*), avg(latency_ms), sum(bytes)
      FROM logs GROUP BY service ORDER BY service`,
    "aggregate: by two keys": `SELECT host, status, count(*) AS n
      FROM logs GROUP BY host, status ORDER BY n DESC, host, status LIMIT 20`,
    "aggregate: top users": `SELECT user_id, sum(bytes) AS b
      FROM logs GROUP BY user_id ORDER BY b DESC, user_id LIMIT 10`,
    "aggregate: distinct clients": "SELECT count(DISTINCT client_ip) FROM logs WHERE status >= 400",
    "aggregate: p99 by path": `SELECT path, ${quantile("latency_ms", 0.99)[engine]} AS p
      FROM logs GROUP BY path ORDER BY path LIMIT 20`,
    "aggregate: ten minutes": `SELECT host, count(*) AS n
      FROM logs WHERE ts >= '2026-03-02 12:00:00' AND ts < '2026-03-02 12:10:00' GROUP BY host
      ORDER BY n DESC, host LIMIT 10`,
  }),
};
