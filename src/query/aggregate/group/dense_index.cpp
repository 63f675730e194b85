#include "query/aggregate/group/dense_index.h"

#include <algorithm>

namespace hermod::query {
namespace {

/// Only the low 32 bits of a value matter, since the space is smaller than that.
template <typename T>
void add_digits(const Vector& key, OrderedKey least, GroupNumber stride, GroupNumber* groups) {
  const T* values = key.values<T>();
  const std::size_t rows = key.size();
  const GroupNumber base = static_cast<GroupNumber>(least) - 1;
  if (const std::uint8_t* nulls = key.nulls()) {
    for (std::size_t row = 0; row < rows; ++row) {
      const GroupNumber digit = static_cast<GroupNumber>(values[row]) - base;
      groups[row] += nulls[row] != 0 ? 0 : digit * stride;
    }
    return;
  }
  if (stride == 1) {
    for (std::size_t row = 0; row < rows; ++row) {
      groups[row] += static_cast<GroupNumber>(values[row]) - base;
    }
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    groups[row] += (static_cast<GroupNumber>(values[row]) - base) * stride;
  }
}

void add_stepped_digits(const Vector& key, StepCounter steps_to, GroupNumber stride,
                        GroupNumber* groups) {
  const auto* values = key.values<std::int64_t>();
  const std::uint8_t* nulls = key.nulls();
  for (std::size_t row = 0, rows = key.size(); row < rows; ++row) {
    const auto digit = static_cast<GroupNumber>(steps_to(values[row]) + 1);
    groups[row] += nulls != nullptr && nulls[row] != 0 ? 0 : digit * stride;
  }
}

template <typename T>
void store_digits(GroupList digits, const KeyDomain& domain, Vector& key) {
  T* values = key.mutable_values<T>();
  for (std::size_t row = 0; row < digits.size(); ++row) {
    if (digits[row] == 0) [[unlikely]] {
      values[row] = 0;
      key.mutable_nulls()[row] = 1;
    } else {
      values[row] = static_cast<T>(domain.range.min + domain.step * (digits[row] - 1));
    }
  }
}

}  // namespace

DenseIndex::DenseIndex(KeySpace space) : space_(std::move(space)) {
  // Labels get the lowest digits: unlike integers they leave no gaps, so the groups lie close.
  const std::vector<KeyDomain>& domains = space_.domains();
  strides_.resize(domains.size());
  GroupNumber stride = 1;
  for (const bool labelled : {true, false}) {
    for (std::size_t key = 0; key < domains.size(); ++key) {
      if ((domains[key].dictionary != nullptr) == labelled) {
        strides_[key] = stride;
        stride *= domains[key].size();
      }
    }
  }
}

void DenseIndex::locate(Columns keys, GroupNumber* groups) {
  const std::size_t rows = keys.front().size();
  std::fill_n(groups, rows, 0);
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const KeyDomain& domain = space_.domains()[key];
    if (keys[key].dictionary() != nullptr) {
      add_digits<Label>(keys[key], domain.range.min, strides_[key], groups);
    } else if (domain.step == 1) {
      add_digits<std::int64_t>(keys[key], domain.range.min, strides_[key], groups);
    } else {
      add_stepped_digits(keys[key], StepCounter(domain), strides_[key], groups);
    }
  }
}

std::vector<Vector> DenseIndex::keys_of(GroupList groups) const {
  std::vector<Vector> keys;
  keys.reserve(strides_.size());
  for (std::size_t key = 0; key < strides_.size(); ++key) {
    keys.push_back(key_of(key, groups));
  }
  return keys;
}

Vector DenseIndex::key_of(std::size_t key, GroupList groups) const {
  const KeyDomain& domain = space_.domains()[key];
  Buffer<GroupNumber> digits(groups);
  if (strides_.size() > 1) {
    const GroupNumber stride = strides_[key];
    const auto radix = static_cast<GroupNumber>(domain.size());
    for (GroupNumber& digit : digits) {
      digit = digit / stride % radix;
    }
  }
  if (domain.dictionary != nullptr) {
    Vector labels = Vector::labelled(domain.type, groups.size(), domain.dictionary);
    store_digits<Label>(digits, domain, labels);
    return labels;
  }
  Vector integers(domain.type, groups.size());
  store_digits<std::int64_t>(digits, domain, integers);
  return integers;
}

}  // namespace hermod::query
