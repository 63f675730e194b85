#include "ingest/format/tombstone.h"

#include <array>

#include "ingest/format/json_parser.h"
#include "ingest/format/transcoder.h"

namespace hermod::ingest {
namespace {

JsonProblem read_key(std::string_view key, RowBuilder& rows) {
  const Schema& schema = rows.schema();
  if (key.starts_with('{')) {
    std::array<JsonMember, 2> envelope = {{{"schema"}, {"payload"}}};
    if (JsonProblem problem = find_json_members(trimmed_end(key), envelope)) {
      return problem;
    }
    const bool is_enveloped = !envelope[0].json.empty() && envelope[1].json.starts_with('{');
    return read_json_row(is_enveloped ? envelope[1].json : trimmed_end(key), rows);
  }
  if (key.empty() || schema.primary_key.size() > 1 || !is_utf8(key)) {
    return "a delete needs a message key: the primary key as text, or its columns as JSON";
  }
  rows.add(schema.column(schema.primary_key[0]).name, Scalar::string(key));
  return std::nullopt;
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
