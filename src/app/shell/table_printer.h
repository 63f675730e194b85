#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "app/shell/result_reader.h"

namespace hermod::app {

/// Prints a result in aligned columns, whose widths its first rows decide. A result wider than the
/// terminal is printed a field to a line instead. Nothing is ever cut off.
class TablePrinter final : public RowConsumer {
 public:
  TablePrinter(std::FILE* out, std::optional<std::size_t> terminal_width)
      : out_(out), terminal_width_(terminal_width) {}

  void begin(std::vector<ResultHeading> headings) override;
  void add(Row row) override;
  void finish();

 private:
  /// A cell's lines, safe to print.
  using Lines = std::vector<std::string>;
  using ShownRow = std::vector<Lines>;

  enum class Layout { kUndecided, kColumns, kRecords };

  void choose_layout();
  void print(const ShownRow& row);
  void print_in_columns(const ShownRow& row) const;
  void print_as_record(const ShownRow& row) const;
  void print_rule() const;

  std::FILE* out_;
  std::optional<std::size_t> terminal_width_;
  std::vector<ResultHeading> headings_;
  ShownRow names_;
  std::vector<ShownRow> held_;
  std::size_t held_bytes_ = 0;
  Layout layout_ = Layout::kUndecided;
  std::vector<std::size_t> widths_;
  std::size_t name_width_ = 0;
  std::size_t rows_printed_ = 0;
};

}  // namespace hermod::app
