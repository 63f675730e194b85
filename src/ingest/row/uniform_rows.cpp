#include "ingest/row/uniform_rows.h"

#include <algorithm>
#include <cstring>

#include "ingest/limits.h"
#include "ingest/row/short_numbers.h"

namespace hermod::ingest {
namespace {

/// So many stay in the processor's first cache, with their text.
constexpr std::size_t kValuesAtOnce = 512;
constexpr std::size_t kLeastRowsAtOnce = 8;

/// Copies whole strides, so both ends need their padding.
void copy_padded(std::string_view text, char* target) {
  constexpr std::size_t kStride = 32;
  std::size_t offset = 0;
  do {
    std::memcpy(target + offset, text.data() + offset, kStride);
    offset += kStride;
  } while (offset < text.size());
}

}  // namespace

void UniformRows::set_fields(std::span<Field* const> fields) {
  fields_.assign(fields.begin(), fields.end());
  are_complete_ = rows_.make_a_whole_row(fields);
  capacity_ = std::max(kValuesAtOnce / fields.size(), kLeastRowsAtOnce);
  values_.resize(capacity_ * fields.size());
  slots_.resize(capacity_ * fields.size());
  is_unusual_.resize(capacity_);
  has_nulls_.resize(fields.size());
}

void UniformRows::flush() {
  const std::size_t count = records_.size();
  if (count == 0) {
    return;
  }
  for (std::size_t row = 0; row < count; ++row) {
    is_unusual_[row] = !are_complete_ || records_[row].text.size() > kMaxRowBytes;
  }
  for (std::size_t field = 0; field < fields_.size() && are_complete_; ++field) {
    convert(field);
  }
  for (std::size_t row = 0; row < count;) {
    if (is_unusual_[row]) {
      store_row(row++);
    } else {
      const std::size_t end =
          std::find(&is_unusual_[row], &is_unusual_[count], true) - is_unusual_.data();
      store_columns(std::exchange(row, end), end);
    }
  }
  records_.clear();
}

template <typename ParseShort>
void UniformRows::convert_slots(std::size_t field, const ParseShort& parse_short) {
  const Type type = fields_[field]->values.type;
  const std::size_t stride = fields_.size();
  const std::size_t count = records_.size();
  std::int64_t* slots = &slots_[field * capacity_];
  const Scalar* scalar = &values_[field];
  for (std::size_t row = 0; row < count; ++row, scalar += stride) {
    if (scalar->is_null()) {
      has_nulls_[field] = true;
    } else if (const auto number = parse_short(scalar->text)) {
      slots[row] = std::bit_cast<std::int64_t>(*number);
    } else if (const auto slot = rows_.converter().to_slot(type, *scalar)) {
      slots[row] = *slot;
    } else {
      is_unusual_[row] = true;
    }
  }
}

void UniformRows::convert(std::size_t field) {
  const Type type = fields_[field]->values.type;
  has_nulls_[field] = false;
  if (is_string(type)) {
    for (std::size_t row = 0; row < records_.size(); ++row) {
      has_nulls_[field] |= value(row, field).is_null();
    }
  } else if (type == Type::kBigint) {
    convert_slots(field, [](std::string_view text) { return parse_short_bigint(text); });
  } else if (type == Type::kDouble && !rows_.converter().has_decimal_commas()) {
    convert_slots(field, [](std::string_view text) { return parse_short_double(text); });
  } else {
    convert_slots(field, [](std::string_view) { return std::optional<std::int64_t>(); });
  }
  if (has_nulls_[field] && rows_.needs_a_value(*fields_[field])) {
    for (std::size_t row = 0; row < records_.size(); ++row) {
      is_unusual_[row] |= value(row, field).is_null();
    }
  }
}

void UniformRows::store_columns(std::size_t begin, std::size_t end) {
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    DocColumn& column = fields_[field]->values;
    if (has_nulls_[field] || column.size() != rows_.row_count()) {
      store_value_by_value(field, begin, end);
    } else if (is_string(column.type)) {
      store_strings(field, begin, end);
    } else {
      column.slots.append({&slots_[field * capacity_ + begin], end - begin});
    }
  }
  rows_.end_stored_rows({&records_[begin], end - begin});
}

void UniformRows::store_strings(std::size_t field, std::size_t begin, std::size_t end) {
  DocColumn& column = fields_[field]->values;
  const std::size_t stride = fields_.size();
  const Scalar* const first = &value(begin, field);
  const std::size_t count = end - begin;
  std::size_t size = column.bytes.size();
  std::size_t needed = size;
  for (std::size_t row = 0; row < count; ++row) {
    needed += first[row * stride].text.size();
  }
  // An empty Buffer has no padding.
  column.bytes.reserve(1);
  column.bytes.resize(needed);
  char* const bytes = column.bytes.data();
  std::uint32_t* const ends = column.ends.extend(count);
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view text = first[row * stride].text;
    copy_padded(text, bytes + size);
    size += text.size();
    ends[row] = static_cast<std::uint32_t>(size);
  }
}

void UniformRows::store_value_by_value(std::size_t field, std::size_t begin, std::size_t end) {
  DocColumn& column = fields_[field]->values;
  std::uint32_t stored_row = rows_.row_count();
  for (std::size_t row = begin; row < end; ++row, ++stored_row) {
    const Scalar& scalar = value(row, field);
    if (scalar.is_null()) {
      continue;
    }
    if (is_string(column.type)) {
      column.add_string(stored_row, scalar.text);
    } else {
      column.add_slot(stored_row, slots_[field * capacity_ + row]);
    }
  }
}

void UniformRows::store_row(std::size_t row) {
  rows_.begin_row(records_[row]);
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    rows_.add(*fields_[field], value(row, field));
  }
  rows_.end_row();
}

}  // namespace hermod::ingest
