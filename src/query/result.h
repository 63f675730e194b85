#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/type.h"
#include "base/vector.h"

namespace hermod::query {

struct ResultColumn {
  std::string name;
  Type type = Type::kVarchar;
};

/// Takes a statement's result as it is made, on the thread that runs the statement. To stop the
/// statement, throw.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  /// Once, before any rows; with no columns if the statement returns nothing. The statement can
  /// still fail afterwards.
  virtual void begin(std::span<const ResultColumn> columns) = 0;
  /// Never empty. Strings may be labelled.
  virtual void add(const Batch& rows) = 0;
};

struct StatementStats {
  double elapsed_ms = 0;
  std::uint64_t rows_scanned = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t segments_total = 0;
  std::uint64_t segments_read = 0;
  /// Inserted, updated or deleted.
  std::uint64_t rows_changed = 0;
};

}  // namespace hermod::query
