#include "app/shell/table_printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "app/terminal.h"
#include "base/printable.h"

namespace hermod::app {
namespace {

constexpr std::size_t kMaxHeldRows = 10'000;
constexpr std::size_t kMaxHeldBytes = 8 << 20;
constexpr std::string_view kSeparator = " │ ";
constexpr std::size_t kSeparatorWidth = 3;

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    lines.push_back(printable(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  lines.push_back(printable(text));
  return lines;
}

std::string padding_for(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, display_width(text)), ' ');
}

}  // namespace

void TablePrinter::begin(std::vector<ResultHeading> headings) {
  headings_ = std::move(headings);
  for (const ResultHeading& heading : headings_) {
    names_.push_back({printable(heading.name)});
    widths_.push_back(display_width(names_.back().front()));
    name_width_ = std::max(name_width_, widths_.back());
  }
}

void TablePrinter::add(Row row) {
  ShownRow shown;
  for (const Cell& cell : row) {
    shown.push_back(lines_of(cell.value_or("NULL")));
    held_bytes_ += sizeof(std::string) + (cell ? cell->size() : 0);
  }
  if (layout_ != Layout::kUndecided) {
    print(shown);
    return;
  }
  held_.push_back(std::move(shown));
  if (held_.size() >= kMaxHeldRows || held_bytes_ >= kMaxHeldBytes) {
    finish();
  }
}

void TablePrinter::finish() {
  if (layout_ != Layout::kUndecided || headings_.empty()) {
    return;
  }
  choose_layout();
  if (layout_ == Layout::kColumns) {
    print_in_columns(names_);
    print_rule();
  }
  for (const ShownRow& row : std::exchange(held_, {})) {
    print(row);
  }
}

void TablePrinter::choose_layout() {
  for (const ShownRow& row : held_) {
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      for (const std::string& line : row[column]) {
        widths_[column] = std::max(widths_[column], display_width(line));
      }
    }
  }
  const std::size_t width =
      std::accumulate(widths_.begin(), widths_.end(), (widths_.size() - 1) * kSeparatorWidth);
  const bool overflows = width > terminal_width_.value_or(width);
  if (overflows && widths_.size() == 1) {
    widths_.front() = *terminal_width_;
  }
  layout_ = overflows && widths_.size() > 1 && !held_.empty() ? Layout::kRecords : Layout::kColumns;
}

void TablePrinter::print(const ShownRow& row) {
  ++rows_printed_;
  if (layout_ == Layout::kColumns) {
    print_in_columns(row);
  } else {
    print_as_record(row);
  }
}

void TablePrinter::print_in_columns(const ShownRow& row) const {
  std::size_t height = 0;
  for (const Lines& cell : row) {
    height = std::max(height, cell.size());
  }
  for (std::size_t line = 0; line < height; ++line) {
    std::string text;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string part = line < row[column].size() ? row[column][line] : "";
      const std::string padding = padding_for(part, widths_[column]);
      const bool is_last = column + 1 == row.size();
      text += headings_[column].is_number ? padding + part : part + (is_last ? "" : padding);
      text += is_last ? "\n" : kSeparator;
    }
    fmt::print(out_, "{}", text);
  }
}

void TablePrinter::print_as_record(const ShownRow& row) const {
  fmt::print(out_, "{:─<{}}┬─ row {}\n", "", name_width_ + 1, rows_printed_);
  for (std::size_t column = 0; column < row.size(); ++column) {
    std::string_view name = names_[column].front();
    for (const std::string& line : row[column]) {
      fmt::print(out_, "{}{}{}{}\n", name, padding_for(name, name_width_), kSeparator, line);
      name = "";
    }
  }
}

void TablePrinter::print_rule() const {
  for (const std::size_t& width : widths_) {
    fmt::print(out_, "{:─<{}}{}", "", width, &width == &widths_.back() ? "\n" : "─┼─");
  }
}

}  // namespace hermod::app
