// node opentelemetry.js URL TOKEN: logs two records through each of the SDK's OTLP/HTTP exporters.
import process from "node:process";
import { diag, DiagConsoleLogger, DiagLogLevel, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { OTLPLogExporter as JsonExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPLogExporter as ProtobufExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";

const [url, token] = process.argv.slice(2);
diag.setLogger(new DiagConsoleLogger(), DiagLogLevel.WARN);

const span = {
  traceId: "5b8efff798038103d269b633813fc60c",
  spanId: "0000000000000042",
  traceFlags: 1,
};

for (const Exporter of [JsonExporter, ProtobufExporter]) {
  const exporter = new Exporter({
    url: `${url}/v1/logs`,
    headers: { Authorization: `Bearer ${token}` },
    compression: "gzip",
  });
  const provider = new LoggerProvider({
    resource: resourceFromAttributes({ "service.name": "cart" }),
    processors: [new BatchLogRecordProcessor(exporter)],
  });
  const logger = provider.getLogger("checkout", "1.2");
  logger.emit({
    timestamp: [1772366400, 123456789],
    severityNumber: 17,
    body: "paiement refusé",
    attributes: { count: -3, ratio: 0.5, retried: true, tags: ["a", "b"], http: { status: 502 } },
    context: trace.setSpanContext(ROOT_CONTEXT, span),
  });
  logger.emit({
    timestamp: [1772366401, 0],
    severityText: "Notice",
    eventName: "cart.viewed",
    body: { items: 2 },
  });
  await provider.shutdown();
}
