#include "app/shell/result_reader.h"

#include <simdjson.h>

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::app {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::element_type;

Cell cell_of(element value) {
  switch (value.type()) {
    case element_type::NULL_VALUE:
      return std::nullopt;
    case element_type::BOOL:
      return to_text(Value::boolean(value));
    case element_type::INT64:
      return to_text(Value::bigint(value));
    case element_type::DOUBLE:
      return to_text(Value::real(value));
    default:
      return std::string(std::string_view(value));
  }
}

}  // namespace

struct ResultReader::State {
  void read_line(std::string_view line) {
    if (line.starts_with('[')) {
      read_row(line.substr(0, line.rfind(']') + 1));
    } else if (line.starts_with(']')) {
      read_stats(fmt::format(R"({{"rows":[{})", line));
    } else {
      read_columns(fmt::format("{}]}}", line));
    }
  }

  void read_columns(const std::string& json) {
    std::vector<ResultHeading> headings;
    for (const element column : array(parser.parse(json)["columns"])) {
      const std::string_view name = column["name"];
      const std::string_view type = column["type"];
      headings.push_back(
          {.name = std::string(name),
           .is_number = type == name_of(Type::kBigint) || type == name_of(Type::kDouble)});
    }
    column_count = headings.size();
    if (column_count > 0) {
      summary.rows = 0;
      consumer.begin(std::move(headings));
    }
  }

  void read_row(std::string_view json) {
    Row row;
    for (const element value : array(parser.parse(json.data(), json.size()))) {
      row.push_back(cell_of(value));
    }
    if (!summary.rows || row.size() != column_count) {
      throw simdjson::simdjson_error(simdjson::INDEX_OUT_OF_BOUNDS);
    }
    ++*summary.rows;
    consumer.add(std::move(row));
  }

  void read_stats(const std::string& json) {
    const element stats = parser.parse(json)["stats"];
    summary.stats.elapsed_ms = stats["elapsed_ms"];
    summary.stats.rows_scanned = stats["rows_scanned"];
    summary.stats.rows_changed = stats["rows_changed"];
  }

  RowConsumer& consumer;
  simdjson::dom::parser parser{};
  std::size_t column_count = 0;
  ResultSummary summary;
};

ResultReader::ResultReader(RowConsumer& consumer) : state_(new State{.consumer = consumer}) {}

ResultReader::~ResultReader() = default;

void ResultReader::read(std::string_view lines) {
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    try {
      state_->read_line(line);
    } catch (const simdjson::simdjson_error&) {
      fail(ErrorCode::kBadRequest, "the reply is not Hermod's: {}; check --url",
           quoted_excerpt(line));
    }
  }
}

const ResultSummary& ResultReader::summary() const {
  return state_->summary;
}

}  // namespace hermod::app
