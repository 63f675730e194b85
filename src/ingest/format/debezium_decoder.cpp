#include <array>

#include "base/error.h"
#include "ingest/format/debezium_types.h"
#include "ingest/format/decoder.h"
#include "ingest/format/json_framer.h"
#include "ingest/format/json_parser.h"
#include "ingest/format/tombstone.h"

namespace hermod::ingest {
namespace {

/// PostgreSQL does not log a large value that an update left alone. Debezium's marker for it is
/// text, bytes in Base64, or an array.
constexpr std::array<std::string_view, 3> kUnchangedValues = {
    "__debezium_unavailable_value",
    "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==", R"(["__debezium_unavailable_value"])"};

/// Its members, as JSON text.
struct ChangeEvent {
  std::string_view op;
  std::string_view before;
  std::string_view after;
  std::string_view schema;
  /// The marker that follows a delete, for Kafka's compaction.
  bool is_tombstone = false;
};

JsonProblem parse_event(std::string_view text, ChangeEvent& event) {
  std::array<JsonMember, 5> members = {{{"op"}, {"before"}, {"after"}, {"payload"}, {"schema"}}};
  const auto& [op, before, after, payload, schema] = members;
  JsonProblem problem = text == "null" ? std::nullopt : find_json_members(text, members);
  if (!problem && op.json.empty() && payload.json.starts_with('{')) {
    problem = find_json_members(payload.json, std::span(members).first(3));
  }
  event = {op.json, before.json, after.json, schema.json, text == "null" || payload.json == "null"};
  return problem;
}

JsonProblem read_image(std::string_view image, const DebeziumTypes& types, RowBuilder& rows) {
  const JsonProblem problem = read_json_row(image, rows);
  return problem ? problem : types.respell(rows);
}

JsonProblem apply_event(const ChangeEvent& event, std::string_view key, const DebeziumTypes& types,
                        RowBuilder& rows) {
  if (event.op == R"("c")" || event.op == R"("r")" || event.op == R"("u")") {
    if (!event.after.starts_with('{')) {
      return "the change event has no \"after\" row";
    }
    if (JsonProblem problem = read_image(event.after, types, rows)) {
      return problem;
    }
    rows.keep_stored_values(kUnchangedValues);
    rows.end_row();
  } else if (event.op != R"("d")") {
    return fmt::format("a Debezium event's \"op\" must be c, r, u or d, and this one's is {}",
                       event.op.empty() ? "missing" : quoted_excerpt(event.op));
  } else if (event.before.starts_with('{')) {
    rows.set_operation(table::RowOperation::kDelete);
    if (JsonProblem problem = read_image(event.before, types, rows)) {
      return problem;
    }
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
        types_.follow(event.schema);
        problem = apply_event(event, input.key, types_, rows);
      }
      if (problem) {
        rows.reject_row(std::move(*problem));
      }
    }
  }

 private:
  DebeziumTypes types_;
};

}  // namespace

std::unique_ptr<Decoder> make_debezium_decoder() {
  return std::make_unique<DebeziumDecoder>();
}

}  // namespace hermod::ingest
