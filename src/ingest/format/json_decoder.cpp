#include "ingest/format/decoder.h"
#include "ingest/format/json_framer.h"
#include "ingest/format/json_parser.h"

namespace hermod::ingest {
namespace {

/// Rejects the row only by returning why.
JsonProblem add_row(const Record& record, RowBuilder& rows) {
  rows.begin_row(record);
  JsonProblem problem = read_json_row(record.text, rows);
  if (!problem) [[likely]] {
    rows.end_row();
  }
  return problem;
}

class JsonDecoder final : public Decoder {
 public:
  void decode(const Input& input, RowBuilder& rows) override {
    JsonFramer framer(input.text);
    for (;;) {
      if (const std::optional<Record> line = framer.guess(); line && !add_row(*line, rows)) {
        framer.take(*line);
        continue;
      }
      const std::optional<Record> record = framer.next();
      if (!record) {
        break;
      }
      if (JsonProblem problem = add_row(*record, rows)) {
        rows.reject_row(std::move(*problem));
      }
    }
    if (framer.in_array() && !framer.ran_out()) {
      rows.reject({"", framer.line()}, "invalid JSON: the array is not closed; is it cut short?");
    }
  }
};

}  // namespace

std::unique_ptr<Decoder> make_json_decoder() {
  return std::make_unique<JsonDecoder>();
}

}  // namespace hermod::ingest
