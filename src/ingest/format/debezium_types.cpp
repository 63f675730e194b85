#include "ingest/format/debezium_types.h"

#include <absl/strings/escaping.h>
#include <simdjson.h>

#include <map>
#include <optional>

#include "base/error.h"

namespace hermod::ingest {
namespace {

using JsonElement = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::string_view kConnectDecimal = "org.apache.kafka.connect.data.Decimal";

std::optional<std::int64_t> time_unit_of(std::string_view type_name) {
  static const std::map<std::string_view, std::int64_t> kUnits = {
      {"io.debezium.time.Date", kOneDay},
      {"io.debezium.time.Timestamp", kOneMillisecond},
      {"io.debezium.time.MicroTimestamp", kOneMicrosecond},
      {"io.debezium.time.NanoTimestamp", 1},
      {"org.apache.kafka.connect.data.Date", kOneDay},
      {"org.apache.kafka.connect.data.Timestamp", kOneMillisecond}};
  const auto found = kUnits.find(type_name);
  return found != kUnits.end() ? std::optional(found->second) : std::nullopt;
}

/// Empty unless it is a string.
std::string_view text_in(const JsonElement& element) {
  std::string_view text;
  return element.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

template <typename Visitor>
void for_each_field(const JsonElement& list, const Visitor& visit) {
  if (simdjson::dom::array fields; list.get(fields) == simdjson::SUCCESS) {
    for (const simdjson::dom::element field : fields) {
      visit(field);
    }
  }
}

std::optional<std::string> spell_time(std::string_view count, std::int64_t unit) {
  const std::optional<std::int64_t> units = parse_bigint(count);
  const std::optional<Timestamp> time =
      units ? checked_timestamp(WideTime{*units} * unit) : std::nullopt;
  return time ? std::optional(format_time(*time)) : std::nullopt;
}

/// The bytes are an integer in two's complement, the highest first.
std::optional<std::string> spell_decimal(std::string_view base64, std::int64_t scale) {
  std::string bytes;
  if (!absl::Base64Unescape({base64.data(), base64.size()}, &bytes) || bytes.empty() ||
      bytes.size() > sizeof(__int128_t)) {
    return std::nullopt;
  }
  __int128_t unscaled = (bytes.front() & 0x80) != 0 ? -1 : 0;
  for (const char byte : bytes) {
    unscaled = unscaled << 8 | static_cast<std::uint8_t>(byte);
  }
  // With room for a sign and for a digit before the point.
  std::string digits = fmt::format("{:0{}}", unscaled, scale + (unscaled < 0 ? 2 : 1));
  return scale == 0 ? digits : digits.insert(digits.size() - scale, ".");
}

bool is_small_count_for_time(const RowBuilder::Entry& entry) {
  if (entry.field->column == nullptr || entry.field->column->type != Type::kTimestamp) {
    return false;
  }
  const std::optional<std::int64_t> count = parse_bigint(entry.value.text);
  return count && *count > -kSmallestLikelyEpoch && *count < kSmallestLikelyEpoch;
}

}  // namespace

void DebeziumTypes::follow(std::string_view schema) {
  if (schema == schema_) {
    return;
  }
  schema_ = schema;
  encodings_.clear();
  const auto note_column = [this](simdjson::dom::element column) {
    const std::string name(text_in(column["field"]));
    const std::string_view type = text_in(column["name"]);
    if (const std::optional<std::int64_t> unit = time_unit_of(type)) {
      encodings_[name] = {.time_unit = *unit};
    } else if (const auto scale = parse_bigint(text_in(column["parameters"]["scale"]));
               type == kConnectDecimal && scale && std::in_range<std::uint8_t>(*scale)) {
      encodings_[name] = {.scale = *scale};
    }
  };
  simdjson::dom::parser parser;
  for_each_field(parser.parse(schema_)["fields"], [&](simdjson::dom::element part) {
    if (text_in(part["field"]) == "after") {
      for_each_field(part["fields"], note_column);
    }
  });
}

JsonProblem DebeziumTypes::respell(RowBuilder& rows) const {
  for (RowBuilder::Entry& entry : rows.entries()) {
    if (rows.is_delete() && !entry.field->is_key) {
      continue;
    }
    const auto found = encodings_.find(entry.field->name);
    if (found != encodings_.end() && !entry.value.is_null()) {
      if (JsonProblem problem = respell(found->second, entry, rows)) {
        return problem;
      }
    } else if (is_small_count_for_time(entry)) {
      return fmt::format(
          "column \"{}\": {} may count days or seconds; send the events with their "
          "schema (value.converter.schemas.enable=true)",
          entry.field->name, entry.value.text);
    }
  }
  return std::nullopt;
}

JsonProblem DebeziumTypes::respell(const Encoding& encoding, RowBuilder::Entry& entry,
                                   RowBuilder& rows) {
  const bool is_time = encoding.time_unit != 0;
  const bool is_encoded = (entry.value.kind == Scalar::Kind::kNumber) == is_time;
  const ColumnDef* column = entry.field->column;
  if (!is_encoded || (is_time && column != nullptr && is_numeric(column->type))) {
    return std::nullopt;
  }
  const std::optional<std::string> plain = is_time
                                               ? spell_time(entry.value.text, encoding.time_unit)
                                               : spell_decimal(entry.value.text, encoding.scale);
  if (!plain) {
    return fmt::format("column \"{}\": {} is no {} that Hermod can hold", entry.field->name,
                       quoted_excerpt(entry.value.text), is_time ? "time" : "decimal");
  }
  entry.value = {is_time ? Scalar::Kind::kTime : Scalar::Kind::kNumber, rows.keep(*plain)};
  return std::nullopt;
}

}  // namespace hermod::ingest
