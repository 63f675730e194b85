#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/result.h"

namespace hermod::app {

/// A value as text, or nothing for NULL.
using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;

struct ResultHeading {
  std::string name;
  bool is_number = false;
};

class RowConsumer {
 public:
  virtual ~RowConsumer() = default;
  virtual void begin(std::vector<ResultHeading> headings) = 0;
  virtual void add(Row row) = 0;
};

struct ResultSummary {
  /// Absent for a statement that returns nothing.
  std::optional<std::uint64_t> rows;
  query::StatementStats stats;
};

/// Reads the server's `json` format, which has a row on each line, without holding the whole.
class ResultReader {
 public:
  explicit ResultReader(RowConsumer& consumer);
  ~ResultReader();

  /// Takes any number of whole lines. Throws kBadRequest if they are not such a result.
  void read(std::string_view lines);
  const ResultSummary& summary() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::app
