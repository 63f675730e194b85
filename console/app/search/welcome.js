import { storedToken } from "../server/token.js";
import { copyButton } from "../ui/copy_button.js";
import { el } from "../ui/dom.js";

/** What a server with no tables shows. */
export function welcome() {
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const authorization = storedToken() === null ? "" : ' -H "Authorization: Bearer $HERMOD_TOKEN"';
  const write = `curl ${url}/v1/tables/logs/rows${authorization} \\
  -d '{"level": "info", "message": "Hello from curl"}'`;
  const source =
    "CREATE SOURCE events INTO logs\nFROM KAFKA (brokers = 'localhost:9092', topic = 'logs')";
  return el(
    "section",
    { class: "welcome" },
    el("h2", {}, "Send your first row"),
    el("p", {}, "A write makes its table and columns. This page moves on as soon as one arrives."),
    snippet(write),
    el("h3", {}, "Load files"),
    snippet(`hermod load --url ${url} logs app.ndjson.gz`),
    el("h3", {}, "Read a Kafka topic"),
    el("p", {}, "Run this under ", el("a", { href: "#sql" }, "SQL"), "."),
    snippet(source),
    el("h3", {}, "Point a shipper here"),
    el(
      "dl",
      { class: "legend" },
      el("dt", {}, "Elasticsearch output"),
      el("dd", {}, el("code", {}, url)),
      el("dt", {}, "OpenTelemetry over HTTP"),
      el("dd", {}, el("code", {}, `${url}/v1/logs`)),
    ),
  );
}

/** @param {string} text */
function snippet(text) {
  const copy = copyButton("Copy", () => text);
  return el("div", { class: "snippet" }, el("pre", {}, text), copy);
}
