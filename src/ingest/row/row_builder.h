#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "ingest/format/lines.h"
#include "ingest/row/extra_object.h"
#include "ingest/row/fields.h"
#include "ingest/row/rejections.h"
#include "table/write.h"

namespace hermod::ingest {

/// Rows ready for a table, and what was said about them on the way.
struct DecodedBatch {
  /// With its schema, rows and operations filled in.
  table::Write write;
  Rejections rejections;
  /// One for each row, if the table has a key: it may yet refuse some.
  Buffer<RowOrigin> origins;
  std::vector<std::string> warnings;
};

/// Takes the fields of rows from any decoder and makes typed columns of them, against one schema.
///
/// A value that needs a column which the schema lacks is not stored, only noted on its Field. The
/// schema is then grown and the batch decoded again (see build_batch), so that a type is chosen
/// from all of a batch's values and the usual batch pays nothing for inference.
///
/// A row is `begin_row`, its fields, and `end_row` or `reject_row`. A row that is begun and never
/// ended leaves no trace. The text of its values must last until then.
class RowBuilder {
 public:
  struct Entry {
    Field* field = nullptr;
    Scalar value;
  };

  /// The schema must outlive the builder. `input_bytes` helps to size the columns.
  RowBuilder(const Schema& schema, Converter converter, std::size_t input_bytes);

  const Schema& schema() const { return schema_; }
  bool has_key() const { return !schema_.primary_key.empty(); }
  Fields& fields() { return fields_; }
  Converter& converter() { return converter_; }

  /// The rows that follow come from this message, and get its time if they have none.
  void begin_message(std::uint32_t index, Timestamp time);

  void begin_row(const Record& record);
  /// A later value of the same name replaces an earlier one.
  void add(std::string_view name, const Scalar& value) {
    if (Field* field = fields_.next(name)) [[likely]] {
      add(*field, value);
    } else {
      extra_.add(name, value);
    }
  }
  void add(Field& field, const Scalar& value) {
    if (field.seen_in == attempt_) [[unlikely]] {
      entries_[field.place].value = value;
      return;
    }
    field.seen_in = attempt_;
    field.place = entries_.size();
    entries_.push_back({&field, value});
  }
  /// What has been added to the row, for a decoder to respell.
  std::span<Entry> entries() { return entries_; }
  /// Takes back the values that are one of these texts. If there are any, the row becomes a patch.
  void keep_stored_values(std::span<const std::string_view> placeholders);
  void add_increment(std::string_view name, const Scalar& amount);
  bool is_delete() const { return operation_ == table::RowOperation::kDelete; }
  /// For a table with a key. The default is kReplace.
  void set_operation(table::RowOperation operation) { operation_ = operation; }
  /// A copy that lasts until the row ends.
  std::string_view keep(std::string_view text) { return kept_.copy(text); }

  /// Stores the row, or rejects it if it does not fit.
  void end_row();
  void reject_row(std::string reason) { batch_.rejections.add(origin_, std::move(reason)); }
  void reject(const Record& record, std::string reason);
  void warn(std::string warning);

  /// The fields of the last row, unless it was more than values for them.
  std::span<const Entry> plain_row() const;
  /// Whether these have columns, and every field that needs a value is among them.
  bool make_a_whole_row(std::span<Field* const> fields) const;
  /// Whether a row in which the field is NULL is given a value or rejected.
  bool needs_a_value(const Field& field) const;
  /// Ends rows whose values the caller has put straight into their fields.
  void end_stored_rows(std::span<const Record> records);

  std::uint32_t row_count() const { return row_; }
  std::uint64_t rejected_count() const { return batch_.rejections.count(); }

  /// Complete only if the fields ask nothing of the schema.
  DecodedBatch finish() &&;

 private:
  /// What a row asks of the schema. It counts only if the row is accepted.
  struct Wish {
    enum class Kind : std::uint8_t { kColumn, kWidening, kSibling, kReservedColumn };

    Kind kind = Kind::kColumn;
    Field* field = nullptr;
    Scalar value;
  };

  // Each returns false, with `problem_` set, if the row must be rejected.
  bool store_row();
  bool store(Field& field, const Scalar& value);
  bool store_unusual(Field& field, const Scalar& value);
  bool store_unfit(Field& field, const Scalar& value);
  bool store_reserved(Field& field, std::string_view text);
  bool store_increment(Field& field, const Scalar& amount);
  bool store_extra();
  bool complete_row();
  bool refuse(std::string problem);

  bool could_widen(const Field& field, const Scalar& value);
  Field& sibling_of(const Field& field);
  bool is_given(const Field& field) const;
  void clear_stale_siblings();
  void clear_null_objects();
  void undo_row(std::size_t cleared_before);
  void grant_wishes();
  void reserve_for_the_rest();

  const Schema& schema_;
  Converter converter_;
  Fields fields_;
  const bool is_full_;
  const std::size_t input_bytes_;
  std::size_t bytes_seen_ = 0;
  Field* time_field_ = nullptr;
  std::vector<Field*> required_;
  Timestamp message_time_ = 0;
  DecodedBatch batch_;

  // The row in progress.
  std::uint32_t row_ = 0;
  std::uint64_t attempt_ = 0;
  RowOrigin origin_;
  table::RowOperation operation_ = table::RowOperation::kReplace;
  Buffer<Entry> entries_;
  Buffer<Entry> increments_;
  Buffer<Wish> wishes_;
  /// Fields outside `entries_` that the row has stored in.
  Buffer<Field*> also_stored_;
  ExtraObject extra_;
  Arena kept_;
  std::string problem_;
};

}  // namespace hermod::ingest
