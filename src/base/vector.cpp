#include "base/vector.h"

#include <algorithm>
#include <numeric>

namespace hermod {
namespace {

template <typename T>
void gather(const T* source, std::span<const std::uint32_t> rows, T* target) {
  for (const std::uint32_t row : rows) {
    *target++ = source[row];
  }
}

Buffer<std::uint32_t> row_range(std::size_t first, std::size_t count) {
  Buffer<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

}  // namespace

Vector::Vector(Type type, std::size_t size)
    : type_(type), size_(size), data_(std::make_shared<Data>()) {
  data_->values.resize(size * (is_string(type) ? sizeof(std::string_view) : sizeof(std::int64_t)));
}

Vector Vector::labelled(Type type, std::size_t size, std::shared_ptr<const Dictionary> dictionary) {
  Vector vector(type, 0);
  vector.size_ = size;
  vector.data_->values.resize(size * sizeof(Label));
  vector.data_->dictionary = std::move(dictionary);
  return vector;
}

Vector Vector::repeated(const Value& value, std::size_t size) {
  Vector vector(value.type(), size);
  if (is_string(value.type())) {
    const std::string_view copy = vector.arena().copy(value.as_string());
    std::fill_n(vector.mutable_values<std::string_view>(), size, copy);
  } else if (value.type() == Type::kDouble) {
    std::fill_n(vector.mutable_values<double>(), size, value.as_double());
  } else {
    std::fill_n(vector.mutable_values<std::int64_t>(), size, value.slot());
  }
  if (value.is_null()) {
    vector.data_->nulls.resize(size, 1);
  }
  return vector;
}

Value Vector::value_at(std::size_t row) const {
  if (is_null(row)) {
    return Value::null(type_);
  }
  if (is_string(type_)) {
    return Value::string(std::string(string_at(row)), type_);
  }
  return Value::of_slot(type_, slot_at(row));
}

Vector Vector::take(std::span<const std::uint32_t> rows) const {
  Vector taken =
      dictionary() ? labelled(type_, rows.size(), dictionary()) : Vector(type_, rows.size());
  if (dictionary()) {
    gather(values<Label>(), rows, taken.mutable_values<Label>());
  } else if (is_string(type_)) {
    gather(values<std::string_view>(), rows, taken.mutable_values<std::string_view>());
    taken.keep_alive(*this);
  } else if (type_ == Type::kDouble) {
    gather(values<double>(), rows, taken.mutable_values<double>());
  } else {
    gather(values<std::int64_t>(), rows, taken.mutable_values<std::int64_t>());
  }
  if (nulls() != nullptr) {
    gather(nulls(), rows, taken.mutable_nulls());
  }
  taken.data_->bounds = bounds();
  return taken;
}

Vector Vector::slice(std::size_t first, std::size_t count) const {
  return count == size_ ? *this : take(row_range(first, count));
}

Vector Vector::flattened() const {
  if (!dictionary()) {
    return *this;
  }
  Vector flat(type_, size_);
  auto* strings = flat.mutable_values<std::string_view>();
  for (std::size_t row = 0; row < size_; ++row) {
    strings[row] = string_at(row);
  }
  flat.data_->nulls.append(data_->nulls);
  flat.keep_alive(dictionary());
  return flat;
}

Vector Vector::retyped(Type type) const {
  Vector copy = *this;
  copy.type_ = type;
  return copy;
}

std::size_t Vector::allocated_bytes() const {
  return sizeof(Data) + data_->values.allocated_bytes() + data_->nulls.allocated_bytes() +
         data_->arena.allocated_bytes();
}

std::uint8_t* Vector::mutable_nulls() {
  data_->nulls.resize(size_, 0);
  return data_->nulls.data();
}

void VectorBuilder::add_null() {
  if (is_string(type())) {
    add_raw(std::string_view());
  } else {
    add_slot(0);
  }
  vector_.mutable_nulls()[size() - 1] = 1;
}

void VectorBuilder::add(const Value& value) {
  if (value.is_null()) {
    add_null();
  } else if (is_string(type())) {
    add_string(value.as_string());
  } else {
    add_slot(value.slot());
  }
}

void VectorBuilder::add(const Vector& source, std::size_t row) {
  if (source.is_null(row)) {
    add_null();
  } else if (is_string(type())) {
    add_string(source.string_at(row));
  } else {
    add_slot(source.slot_at(row));
  }
}

void VectorBuilder::add_all(const Vector& source) {
  if (is_string(type()) || source.nulls() != nullptr || vector_.nulls() != nullptr) {
    for (std::size_t row = 0; row < source.size(); ++row) {
      add(source, row);
    }
    return;
  }
  vector_.data_->values.append(source.data_->values);
  vector_.size_ += source.size();
}

Vector VectorBuilder::finish() {
  return std::exchange(vector_, Vector(type(), 0));
}

Batch Batch::take(std::span<const std::uint32_t> rows) const {
  Batch taken{.row_count = rows.size()};
  taken.columns.reserve(columns.size());
  for (const Vector& column : columns) {
    taken.columns.push_back(column.take(rows));
  }
  return taken;
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  return count == row_count ? *this : take(row_range(first, count));
}

}  // namespace hermod
