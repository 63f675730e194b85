#include "ingest/otlp/logs.h"

#include <array>
#include <bit>
#include <cmath>
#include <string>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time.h"
#include "ingest/limits.h"
#include "ingest/otlp/members.h"

namespace hermod::ingest::otlp {
namespace {

// The fields of opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest, by message.
constexpr FieldName kResourceLogs{1, "resourceLogs"};

constexpr FieldName kResource{1, "resource"};
constexpr FieldName kScopeLogs{2, "scopeLogs"};

constexpr FieldName kResourceAttributes{1, "attributes"};

constexpr FieldName kScope{1, "scope"};
constexpr FieldName kLogRecords{2, "logRecords"};

constexpr FieldName kScopeName{1, "name"};
constexpr FieldName kScopeVersion{2, "version"};
constexpr FieldName kScopeAttributes{3, "attributes"};

constexpr FieldName kTime{1, "timeUnixNano"};
constexpr FieldName kSeverityNumber{2, "severityNumber"};
constexpr FieldName kSeverityText{3, "severityText"};
constexpr FieldName kBody{5, "body"};
constexpr FieldName kAttributes{6, "attributes"};
constexpr FieldName kTraceId{9, "traceId"};
constexpr FieldName kSpanId{10, "spanId"};
constexpr FieldName kObservedTime{11, "observedTimeUnixNano"};
constexpr FieldName kEventName{12, "eventName"};

constexpr FieldName kKey{1, "key"};
constexpr FieldName kValue{2, "value"};

constexpr FieldName kString{1, "stringValue"};
constexpr FieldName kBoolean{2, "boolValue"};
constexpr FieldName kInteger{3, "intValue"};
constexpr FieldName kDouble{4, "doubleValue"};
constexpr FieldName kArray{5, "arrayValue"};
constexpr FieldName kMap{6, "kvlistValue"};
constexpr FieldName kBytes{7, "bytesValue"};

constexpr FieldName kValues{1, "values"};

/// Each stands for four severity numbers, from 1.
constexpr auto kSeverities =
    std::to_array<std::string_view>({"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"});

std::string_view severity_named_by(std::int64_t number) {
  return number >= 1 && number <= 4 * std::ssize(kSeverities) ? kSeverities[(number - 1) / 4] : "";
}

/// Starts the next element of the array or object that `out` ends in.
void separate(std::string& out) {
  if (!out.ends_with('{') && !out.ends_with('[')) {
    out += ',';
  }
}

void append_key(std::string_view name, std::string& out) {
  separate(out);
  append_json_string(name, out);
  out += ':';
}

void append_unless_empty(std::string_view name, std::string_view text, std::string& out) {
  if (!text.empty()) {
    append_key(name, out);
    append_json_string(text, out);
  }
}

void append_double(double value, std::string& out) {
  const std::string_view quote = std::isfinite(value) ? "" : "\"";
  out += quote;
  append_slot(Type::kDouble, std::bit_cast<std::int64_t>(value), out);
  out += quote;
}

template <typename Member>
void append_value(const Member& any_value, int depth, std::string& out);

/// The KeyValues in one field of a message, as an object.
template <typename Member>
void append_map(const Member& message, const FieldName& field, int depth, std::string& out) {
  out += '{';
  message.for_each_member([&](const Member& pair) {
    if (!pair.is(field)) {
      return;
    }
    std::string_view key;
    std::optional<Member> value;
    pair.for_each_member([&](const Member& part) {
      if (part.is(kKey)) {
        key = part.text();
      } else if (part.is(kValue)) {
        value = part;
      }
    });
    if (value) {
      append_key(key, out);
      append_value(*value, depth + 1, out);
    }
  });
  out += '}';
}

template <typename Member>
void append_array(const Member& array, int depth, std::string& out) {
  out += '[';
  array.for_each_member([&](const Member& element) {
    if (element.is(kValues)) {
      separate(out);
      append_value(element, depth + 1, out);
    }
  });
  out += ']';
}

template <typename Member>
void append_value(const Member& any_value, int depth, std::string& out) {
  if (depth > kMaxNesting) {
    fail(ErrorCode::kLimitExceeded, "a value is nested past the limit of {} levels", kMaxNesting);
  }
  const std::size_t start = out.size();
  any_value.for_each_member([&](const Member& value) {
    if (out.size() > start) {
      return;
    }
    if (value.is(kString)) {
      append_json_string(value.text(), out);
    } else if (value.is(kBoolean)) {
      out += value.boolean() ? "true" : "false";
    } else if (value.is(kInteger)) {
      append_slot(Type::kBigint, value.integer(), out);
    } else if (value.is(kDouble)) {
      append_double(value.real(), out);
    } else if (value.is(kArray)) {
      append_array(value, depth, out);
    } else if (value.is(kMap)) {
      append_map(value, kValues, depth, out);
    } else if (value.is(kBytes)) {
      append_json_string(value.base64(), out);
    }
  });
  if (out.size() == start) {
    out += "null";
  }
}

template <typename Member>
class RequestReader {
 public:
  explicit RequestReader(Bytes& out) : out_(out), start_(out.size()) {}

  void read(const Member& request) {
    bool is_empty = true;
    bool has_logs = false;
    request.for_each_member([&](const Member& member) {
      is_empty = false;
      if (member.is(kResourceLogs)) {
        has_logs = true;
        read_resource_logs(member);
      }
    });
    if (!is_empty && !has_logs) {
      fail(ErrorCode::kBadRequest, "this is not an OTLP logs request: it has no resourceLogs");
    }
  }

 private:
  /// What the fields of a LogRecord say, which may come in any order.
  struct LogRecord {
    Timestamp time = 0;
    Timestamp observed_time = 0;
    std::int64_t severity_number = 0;
    std::string_view severity;
    std::string_view event_name;
    std::string trace_id;
    std::string span_id;
    std::optional<Member> body;
  };

  template <typename Read>
  static void for_each(const Member& message, const FieldName& field, const Read& read) {
    message.for_each_member([&](const Member& member) {
      if (member.is(field)) {
        read(member);
      }
    });
  }

  void read_resource_logs(const Member& logs) {
    resource_.clear();
    for_each(logs, kResource, [&](const Member& resource) {
      append_key("resource", resource_);
      append_map(resource, kResourceAttributes, 1, resource_);
    });
    for_each(logs, kScopeLogs, [&](const Member& scope_logs) {
      scope_.clear();
      for_each(scope_logs, kScope, [&](const Member& scope) { read_scope(scope); });
      for_each(scope_logs, kLogRecords, [&](const Member& record) { append_row(record); });
    });
  }

  void read_scope(const Member& scope) {
    for_each(scope, kScopeName,
             [&](const Member& name) { append_unless_empty("scope.name", name.text(), scope_); });
    for_each(scope, kScopeVersion, [&](const Member& version) {
      append_unless_empty("scope.version", version.text(), scope_);
    });
    append_key("scope.attributes", scope_);
    append_map(scope, kScopeAttributes, 1, scope_);
  }

  static LogRecord read_record(const Member& message) {
    LogRecord record;
    message.for_each_member([&](const Member& member) {
      if (member.is(kTime)) {
        record.time = member.integer();
      } else if (member.is(kObservedTime)) {
        record.observed_time = member.integer();
      } else if (member.is(kSeverityNumber)) {
        record.severity_number = member.integer();
      } else if (member.is(kSeverityText)) {
        record.severity = member.text();
      } else if (member.is(kEventName)) {
        record.event_name = member.text();
      } else if (member.is(kTraceId)) {
        record.trace_id = member.hexadecimal();
      } else if (member.is(kSpanId)) {
        record.span_id = member.hexadecimal();
      } else if (member.is(kBody)) {
        record.body = member;
      }
    });
    return record;
  }

  /// `message` is always text. A map's fields become columns as well.
  void append_body(const Member& body) {
    value_.clear();
    append_value(body, 1, value_);
    if (value_.starts_with('"')) {
      append_key("message", row_);
      row_ += value_;
    } else if (value_ != "null") {
      append_unless_empty("message", value_, row_);
    }
    if (value_.starts_with('{')) {
      append_key("body", row_);
      row_ += value_;
    }
  }

  void append_row(const Member& message) {
    const LogRecord record = read_record(message);
    row_ = "{";
    if (const Timestamp time = record.time > 0 ? record.time : record.observed_time; time > 0) {
      append_unless_empty(kTimeField, format_time(time), row_);
    }
    append_unless_empty(
        "severity",
        record.severity.empty() ? severity_named_by(record.severity_number) : record.severity,
        row_);
    if (record.severity_number != 0) {
      append_key("severity_number", row_);
      append_slot(Type::kBigint, record.severity_number, row_);
    }
    if (record.body) {
      append_body(*record.body);
    }
    append_unless_empty("event_name", record.event_name, row_);
    append_unless_empty("trace_id", record.trace_id, row_);
    append_unless_empty("span_id", record.span_id, row_);
    append_key("attributes", row_);
    append_map(message, kAttributes, 1, row_);
    row_.append(resource_).append(scope_).append("}\n");

    if (out_.size() - start_ + row_.size() > kMaxBodyBytes) {
      fail(ErrorCode::kTooLarge,
           "with its resource's attributes in each, the rows pass the limit of {} MiB; send "
           "smaller batches",
           kMaxBodyBytes >> 20);
    }
    out_.append(row_);
  }

  Bytes& out_;
  const std::size_t start_;
  /// Members of every row under them, each after a comma.
  std::string resource_;
  std::string scope_;
  std::string row_;
  std::string value_;
};

}  // namespace

Encoding encoding_of(std::string_view request) {
  // Every request in Protobuf opens with the tag of resource_logs, which is a line feed.
  return request.empty() || request.starts_with('\n') ? Encoding::kProtobuf : Encoding::kJson;
}

void append_rows(std::string_view request, Encoding encoding, Bytes& out) {
  if (encoding == Encoding::kProtobuf) {
    RequestReader<WireMember>(out).read(WireMember(request));
    return;
  }
  if (request.empty()) {
    fail(ErrorCode::kBadRequest, "an OTLP logs request in JSON cannot be empty");
  }
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (const simdjson::error_code failure = parser.parse(request.data(), request.size()).get(root)) {
    fail(ErrorCode::kBadRequest, "this is not an OTLP logs request in JSON: {}",
         simdjson::error_message(failure));
  }
  RequestReader<JsonMember>(out).read(JsonMember("the request", root));
}

}  // namespace hermod::ingest::otlp
