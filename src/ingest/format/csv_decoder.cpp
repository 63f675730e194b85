#include <fmt/core.h>

#include <algorithm>

#include "base/letter_case.h"
#include "ingest/format/csv_dialect.h"
#include "ingest/format/csv_reader.h"
#include "ingest/format/decoder.h"
#include "ingest/format/null_words.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"
#include "ingest/row/uniform_rows.h"

namespace hermod::ingest {
namespace {

/// Gives a name the spelling of the table's column from which it differs only by case.
void match_case(std::vector<std::string>& names, const Schema& schema) {
  const auto is_unknown = [&](const std::string& name) { return !schema.find(name); };
  if (std::none_of(names.begin(), names.end(), is_unknown)) {
    return;
  }
  absl::flat_hash_map<std::string, std::string_view> unnamed;
  for (const ColumnDef& column : schema.columns()) {
    if (std::find(names.begin(), names.end(), column.name) == names.end()) {
      unnamed.emplace(folded(column.name), column.name);
    }
  }
  for (std::string& name : names) {
    if (is_unknown(name)) {
      if (const auto column = unnamed.extract(folded(name))) {
        name = column.mapped();
      }
    }
  }
}

bool are_all_different(std::vector<Field*> fields) {
  std::sort(fields.begin(), fields.end(), std::less());
  return !fields.empty() && fields.front() != nullptr &&
         std::adjacent_find(fields.begin(), fields.end()) == fields.end();
}

/// Reads the records under one header.
class CsvRows {
 public:
  CsvRows(CsvDialect dialect, const NullWords& nulls, RowBuilder& rows)
      : dialect_(std::move(dialect)),
        nulls_(nulls),
        rows_(rows),
        is_utf8_(is_utf8(dialect_.rows.text)) {
    match_case(dialect_.names, rows.schema());
    rows.converter().set_decimal_mark(dialect_.decimal);
    rows.fields().begin_row();
    for (const std::string& name : dialect_.names) {
      fields_.push_back(rows.fields().next(name));
    }
    may_gather_ = is_utf8_ && nulls_.is_empty() && are_all_different(fields_);
    if (may_gather_) {
      run_.set_fields(fields_);
    }
  }

  void read_all() {
    for (CsvReader reader(dialect_.rows.text, dialect_.separator); reader.next();) {
      const std::string_view text = reader.record().text;
      const std::size_t extent = reader.extent();
      // Files that were joined repeat their header.
      if ((extent == 0 && !reader.is_broken()) || is_header(text)) {
        continue;
      }
      const Record record{text, dialect_.rows.line - 1 + reader.record().line};
      if (is_uniform(reader)) [[likely]] {
        gather(record, reader.cells());
      } else {
        run_.flush();
        add_or_reject(record, reader);
      }
    }
    run_.flush();
  }

 private:
  bool is_header(std::string_view text) const {
    return fields_.size() > 1 && without_byte_order_mark(text) == dialect_.header.text;
  }

  bool is_uniform(const CsvReader& reader) const {
    return may_gather_ && reader.cells().size() == fields_.size() && !reader.is_broken() &&
           !reader.has_copies();
  }

  Scalar value_of(std::string_view cell, std::size_t index) const {
    cell.remove_prefix(dialect_.is_padded && index > 0 && cell.starts_with(' ') ? 1 : 0);
    return Scalar::cell(cell);
  }

  void gather(const Record& record, std::span<const std::string_view> cells) {
    Scalar* values = run_.next_row();
    for (std::size_t index = 0; index < cells.size(); ++index) {
      values[index] = value_of(cells[index], index);
    }
    run_.add(record);
  }

  void add_or_reject(const Record& record, const CsvReader& reader) {
    rows_.begin_row(record);
    if (reader.is_broken()) {
      rows_.reject_row("a quote is not closed; inside a quoted cell, write each quote twice");
    } else if (reader.extent() > fields_.size() || reader.cells().size() > kMaxCsvCells) {
      rows_.reject_row(
          fmt::format("the row has {} cells for {} columns; put quotes around a cell that holds "
                      "the separator",
                      reader.extent(), fields_.size()));
    } else if (!is_utf8_ && !is_utf8(record.text)) {
      rows_.reject_row(std::string(kNotUtf8));
    } else {
      add_cells(reader.cells().first(std::min(reader.cells().size(), fields_.size())));
    }
  }

  void add_cells(std::span<const std::string_view> cells) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const Scalar value = nulls_.apply(value_of(cells[index], index));
      if (Field* field = fields_[index]) [[likely]] {
        rows_.add(*field, value);
      } else {
        rows_.add(dialect_.names[index], value);
      }
    }
    rows_.end_row();
  }

  CsvDialect dialect_;
  const NullWords& nulls_;
  RowBuilder& rows_;
  const bool is_utf8_;
  std::vector<Field*> fields_;
  UniformRows run_{rows_};
  bool may_gather_ = false;
};

class CsvDecoder final : public Decoder {
 public:
  explicit CsvDecoder(WriteOptions options) : options_(std::move(options)) {}

  void decode(const Input& input, RowBuilder& rows) override {
    CsvDialect dialect = find_dialect(input.text, options_);
    for (const std::string& warning : dialect.warnings) {
      rows.warn(warning);
    }
    CsvRows(std::move(dialect), nulls_, rows).read_all();
  }

 private:
  WriteOptions options_;
  NullWords nulls_{options_.null};
};

}  // namespace

std::unique_ptr<Decoder> make_csv_decoder(const WriteOptions& options) {
  return std::make_unique<CsvDecoder>(options);
}

}  // namespace hermod::ingest
