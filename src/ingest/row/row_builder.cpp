#include "ingest/row/row_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

using table::RowOperation;

/// After so many rows, the columns are sized for the whole input.
constexpr std::uint32_t kSampleRows = 128;
constexpr std::size_t kMaxKeptBytes = 1 << 20;
constexpr std::size_t kMaxWarnings = 20;

bool holds_row(const DocColumn& column, std::uint32_t row) {
  return column.size() > 0 && column.row_of(column.size() - 1) == row;
}

template <typename T>
void reserve_times(Buffer<T>& buffer, double factor) {
  buffer.reserve(static_cast<std::size_t>(static_cast<double>(buffer.size()) * factor));
}

std::string describe_sibling(const Field& field) {
  return fmt::format(
      "values of \"{0}\" that do not fit its type, {1}, are kept in \"{2}\"; sums and filters on "
      "\"{0}\" do not see them{3}",
      field.name, name_of(field.values.type), field.sibling->name,
      field.values.type == Type::kTimestamp ? "; a time_format may make them readable" : "");
}

}  // namespace

RowBuilder::RowBuilder(const Schema& schema, Converter converter, std::size_t input_bytes)
    : schema_(schema),
      converter_(std::move(converter)),
      fields_(schema),
      is_full_(schema.columns().size() >= kMaxColumns),
      input_bytes_(input_bytes) {
  if (schema.time_column) {
    Field& field = fields_.named(schema.column(*schema.time_column).name);
    time_field_ = field.is_key ? nullptr : &field;
  }
  for (const ColumnDef& column : schema.columns()) {
    if (column.not_null && !fields_.named(column.name).is_key) {
      required_.push_back(&fields_.named(column.name));
    }
  }
}

void RowBuilder::begin_message(std::uint32_t index, Timestamp time) {
  origin_.message = index;
  message_time_ = time;
}

void RowBuilder::begin_row(const Record& record) {
  ++attempt_;
  origin_.line = record.line;
  origin_.text = record.text;
  bytes_seen_ += record.text.size() + 1;
  operation_ = RowOperation::kReplace;
  fields_.begin_row();
  entries_.clear();
  increments_.clear();
  wishes_.clear();
  also_stored_.clear();
  extra_.clear();
  if (kept_.allocated_bytes() > kMaxKeptBytes) [[unlikely]] {
    kept_.clear();
  }
}

void RowBuilder::keep_stored_values(std::span<const std::string_view> placeholders) {
  std::uint32_t kept = 0;
  for (const Entry& entry : entries_) {
    if (std::ranges::count(placeholders, entry.value.text) > 0) {
      entry.field->seen_in = 0;
      operation_ = RowOperation::kPatch;
    } else {
      entry.field->place = kept;
      entries_[kept++] = entry;
    }
  }
  entries_.resize(kept);
}

void RowBuilder::add_increment(std::string_view name, const Scalar& amount) {
  increments_.push_back({fields_.next(name), amount});
}

void RowBuilder::reject(const Record& record, std::string reason) {
  begin_row(record);
  reject_row(std::move(reason));
}

void RowBuilder::warn(std::string warning) {
  std::vector<std::string>& warnings = batch_.warnings;
  if (warnings.size() < kMaxWarnings &&
      std::count(warnings.begin(), warnings.end(), warning) == 0) {
    warnings.push_back(std::move(warning));
  }
}

bool RowBuilder::refuse(std::string problem) {
  problem_ = std::move(problem);
  return false;
}

inline bool RowBuilder::store(Field& field, const Scalar& value) {
  if (field.column == nullptr || value.is_null()) [[unlikely]] {
    return store_unusual(field, value);
  }
  if (is_string(field.values.type)) {
    field.values.add_string(row_, value.text);
    return true;
  }
  if (const auto slot = converter_.to_slot(field.values.type, value)) [[likely]] {
    field.values.add_slot(row_, *slot);
    return true;
  }
  return store_unfit(field, value);
}

bool RowBuilder::store_unusual(Field& field, const Scalar& value) {
  if (field.column != nullptr) {
    if (operation_ == RowOperation::kPatch && !field.is_key) {
      batch_.write.cleared.push_back({row_, field.values.id});
    }
  } else if (is_full_) {
    extra_.add(field.name, value);
  } else if (!value.is_null()) {
    wishes_.push_back({Wish::Kind::kColumn, &field, value});
  }
  return true;
}

bool RowBuilder::could_widen(const Field& field, const Scalar& value) {
  return !field.column->declared && field.values.type == Type::kBigint &&
         !field.column->exceeds_double && converter_.to_slot(Type::kDouble, value);
}

Field& RowBuilder::sibling_of(const Field& field) {
  return field.sibling != nullptr ? *field.sibling
                                  : fields_.named(field.name + std::string(kSiblingSuffix));
}

bool RowBuilder::is_given(const Field& field) const {
  return field.seen_in == attempt_ && !entries_[field.place].value.is_null();
}

bool RowBuilder::store_unfit(Field& field, const Scalar& value) {
  if (value.kind == Scalar::Kind::kCell && trimmed_end(value.text).empty()) {
    return store_unusual(field, {});
  }
  if (field.column->declared) {
    return refuse(fmt::format("column \"{}\": {}", field.name,
                              converter_.describe_failure(field.values.type, value)));
  }
  if (could_widen(field, value)) {
    wishes_.push_back({Wish::Kind::kWidening, &field});
    return true;
  }
  Field& sibling = sibling_of(field);
  if (is_given(sibling)) {
    return refuse(fmt::format(
        "column \"{}\": {}, and the row has its own \"{}\"; rename that field", field.name,
        converter_.describe_failure(field.values.type, value), sibling.name));
  }
  wishes_.push_back({Wish::Kind::kSibling, &field});
  return store_unusual(field, {}) && store_reserved(sibling, value.text);
}

bool RowBuilder::store_reserved(Field& field, std::string_view text) {
  if (field.column == nullptr) {
    wishes_.push_back({Wish::Kind::kReservedColumn, &field, Scalar::string(text)});
    return true;
  }
  if (!is_string(field.values.type)) {
    return refuse(fmt::format("{} belongs in the column \"{}\", which is a {} and holds no text",
                              quoted_excerpt(text), field.name, name_of(field.values.type)));
  }
  field.values.add_string(row_, text);
  also_stored_.push_back(&field);
  return true;
}

bool RowBuilder::store_increment(Field& field, const Scalar& amount) {
  if (field.is_key) {
    return refuse(fmt::format("$inc cannot change \"{}\", which is part of the key", field.name));
  }
  if (field.column == nullptr) {
    wishes_.push_back({Wish::Kind::kColumn, &field, amount});
    return true;
  }
  const Type type = field.values.type;
  if (!is_numeric(type)) {
    return refuse(
        fmt::format("$inc needs a number, and \"{}\" is a {}", field.name, name_of(type)));
  }
  if (const auto slot = converter_.to_slot(type, amount)) {
    field.increments.remove_row(row_);
    field.increments.add_slot(row_, *slot);
    return true;
  }
  if (could_widen(field, amount)) {
    wishes_.push_back({Wish::Kind::kWidening, &field});
    return true;
  }
  return refuse(
      fmt::format("$inc of \"{}\": {}", field.name, converter_.describe_failure(type, amount)));
}

bool RowBuilder::store_extra() {
  Field& field = fields_.named(kExtraColumn);
  if (field.column != nullptr && is_given(field)) {
    field.values.remove_row(row_);
    extra_.add(kExtraColumn, entries_[field.place].value);
  }
  const std::string_view json = extra_.to_json();
  return json.empty() || store_reserved(field, json);
}

/// A patch that gives a value which fits must not leave an older, unfit one beside it.
void RowBuilder::clear_stale_siblings() {
  for (const Entry& entry : entries_) {
    const ColumnDef* column = entry.field->column;
    if (column == nullptr || column->declared || is_string(column->type)) {
      continue;
    }
    const Field& sibling = sibling_of(*entry.field);
    if (sibling.column != nullptr && !holds_row(sibling.values, row_)) {
      batch_.write.cleared.push_back({row_, sibling.values.id});
    }
  }
}

/// A patch that sets an object to null clears its fields.
void RowBuilder::clear_null_objects() {
  for (const Entry& entry : entries_) {
    if (!entry.value.is_null()) {
      continue;
    }
    const std::string prefix = entry.field->name + ".";
    for (const ColumnDef& column : schema_.columns()) {
      Field* inner = column.name.starts_with(prefix) ? &fields_.named(column.name) : nullptr;
      if (inner != nullptr && inner->seen_in != attempt_) {
        store_unusual(*inner, {});
      }
    }
  }
}

bool RowBuilder::complete_row() {
  if (time_field_ != nullptr && !holds_row(time_field_->values, row_)) {
    time_field_->values.add_slot(row_, message_time_);
    also_stored_.push_back(time_field_);
  }
  for (const Field* field : required_) {
    if (!holds_row(field->values, row_)) {
      return refuse(
          fmt::format("column \"{}\" is NOT NULL, and the row has no value for it", field->name));
    }
  }
  return true;
}

bool RowBuilder::store_row() {
  if (origin_.text.size() > kMaxRowBytes) [[unlikely]] {
    return refuse(describe_long_row());
  }
  for (const Entry& entry : entries_) {
    if ((!is_delete() || entry.field->is_key) && !store(*entry.field, entry.value)) {
      return false;
    }
  }
  if (is_delete()) {
    return true;
  }
  for (const Entry& entry : increments_) {
    if (entry.field == nullptr || (is_full_ && entry.field->column == nullptr)) {
      return refuse(fmt::format("$inc needs a new column, past the limit of {}", kMaxColumns));
    }
    if (!store_increment(*entry.field, entry.value)) {
      return false;
    }
  }
  if (!extra_.is_empty() && !store_extra()) {
    return false;
  }
  if (operation_ == RowOperation::kPatch) {
    clear_stale_siblings();
    clear_null_objects();
    return true;
  }
  return complete_row();
}

void RowBuilder::undo_row(std::size_t cleared_before) {
  for (const Entry& entry : entries_) {
    entry.field->values.remove_row(row_);
  }
  for (const Entry& entry : increments_) {
    if (entry.field != nullptr) {
      entry.field->increments.remove_row(row_);
    }
  }
  for (Field* field : also_stored_) {
    field->values.remove_row(row_);
  }
  batch_.write.cleared.resize(cleared_before);
}

void RowBuilder::grant_wishes() {
  for (const Wish& wish : wishes_) {
    Field& field = *wish.field;
    switch (wish.kind) {
      case Wish::Kind::kReservedColumn:
        field.is_reserved = true;
        [[fallthrough]];
      case Wish::Kind::kColumn:
        field.profile.observe(wish.value, converter_);
        break;
      case Wish::Kind::kWidening:
        field.wants_widening = true;
        break;
      case Wish::Kind::kSibling:
        if (field.sibling == nullptr) {
          field.sibling = &sibling_of(field);
          warn(describe_sibling(field));
        }
        break;
    }
  }
}

void RowBuilder::reserve_for_the_rest() {
  constexpr double kSlack = 1.1;
  const double factor =
      kSlack * static_cast<double>(input_bytes_) / static_cast<double>(bytes_seen_);
  for (Field& field : fields_.all()) {
    reserve_times(field.values.slots, factor);
    reserve_times(field.values.bytes, factor);
    reserve_times(field.values.ends, factor);
  }
}

void RowBuilder::end_row() {
  const std::size_t cleared_before = batch_.write.cleared.size();
  if (!store_row()) [[unlikely]] {
    undo_row(cleared_before);
    reject_row(std::move(problem_));
    return;
  }
  if (!wishes_.empty()) [[unlikely]] {
    grant_wishes();
  }
  if (has_key()) {
    batch_.write.operations.push_back(operation_);
    batch_.origins.push_back(origin_);
  }
  if (++row_ == kSampleRows) [[unlikely]] {
    reserve_for_the_rest();
  }
}

std::span<const RowBuilder::Entry> RowBuilder::plain_row() const {
  const bool is_plain = operation_ == RowOperation::kReplace && extra_.is_empty();
  return is_plain ? std::span<const Entry>(entries_) : std::span<const Entry>();
}

bool RowBuilder::needs_a_value(const Field& field) const {
  return &field == time_field_ || std::count(required_.begin(), required_.end(), &field) > 0;
}

bool RowBuilder::make_a_whole_row(std::span<Field* const> fields) const {
  const auto has_column = [](const Field* field) { return field->column != nullptr; };
  const auto is_listed = [&](const Field* field) {
    return std::find(fields.begin(), fields.end(), field) != fields.end();
  };
  return std::all_of(fields.begin(), fields.end(), has_column) &&
         std::all_of(required_.begin(), required_.end(), is_listed) &&
         (time_field_ == nullptr || is_listed(time_field_));
}

void RowBuilder::end_stored_rows(std::span<const Record> records) {
  for (const Record& record : records) {
    bytes_seen_ += record.text.size() + 1;
    if (has_key()) {
      origin_.line = record.line;
      origin_.text = record.text;
      batch_.write.operations.push_back(RowOperation::kReplace);
      batch_.origins.push_back(origin_);
    }
  }
  const bool was_sampling = row_ < kSampleRows;
  row_ += records.size();
  if (was_sampling && row_ >= kSampleRows) {
    reserve_for_the_rest();
  }
}

DecodedBatch RowBuilder::finish() && {
  table::Write& write = batch_.write;
  write.rows.row_count = row_;
  for (Field& field : fields_.all()) {
    if (field.values.size() > 0) {
      write.rows.columns.push_back(std::move(field.values));
    }
    if (field.increments.size() > 0) {
      write.increments.row_count = row_;
      write.increments.columns.push_back(std::move(field.increments));
    }
  }
  return std::move(batch_);
}

}  // namespace hermod::ingest
