#include "ingest/format/decoder.h"
#include "ingest/format/json_framer.h"
#include "ingest/format/json_parser.h"
#include "ingest/format/json_shape.h"
#include "ingest/format/transcoder.h"

namespace hermod::ingest {
namespace {

/// A shorter input, such as a Kafka message, is seldom more than a row.
constexpr std::size_t kManyLinesBytes = 8 << 10;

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
    std::optional<JsonShape> shape;
    if (input.text.size() >= kManyLinesBytes && is_utf8(input.text)) {
      shape.emplace(input.text, rows);
    }
    for (;;) {
      if (const std::optional<Record> line = framer.guess(); line && !add_row(*line, rows)) {
        framer.take(*line);
        if (shape) {
          const JsonShape::Lines alike = shape->read_after(*line);
          framer.skip(alike.bytes, alike.count);
        }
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
