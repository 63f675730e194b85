#pragma once

#include <cstddef>
#include <memory>

#include "base/vector.h"
#include "query/aggregate/zeroed_array.h"

namespace hermod::query {

/// Remembers something about each label of the latest dictionary, so that a string is looked at
/// once and not in every row. An entry that is zero is not known yet.
template <typename T>
class LabelCache {
 public:
  /// The entries for the vector's labels. Null if it is flat, and as long as its dictionary is so
  /// much larger than the rows met with it that clearing the entries would not pay.
  T* entries_for(const Vector& vector) {
    if (vector.dictionary() == nullptr) {
      return nullptr;
    }
    if (vector.dictionary() != dictionary_) {
      dictionary_ = vector.dictionary();
      entries_ = {};
      rows_ = 0;
    }
    rows_ += vector.size();
    if (rows_ * kEntriesPerRow >= dictionary_->size()) {
      entries_.reserve(dictionary_->size());
    }
    return entries_.data();
  }

  std::size_t bytes() const { return entries_.bytes_for(0); }

 private:
  static constexpr std::size_t kEntriesPerRow = 8;

  std::shared_ptr<const Dictionary> dictionary_;
  ZeroedArray<T> entries_;
  std::size_t rows_ = 0;
};

}  // namespace hermod::query
