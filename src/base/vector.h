#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/ordered_key.h"
#include "base/value.h"

namespace hermod {

/// A string's rank among the distinct values of one column in one segment.
using Label = std::uint32_t;

/// The strings behind labels, distinct and in byte order. Any thread may call.
class Dictionary {
 public:
  virtual ~Dictionary() = default;
  virtual std::uint32_t size() const = 0;
  /// Loaded on first use. The bytes live as long as the dictionary.
  virtual std::string_view term(Label label) const = 0;
};

/// One column of a batch of rows in a query. Copies share their values, so a vector is filled
/// first, through the mutable_ accessors or a VectorBuilder, and is constant once it is copied.
///
/// Strings are flat (views) or labelled (labels and a dictionary). Under a NULL lies a harmless
/// value (0, an empty view or label 0), so kernels may compute on every row.
class Vector {
 public:
  Vector() = default;
  /// Flat, with no NULLs and uninitialised values.
  Vector(Type type, std::size_t size);
  /// With no NULLs and uninitialised labels. The dictionary is not empty.
  static Vector labelled(Type type, std::size_t size, std::shared_ptr<const Dictionary> dictionary);
  static Vector repeated(const Value& value, std::size_t size);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }

  /// One byte a row, 1 for NULL; or nullptr if no row is NULL.
  const std::uint8_t* nulls() const { return data_->nulls.empty() ? nullptr : data_->nulls.data(); }
  bool is_null(std::size_t row) const { return nulls() != nullptr && nulls()[row] != 0; }

  /// T is std::int64_t (BOOLEAN, BIGINT, TIMESTAMP), double, std::string_view or Label.
  template <typename T>
  const T* values() const {
    return reinterpret_cast<const T*>(data_->values.data());
  }
  /// Null unless the vector is labelled. Vectors with the same pointer have comparable labels.
  const std::shared_ptr<const Dictionary>& dictionary() const { return data_->dictionary; }
  /// Bounds, often loose, on the keys of all values. Set on numbers read from a segment, where
  /// they are the bounds of the whole column.
  const std::optional<KeyRange>& bounds() const { return data_->bounds; }

  std::int64_t slot_at(std::size_t row) const { return values<std::int64_t>()[row]; }
  /// Of a number or a time.
  OrderedKey key_at(std::size_t row) const { return key_of_slot(type_, slot_at(row)); }
  /// Flat or labelled. The bytes live as long as any copy of this vector.
  std::string_view string_at(std::size_t row) const {
    if (dictionary() == nullptr) {
      return values<std::string_view>()[row];
    }
    return is_null(row) ? std::string_view() : dictionary()->term(values<Label>()[row]);
  }
  Value value_at(std::size_t row) const;

  /// The given rows, in the given order. Labels stay labels and string bytes are shared.
  Vector take(std::span<const std::uint32_t> rows) const;
  Vector slice(std::size_t first, std::size_t count) const;
  /// With strings in place of labels.
  Vector flattened() const;
  /// The same values under another type that is held in the same way.
  Vector retyped(Type type) const;
  /// What the vector itself holds; string bytes that it only borrows are not counted.
  std::size_t allocated_bytes() const;

  template <typename T>
  T* mutable_values() {
    return reinterpret_cast<T*>(data_->values.data());
  }
  /// Allocated as "no row is NULL" on first use.
  std::uint8_t* mutable_nulls();
  /// Where to put the bytes of new strings.
  Arena& arena() { return data_->arena; }
  /// Lets this vector's views point into memory that `owner` keeps alive.
  void keep_alive(std::shared_ptr<const void> owner) { data_->owners.push_back(std::move(owner)); }
  void keep_alive(const Vector& other) { keep_alive(other.data_); }
  void set_bounds(KeyRange bounds) { data_->bounds = bounds; }

 private:
  friend class VectorBuilder;

  struct Data {
    Bytes values;
    Buffer<std::uint8_t> nulls;
    std::shared_ptr<const Dictionary> dictionary;
    std::optional<KeyRange> bounds;
    Arena arena;
    std::vector<std::shared_ptr<const void>> owners;
  };

  Type type_ = Type::kVarchar;
  std::size_t size_ = 0;
  std::shared_ptr<Data> data_;
};

/// Makes a flat vector row by row. Strings are copied, so the result borrows nothing.
class VectorBuilder {
 public:
  explicit VectorBuilder(Type type) : vector_(type, 0) {}

  Type type() const { return vector_.type(); }
  std::size_t size() const { return vector_.size(); }
  std::size_t allocated_bytes() const { return vector_.allocated_bytes(); }

  void add_null();
  void add_slot(std::int64_t slot) { add_raw(slot); }
  void add_double(double value) { add_raw(value); }
  void add_string(std::string_view value) { add_raw(vector_.arena().copy(value)); }
  /// Values and vectors must be held in the same way as this builder's type.
  void add(const Value& value);
  void add(const Vector& source, std::size_t row);
  void add_all(const Vector& source);

  /// Leaves the builder empty and ready for more.
  Vector finish();

 private:
  template <typename T>
  void add_raw(T value) {
    Vector::Data& data = *vector_.data_;
    *reinterpret_cast<T*>(data.values.extend(sizeof value)) = value;
    if (!data.nulls.empty()) {
      data.nulls.push_back(0);
    }
    ++vector_.size_;
  }

  Vector vector_;
};

/// Rows as equally long columns. There may be rows and no columns, as for `count(*)`.
struct Batch {
  std::size_t row_count = 0;
  std::vector<Vector> columns;

  Batch take(std::span<const std::uint32_t> rows) const;
  Batch slice(std::size_t first, std::size_t count) const;
};

}  // namespace hermod
