#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/vector.h"
#include "query/result.h"

namespace hermod::http {

/// Spells one result as text, appended to `out`.
class ResultFormat {
 public:
  /// "json", "ndjson", "csv" or "spreadsheet". Throws kBadRequest for any other name.
  static std::unique_ptr<ResultFormat> named(std::string_view name);
  /// NDJSON that leaves NULLs out.
  static std::unique_ptr<ResultFormat> sparse_ndjson();
  virtual ~ResultFormat() = default;

  virtual std::string_view content_type() const = 0;
  virtual void begin(std::span<const query::ResultColumn> columns, std::string& out) = 0;
  virtual void add_row(const Batch& batch, std::size_t row, std::string& out) = 0;
  virtual void end(const query::StatementStats& stats, std::string& out) = 0;
};

}  // namespace hermod::http
