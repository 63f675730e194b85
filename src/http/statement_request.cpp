#include "http/statement_request.h"

#include <simdjson.h>

#include <array>

#include "base/byte_size.h"
#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "base/time_unit.h"

namespace hermod::http {
namespace {

using simdjson::dom::element_type;

/// Longer than any statement runs, and short enough to add to a clock.
constexpr std::int64_t kMaxTimeout = 365 * kOneDay;

[[noreturn]] void fail_value(std::string_view name, std::string_view value,
                             std::string_view expected) {
  fail(ErrorCode::kBadRequest, "{} cannot be {}; it takes {}", name, quoted_excerpt(value),
       expected);
}

std::chrono::nanoseconds parse_timeout(const std::string& value) {
  const std::int64_t length = parse_duration(parse_double(value) ? value + "s" : value).value_or(0);
  if (length <= 0) {
    fail_value("timeout", value, "a time such as 500ms, 30s or 5m");
  }
  return std::chrono::nanoseconds(std::min(length, kMaxTimeout));
}

std::size_t parse_memory(std::string_view value) {
  const std::uint64_t bytes = parse_byte_size(value).value_or(0);
  if (bytes == 0) {
    fail_value("memory", value, "a size such as 64MB");
  }
  return bytes;
}

std::size_t parse_threads(std::string_view value) {
  const std::int64_t threads = parse_bigint(value).value_or(0);
  if (threads <= 0) {
    fail_value("threads", value, "a whole number from 1");
  }
  return threads;
}

Value parameter_of(simdjson::dom::element json, std::size_t number) {
  switch (json.type()) {
    case element_type::NULL_VALUE:
      return Value::null(Type::kVarchar);
    case element_type::BOOL:
      return Value::boolean(json.get_bool().value_unsafe());
    case element_type::INT64:
      return Value::bigint(json.get_int64().value_unsafe());
    case element_type::DOUBLE:
      return Value::real(json.get_double().value_unsafe());
    case element_type::STRING:
      return Value::string(std::string(json.get_string().value_unsafe()));
    case element_type::UINT64:
      fail(ErrorCode::kBadRequest, "parameter {} does not fit a BIGINT; send it as a string",
           number);
    default:
      fail(ErrorCode::kBadRequest, "parameter {} must be a string, a number, a boolean or null",
           number);
  }
}

}  // namespace

void StatementRequest::apply_options(const Fields& fields) {
  for (const auto& [name, value] : fields) {
    if (name == "q") {
      sql = value;
    } else if (name == "format") {
      format = value;
    } else if (name == "timeout") {
      options.timeout = parse_timeout(value);
    } else if (name == "memory") {
      options.memory_bytes = parse_memory(value);
    } else if (name == "threads") {
      options.threads = parse_threads(value);
    } else if (name == "plan") {
      if (value != "plain" && value != "fast") {
        fail_value(name, value, "plain or fast");
      }
      options.plain_plan = value == "plain";
    } else {
      const std::array<std::string, 6> known = {"q",      "format",  "timeout",
                                                "memory", "threads", "plan"};
      fail(ErrorCode::kBadRequest, "there is no option {}{}", quoted_excerpt(name),
           suggestion_for(name, known));
    }
  }
}

void StatementRequest::apply_json(const Bytes& json) {
  constexpr std::string_view kShape = R"(send {"sql": "SELECT ... WHERE n = ?", "params": [7]})";
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (const simdjson::error_code failure = parser.parse(json.data(), json.size()).get(object)) {
    fail(ErrorCode::kBadRequest,
         "the body is not a JSON object ({}); {}, or the bare statement as text/plain",
         simdjson::error_message(failure), kShape);
  }
  for (const simdjson::dom::key_value_pair field : object) {
    if (field.key == "sql" && field.value.is_string()) {
      sql = field.value.get_string().value_unsafe();
    } else if (field.key == "params" && field.value.is_array()) {
      const simdjson::dom::array parameters = field.value.get_array().value_unsafe();
      for (const simdjson::dom::element parameter : parameters) {
        options.parameters.push_back(parameter_of(parameter, options.parameters.size() + 1));
      }
    } else if (field.key != "params" || !field.value.is_null()) {
      fail(ErrorCode::kBadRequest, "the field {} is unknown or of the wrong type; {}",
           quoted_excerpt(field.key), kShape);
    }
  }
}

}  // namespace hermod::http
