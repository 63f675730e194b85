#include "ingest/format/csv_dialect.h"

#include <absl/container/flat_hash_set.h>

#include <map>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_parser.h"
#include "ingest/format/csv_reader.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"
#include "ingest/row/rejections.h"

namespace hermod::ingest {
namespace {

constexpr std::size_t kSampleRecords = 200;
/// Of two that fit equally well the first wins, since commas are the likeliest to be mere text.
constexpr std::string_view kSeparators = "\t;|,";
constexpr std::string_view kDigits = "0123456789";

/// What a record that is not blank looks like under one separator.
struct Shape {
  std::uint64_t line = 0;
  std::size_t cells = 0;
  std::size_t extent = 0;
  std::size_t filled = 0;
  /// Cells that are numbers or times.
  std::size_t values = 0;
  bool is_comment = false;
  /// Only the first of three or more cells is empty, as above the row labels of a data frame.
  bool lacks_only_first = false;
  bool is_before_blank = false;
};

bool is_value(std::string_view cell) {
  const bool is_number = cell.find_first_not_of("0123456789+-., ") == std::string_view::npos;
  return is_number || parse_time(cell).status != TimeStatus::kNotATime;
}

std::vector<Shape> sample_shapes(std::string_view sample, char separator) {
  std::vector<Shape> shapes;
  for (CsvReader reader(sample, separator); shapes.size() < kSampleRecords && reader.next();) {
    Shape shape{.line = reader.record().line,
                .cells = reader.cells().size(),
                .extent = reader.extent(),
                .is_comment = reader.record().text.starts_with("# ")};
    for (const std::string_view cell : reader.cells()) {
      if (!trimmed(cell).empty()) {
        ++shape.filled;
        shape.values += is_value(cell) ? 1 : 0;
      }
    }
    shape.lacks_only_first = shape.filled > 1 && shape.filled + 1 == shape.cells &&
                             trimmed(reader.cells().front()).empty();
    if (shape.filled > 0 || reader.is_broken()) {
      shapes.push_back(shape);
    } else if (!shapes.empty()) {
      shapes.back().is_before_blank = true;
    }
  }
  return shapes;
}

/// The extent that most records have; of equals, the larger.
std::size_t usual_extent(std::span<const Shape> shapes) {
  std::map<std::size_t, std::size_t> counts;
  for (const Shape& shape : shapes) {
    ++counts[shape.extent];
  }
  const auto by_count = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(counts.rbegin(), counts.rend(), by_count)->first;
}

/// Whether a record gives way to the next, which could also be the header.
bool is_note_above(const Shape& shape, const Shape& next) {
  const std::size_t names = shape.filled + (shape.lacks_only_first ? 1 : 0);
  return shape.is_comment || shape.is_before_blank ||
         names < std::max<std::size_t>(2, next.filled) ||
         (shape.values > 0 && shape.filled <= next.filled);
}

/// The first record as wide as the table. Titles and notes above it are narrower, or stand apart.
std::size_t find_header(std::span<const Shape> shapes) {
  const std::size_t width = usual_extent(shapes);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const Shape& shape = shapes[index];
    const bool precedes_names =
        index + 2 < shapes.size() && shapes[index + 1].values == 0 && shapes[index + 2].values > 0;
    const bool is_note = precedes_names && is_note_above(shape, shapes[index + 1]);
    const bool lacks_last_names = shape.cells >= width && shape.filled > width / 2 &&
                                  shape.filled > 1 && shape.values == 0 && !precedes_names;
    if ((is_note && width > 1) || (shape.extent < width && !lacks_last_names)) {
      continue;
    }
    // Data directly under a short line of names: the names are the header, and the rows too long.
    const bool is_data = shape.values > 0 && index > 0 && shapes[index - 1].values == 0 &&
                         !shapes[index - 1].is_before_blank &&
                         (shapes[index - 1].filled > 1 || shape.values == shape.filled);
    return is_data ? index - 1 : index;
  }
  return 0;
}

struct Layout {
  char separator = ',';
  std::uint64_t header_line = 1;
  /// How many sampled records have as many cells as the header, if that is more than one.
  std::size_t support = 0;
  /// Whether no record is cut by the separator.
  bool is_one_column = true;
};

Layout try_separator(std::string_view sample, char separator, const WriteOptions& options) {
  const std::vector<Shape> shapes = sample_shapes(sample, separator);
  Layout layout{.separator = separator};
  if (shapes.empty()) {
    return layout;
  }
  const auto is_named = [&](const Shape& shape) { return shape.line >= options.header; };
  const bool is_given = options.header != 0 || !options.columns.empty();
  const auto header = is_given ? std::find_if(shapes.begin(), shapes.end() - 1, is_named)
                               : shapes.begin() + find_header(shapes);
  layout.header_line = header->line;
  for (auto shape = header; shape != shapes.end(); ++shape) {
    layout.is_one_column &= shape->cells == 1;
    const bool agrees = shape->cells == header->cells || shape->extent == header->extent;
    layout.support += header->cells > 1 && agrees ? 1 : 0;
  }
  return layout;
}

Layout find_layout(std::string_view sample, const WriteOptions& options) {
  if (options.separator != 0) {
    return try_separator(sample, options.separator, options);
  }
  if (sample.starts_with("sep=") && sample.find_first_of("\r\n") == 5) {  // Excel's own hint.
    const std::string_view after_hint = sample.substr(5);
    return try_separator(after_hint, sample[4], options);
  }
  std::vector<Layout> layouts;
  for (const char separator : kSeparators) {
    layouts.push_back(try_separator(sample, separator, options));
  }
  const auto by_support = [](const Layout& a, const Layout& b) { return a.support < b.support; };
  const Layout& best = *std::max_element(layouts.begin(), layouts.end(), by_support);
  const auto uncut = std::find_if(layouts.rbegin(), layouts.rend(),
                                  [](const Layout& layout) { return layout.is_one_column; });
  return best.support > 0 || uncut == layouts.rend() ? best : *uncut;
}

/// The decimal mark that a number shows beyond doubt, or 0. `1,234` and `1.234` show none.
char evident_decimal_mark(std::string_view cell) {
  cell = trimmed(cell);
  cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
  const std::size_t last = cell.find_last_not_of(kDigits);
  if (cell.find_first_not_of("0123456789.,") != std::string_view::npos ||
      last == std::string_view::npos || last + 1 == cell.size() || cell.find(cell[last]) != last) {
    return 0;
  }
  const bool may_be_thousands = cell.size() - last == 4 && last <= 3 && cell[0] != '0';
  return may_be_thousands ? '\0' : cell[last];
}

char find_decimal_mark(std::string_view rows, char separator, std::vector<std::string>& warnings) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool has_any_point = false;
  bool has_any_comma = false;
  for (CsvReader reader(rows.substr(0, kDialectSampleBytes), separator); reader.next();) {
    for (const std::string_view cell : reader.cells()) {
      const char mark = evident_decimal_mark(cell);
      points += mark == '.' ? 1 : 0;
      commas += mark == ',' ? 1 : 0;
      has_any_point |= cell.find('.') != std::string_view::npos && parse_double(trimmed(cell));
      has_any_comma |= cell.find(',') != std::string_view::npos && is_value(cell);
    }
  }
  if (commas > points && has_any_point && (separator == ',' || points > 0)) {
    warnings.emplace_back(
        "the decimal mark seems to be a comma, so 1.234 is read as 1234; the decimal option "
        "settles it");
  }
  if (points != commas) {
    return commas > points ? ',' : '.';
  }
  const char mark = separator == ';' && (has_any_comma || !has_any_point) ? ',' : '.';
  if (separator == ';' && has_any_point && points == 0) {
    warnings.push_back(fmt::format(
        "no number shows the decimal mark, so 1.234 is read as {}; the decimal option settles it",
        mark == ',' ? "1234" : "a fraction"));
  }
  return mark;
}

std::vector<std::string> make_names(const CsvReader& header) {
  if (!is_utf8(header.record().text) || header.record().text.find('\0') != std::string_view::npos) {
    fail(ErrorCode::kBadRequest, "the header cannot be read: {}", kNotUtf8);
  }
  if (header.is_broken()) {
    fail(ErrorCode::kBadRequest, "a quote in the header, on line {}, is not closed",
         header.record().line);
  }
  std::vector<std::string> names;
  absl::flat_hash_set<std::string> taken;
  for (const std::string_view cell : header.cells()) {
    const std::string_view written = trimmed(without_byte_order_mark(cell));
    if (written.size() > kMaxNameBytes || names.size() >= kMaxCsvCells) {
      fail(ErrorCode::kBadRequest, "the header is past the limit of {} names of {} bytes each",
           kMaxCsvCells, kMaxNameBytes);
    }
    std::string name =
        written.empty() ? fmt::format("column{}", names.size() + 1) : std::string(written);
    while (!taken.insert(name).second) {
      name += fmt::format("_{}", names.size() + 1);
    }
    names.push_back(std::move(name));
  }
  return names;
}

bool is_padded(std::span<const std::string_view> names) {
  return names.size() > 1 && std::all_of(names.begin() + 1, names.end(), [](std::string_view name) {
           return name.starts_with(' ');
         });
}

void warn_of_guessed_header(std::string_view text, CsvDialect& dialect) {
  const std::string_view above(text.data(), dialect.header.text.data());
  const std::size_t start = above.find_first_not_of(std::string(" \t\r\n\"") + dialect.separator);
  if (dialect.header.line > 1 && start != std::string_view::npos && !above.starts_with("sep=")) {
    dialect.warnings.push_back(
        fmt::format("line {} was taken as the header, and the text above it skipped: {}; set "
                    "the header option to choose another line",
                    dialect.header.line, quoted_excerpt(escape_invalid_utf8(trimmed(above)))));
  }
  if (is_value(dialect.names.front())) {
    dialect.warnings.push_back(
        fmt::format("line {} was taken as the header, though it starts with {}; if it is a row, "
                    "give the names in the columns option",
                    dialect.header.line, quoted_excerpt(dialect.names.front())));
  }
}

}  // namespace

CsvDialect find_dialect(std::string_view text, const WriteOptions& options) {
  const Layout layout = find_layout(text.substr(0, kDialectSampleBytes), options);
  CsvDialect dialect{.separator = layout.separator, .rows = {text, 1}};
  if (options.columns.empty()) {
    const std::uint64_t line = options.header != 0 ? options.header : layout.header_line;
    CsvReader reader(text, dialect.separator);
    while (reader.next()) {
      if (reader.record().line >= line && (reader.extent() > 0 || reader.is_broken())) {
        dialect.names = make_names(reader);
        dialect.is_padded = is_padded(reader.cells());
        dialect.header = reader.record();
        break;
      }
    }
    dialect.rows = reader.rest();
    if (options.header == 0 && !dialect.names.empty()) {
      warn_of_guessed_header(text, dialect);
    }
  } else {
    const Bytes columns(options.columns);
    CsvReader reader(view_of(columns), ',');
    reader.next();
    dialect.names = make_names(reader);
  }
  dialect.decimal = options.decimal != 0
                        ? options.decimal
                        : find_decimal_mark(dialect.rows.text, dialect.separator, dialect.warnings);
  return dialect;
}

}  // namespace hermod::ingest
