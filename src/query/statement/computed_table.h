#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/plan/planner.h"

namespace hermod::query {

/// Makes a small table row by row: a system table, or the answer to SHOW.
class ComputedTableBuilder {
 public:
  explicit ComputedTableBuilder(std::vector<ResultColumn> columns);

  /// One value for each column: NULL, or of its type.
  void add_row(std::initializer_list<Value> row);
  ComputedTable finish() &&;

 private:
  void end_batch();

  ComputedTable table_;
  std::vector<VectorBuilder> builders_;
};

void send(const ComputedTable& table, ResultSink& sink);

inline Value text_value(std::string_view text) {
  return Value::string(std::string(text));
}

inline Value text_or_null(std::string_view text) {
  return text.empty() ? Value() : text_value(text);
}

inline Value count_value(std::uint64_t count) {
  return Value::bigint(static_cast<std::int64_t>(count));
}

inline Value integer_or_null(std::optional<std::int64_t> integer) {
  return integer ? Value::bigint(*integer) : Value();
}

}  // namespace hermod::query
