#include "ingest/format/tombstone.h"

#include <simdjson.h>

#include <array>

#include "ingest/format/json_parser.h"
#include "ingest/format/transcoder.h"

namespace hermod::ingest {
namespace {

constexpr std::string_view kNoKey =
    "a delete needs a message key: the primary key as text or JSON, or its columns as JSON";

JsonProblem read_only_column(std::string_view text, RowBuilder& rows) {
  const Schema& schema = rows.schema();
  // A zero byte starts Confluent's frame.
  if (text.empty() || text.starts_with('\0') || schema.primary_key.size() > 1 || !is_utf8(text)) {
    return std::string(kNoKey);
  }
  if (text.starts_with('"')) {
    simdjson::dom::parser parser;
    if (std::string_view unquoted; !parser.parse(text.data(), text.size()).get(unquoted)) {
      text = rows.keep(unquoted);
    }
  }
  rows.add(schema.column(schema.primary_key[0]).name, Scalar::string(text));
  return std::nullopt;
}

JsonProblem read_key(std::string_view key, RowBuilder& rows) {
  if (!key.starts_with('{')) {
    return read_only_column(key, rows);
  }
  std::array<JsonMember, 2> envelope = {{{"schema"}, {"payload"}}};
  const auto& [schema, payload] = envelope;
  if (JsonProblem problem = find_json_members(trimmed_end(key), envelope)) {
    return problem;
  }
  if (schema.json.empty() || payload.json.empty() || payload.json == "null") {
    return read_json_row(trimmed_end(key), rows);
  }
  return payload.json.starts_with('{') ? read_json_row(payload.json, rows)
                                       : read_only_column(payload.json, rows);
}

}  // namespace

void add_tombstone(std::string_view key, RowBuilder& rows) {
  rows.begin_row({key, 1});
  if (JsonProblem problem = read_key(key, rows)) {
    rows.reject_row(std::move(*problem));
    return;
  }
  rows.set_operation(table::RowOperation::kDelete);
  rows.end_row();
}

}  // namespace hermod::ingest
