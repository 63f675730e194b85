#include <array>

#include "base/error.h"
#include "ingest/format/decoder.h"
#include "ingest/format/json_framer.h"
#include "ingest/format/json_parser.h"
#include "ingest/format/tombstone.h"

namespace hermod::ingest {
namespace {

/// PostgreSQL does not log a large value that an update left alone.
constexpr std::string_view kUnchangedValue = "__debezium_unavailable_value";

/// Its members, as JSON text.
struct ChangeEvent {
  std::string_view op;
  std::string_view before;
  std::string_view after;
  /// The marker that follows a delete, for Kafka's compaction.
  bool is_tombstone = false;
};

JsonProblem parse_event(std::string_view text, ChangeEvent& event) {
  std::array<JsonMember, 4> members = {{{"op"}, {"before"}, {"after"}, {"payload"}}};
  const auto& [op, before, after, payload] = members;
  JsonProblem problem = text == "null" ? std::nullopt : find_json_members(text, members);
  if (!problem && op.json.empty() && payload.json.starts_with('{')) {
    problem = find_json_members(payload.json, std::span(members).first(3));
  }
  event = {op.json, before.json, after.json, text == "null" || payload.json == "null"};
  return problem;
}

JsonProblem apply_event(const ChangeEvent& event, std::string_view key, RowBuilder& rows) {
  if (event.op == R"("c")" || event.op == R"("r")" || event.op == R"("u")") {
    if (!event.after.starts_with('{')) {
      return "the change event has no \"after\" row";
    }
    if (JsonProblem problem = read_json_row(event.after, rows)) {
      return problem;
    }
    rows.keep_stored_values(kUnchangedValue);
    rows.end_row();
  } else if (event.op != R"("d")") {
    return fmt::format("a Debezium event's \"op\" must be c, r, u or d, and this one's is {}",
                       event.op.empty() ? "missing" : quoted_excerpt(event.op));
  } else if (event.before.starts_with('{')) {
    if (JsonProblem problem = read_json_row(event.before, rows)) {
      return problem;
    }
    rows.set_operation(table::RowOperation::kDelete);
    rows.end_row();
  } else if (!key.empty()) {
    add_tombstone(key, rows);
  } else {
    return "the delete has no \"before\" row to take its key from; check the source table's "
           "REPLICA IDENTITY";
  }
  return std::nullopt;
}

class DebeziumDecoder final : public Decoder {
 public:
  void decode(const Input& input, RowBuilder& rows) override {
    if (!rows.has_key()) {
      fail(ErrorCode::kTypeMismatch, "format=debezium needs a table created with a PRIMARY KEY");
    }
    JsonFramer framer(input.text);
    while (const std::optional<Record> record = framer.next()) {
      rows.begin_row(*record);
      ChangeEvent event;
      JsonProblem problem = parse_event(trimmed_end(record->text), event);
      if (!problem && !event.is_tombstone) {
        problem = apply_event(event, input.key, rows);
      }
      if (problem) {
        rows.reject_row(std::move(*problem));
      }
    }
  }
};

}  // namespace

std::unique_ptr<Decoder> make_debezium_decoder() {
  return std::make_unique<DebeziumDecoder>();
}

}  // namespace hermod::ingest
