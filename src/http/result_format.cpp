#include "http/result_format.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/conversion.h"
#include "base/error.h"
#include "http/response.h"

namespace hermod::http {
namespace {

using query::ResultColumn;
using query::StatementStats;

/// JSON has no times, and no numbers that are not finite.
bool is_json_text(Type type, std::int64_t slot) {
  return type == Type::kTimestamp ||
         (type == Type::kDouble && !std::isfinite(std::bit_cast<double>(slot)));
}

void append_json_value(const Vector& column, std::size_t row, std::string& out) {
  if (column.is_null(row)) {
    out += "null";
  } else if (is_string(column.type())) {
    append_json_string(column.string_at(row), out);
  } else if (const std::int64_t slot = column.slot_at(row); is_json_text(column.type(), slot)) {
    out += '"';
    append_slot(column.type(), slot, out);
    out += '"';
  } else {
    append_slot(column.type(), slot, out);
  }
}

/// One document, with each row on a line of its own so that it can be read as it arrives.
class JsonFormat final : public ResultFormat {
 public:
  std::string_view content_type() const override { return kJsonType; }

  void begin(std::span<const ResultColumn> columns, std::string& out) override {
    out += R"({"columns":[)";
    for (const ResultColumn& column : columns) {
      out += &column == columns.data() ? R"({"name":)" : R"(,{"name":)";
      append_json_string(column.name, out);
      out.append(R"(,"type":")").append(name_of(column.type)).append(R"("})");
    }
    out += R"(],"rows":[)";
  }

  void add_row(const Batch& batch, std::size_t row, std::string& out) override {
    out += std::exchange(row_opening_, ",\n[");
    for (const Vector& column : batch.columns) {
      if (&column != batch.columns.data()) {
        out += ',';
      }
      append_json_value(column, row, out);
    }
    out += ']';
  }

  void end(const StatementStats& stats, std::string& out) override {
    out += fmt::format(
        "\n"
        R"(],"stats":{{"elapsed_ms":{:.3f},"rows_scanned":{},"bytes_read":{},)"
        R"("segments_total":{},"segments_read":{},"rows_changed":{}}}}})"
        "\n",
        stats.elapsed_ms, stats.rows_scanned, stats.bytes_read, stats.segments_total,
        stats.segments_read, stats.rows_changed);
  }

 private:
  std::string_view row_opening_ = "\n[";
};

class NdjsonFormat final : public ResultFormat {
 public:
  enum class Nulls { kWritten, kLeftOut };

  explicit NdjsonFormat(Nulls nulls) : nulls_(nulls) {}

  std::string_view content_type() const override { return kNdjsonType; }

  void begin(std::span<const ResultColumn> columns, std::string&) override {
    keys_.clear();
    absl::flat_hash_set<std::string> taken;
    absl::flat_hash_map<std::string, int> repeats;
    for (const ResultColumn& column : columns) {
      // A reader keeps one value a key, so a repeated name is numbered.
      std::string name = column.name;
      while (!taken.insert(name).second) {
        name = fmt::format("{}_{}", column.name, ++repeats[column.name]);
      }
      std::string key;
      append_json_string(name, key);
      keys_.push_back(key + ':');
    }
  }

  void add_row(const Batch& batch, std::size_t row, std::string& out) override {
    out += '{';
    for (std::size_t column = 0; column < keys_.size(); ++column) {
      if (nulls_ == Nulls::kLeftOut && batch.columns[column].is_null(row)) {
        continue;
      }
      if (out.back() != '{') {
        out += ',';
      }
      out += keys_[column];
      append_json_value(batch.columns[column], row, out);
    }
    out += "}\n";
  }

  void end(const StatementStats&, std::string&) override {}

 private:
  const Nulls nulls_;
  std::vector<std::string> keys_;
};

/// RFC 4180, with lines ended by LF. NULL is an empty cell, and an empty string is `""`.
class CsvFormat : public ResultFormat {
 public:
  std::string_view content_type() const override { return "text/csv; charset=utf-8"; }

  void begin(std::span<const ResultColumn> columns, std::string& out) override {
    for (const ResultColumn& column : columns) {
      append_text(column.name, out);
      out += &column == &columns.back() ? '\n' : ',';
    }
  }

  void add_row(const Batch& batch, std::size_t row, std::string& out) override {
    for (const Vector& column : batch.columns) {
      if (!column.is_null(row)) {
        append_cell(column, row, out);
      }
      out += &column == &batch.columns.back() ? '\n' : ',';
    }
  }

  void end(const StatementStats&, std::string&) override {}

 protected:
  virtual void append_text(std::string_view text, std::string& out) const {
    if (!text.empty() && !has_delimiter(text)) {
      out += text;
      return;
    }
    out += '"';
    for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
      out.append(text.substr(0, quote + 1)).push_back('"');
      text.remove_prefix(quote + 1);
    }
    out.append(text).push_back('"');
  }

 private:
  /// Semicolons and tabs count, since readers that guess the separator would split at them.
  static bool has_delimiter(std::string_view text) {
    static constexpr std::array<bool, 256> kDelimiters = [] {
      std::array<bool, 256> table{};
      for (const unsigned char letter : std::string_view(",\"\r\n;\t")) {
        table[letter] = true;
      }
      return table;
    }();
    return std::any_of(text.begin(), text.end(),
                       [](unsigned char letter) { return kDelimiters[letter]; });
  }

  void append_cell(const Vector& column, std::size_t row, std::string& out) const {
    if (is_string(column.type())) {
      append_text(column.string_at(row), out);
    } else {
      append_slot(column.type(), column.slot_at(row), out);
    }
  }
};

/// CSV in which no text can run as a formula.
class SpreadsheetFormat final : public CsvFormat {
 private:
  void append_text(std::string_view text, std::string& out) const override {
    // Where semicolons or tabs separate, a cell can also start in the middle of a quoted text.
    static const RE2 kAtStart(R"(^ *[=+@\t\r\n-])");
    static const RE2 kAfterBreak(R"(([;\t\r\n])([ "]*[=+@-]))");
    std::string guarded(text);
    RE2::Replace(&guarded, kAtStart, R"('\0)");
    RE2::GlobalReplace(&guarded, kAfterBreak, R"(\1'\2)");
    CsvFormat::append_text(guarded, out);
  }
};

}  // namespace

std::unique_ptr<ResultFormat> ResultFormat::named(std::string_view name) {
  if (name == "json") {
    return std::make_unique<JsonFormat>();
  }
  if (name == "ndjson") {
    return std::make_unique<NdjsonFormat>(NdjsonFormat::Nulls::kWritten);
  }
  if (name == "csv") {
    return std::make_unique<CsvFormat>();
  }
  if (name == "spreadsheet") {
    return std::make_unique<SpreadsheetFormat>();
  }
  fail(ErrorCode::kBadRequest, "there is no format {}; use json, ndjson, csv or spreadsheet",
       quoted_excerpt(name));
}

std::unique_ptr<ResultFormat> ResultFormat::sparse_ndjson() {
  return std::make_unique<NdjsonFormat>(NdjsonFormat::Nulls::kLeftOut);
}

}  // namespace hermod::http
