#include "query/aggregate/group/hash_index.h"

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "base/row_list.h"

namespace hermod::query {
namespace {

bool same_words(const std::uint64_t* left, const std::uint64_t* right, std::size_t width) {
  std::uint64_t difference = 0;
#pragma GCC unroll 4
  for (std::size_t word = 0; word < width; ++word) {
    difference |= left[word] ^ right[word];
  }
  return difference == 0;
}

std::uint64_t hash_words(const std::uint64_t* words, std::size_t width) {
  // The last word is for NULLs and is nearly always 0, so it can start the chain unmixed.
  std::uint64_t hash = words[width - 1];
#pragma GCC unroll 4
  for (std::size_t word = 0; word + 1 < width; ++word) {
    hash = hash_integer(hash + words[word]);
  }
  return hash;
}

}  // namespace

HashIndex::HashIndex(std::span<const Type> types)
    : types_(types.begin(), types.end()),
      width_(types.size() + (types.size() + kWordBits - 1) / kWordBits) {
  for (const Type type : types) {
    strings_.push_back(is_string(type) ? std::make_unique<StringIndex>(type) : nullptr);
  }
}

std::size_t HashIndex::bytes_for(std::size_t rows) const {
  std::size_t bytes = slots_.bytes_for(size_ + rows) + keys_.bytes_for((size_ + rows) * width_);
  for (const auto& strings : strings_) {
    bytes += strings ? strings->bytes_for(rows) : 0;
  }
  return bytes;
}

void HashIndex::reserve(std::size_t rows) {
  slots_.reserve(size_ + rows);
  keys_.reserve((size_ + rows) * width_);
  for (const auto& strings : strings_) {
    if (strings) {
      strings->reserve(rows);
    }
  }
}

void HashIndex::locate(Columns keys, GroupNumber* groups) {
  const std::size_t rows = keys.front().size();
  packed_.clear();
  packed_.resize(rows * width_, 0);
  for (std::size_t key = 0; key < keys.size(); ++key) {
    pack(key, keys[key], groups);
  }
  switch (width_) {
    case 2:
      return locate_packed<2>(rows, groups);
    case 3:
      return locate_packed<3>(rows, groups);
    case 4:
      return locate_packed<4>(rows, groups);
    default:
      return locate_packed<0>(rows, groups);
  }
}

void HashIndex::pack(std::size_t key, const Vector& values, GroupNumber* scratch) {
  const std::size_t rows = values.size();
  const std::size_t width = width_;
  Word* words = &packed_[key];
  const auto fill = [&](auto word_at) {
    for (std::size_t row = 0; row < rows; ++row) {
      words[row * width] = word_at(row);
    }
  };
  if (strings_[key]) {
    strings_[key]->locate({&values, 1}, scratch);
    fill([&](std::size_t row) { return scratch[row]; });
    return;
  }
  if (values.type() == Type::kDouble) {
    fill([numbers = values.values<double>()](std::size_t row) {
      return key_of_double(numbers[row]);
    });
  } else {
    fill([numbers = values.values<std::int64_t>()](std::size_t row) { return numbers[row]; });
  }
  if (const std::uint8_t* nulls = values.nulls()) {
    Word* null_words = &packed_[types_.size() + key / kWordBits];
    for (std::size_t row = 0; row < rows; ++row) {
      const Word is_null = nulls[row] != 0 ? 1 : 0;
      null_words[row * width] |= is_null << (key % kWordBits);
      words[row * width] &= is_null - 1;
    }
  }
}

template <std::size_t kWidth>
void HashIndex::locate_packed(std::size_t rows, GroupNumber* groups) {
  const auto repeats = [&](std::size_t row) {
    return same_words(&packed_[row * width_], &packed_[(row - 1) * width_], width_);
  };
  const bool seems_to_have_runs = rows > 2 && repeats(1) && repeats(rows / 2) && repeats(rows - 1);
  if (seems_to_have_runs) {
    locate_runs<kWidth>(rows, groups);
  } else {
    probe<kWidth>(rows, groups);
  }
}

/// Looks up only the first of each run of equal keys, as time buckets of ordered rows come.
template <std::size_t kWidth>
void HashIndex::locate_runs(std::size_t rows, GroupNumber* groups) {
  const std::size_t width = kWidth != 0 ? kWidth : width_;
  Word* packed = packed_.data();
  run_starts_.clear();
  run_starts_.push_back(0);
  for (std::uint32_t row = 1; row < rows; ++row) {
    Word* latest = packed + (run_starts_.size() - 1) * width;
    if (!same_words(packed + row * width, latest, width)) {
      std::memmove(latest + width, packed + row * width, width * sizeof(Word));
      run_starts_.push_back(row);
    }
  }
  probe<kWidth>(run_starts_.size(), groups);
  // Backwards, so that no run's group is overwritten before it is spread.
  std::size_t end = rows;
  for (std::size_t run = run_starts_.size(); run-- > 0; end = run_starts_[run]) {
    const GroupNumber group = groups[run];
    std::fill(groups + run_starts_[run], groups + end, group);
  }
}

template <std::size_t kWidth>
void HashIndex::probe(std::size_t rows, GroupNumber* groups) {
  const std::size_t width = kWidth != 0 ? kWidth : width_;
  const Word* packed = packed_.data();
  Word* keys = keys_.data();
  hashes_.resize(rows);
  std::uint64_t* hashes = hashes_.data();
  for (std::size_t row = 0; row < rows; ++row) {
    hashes[row] = hash_words(packed + row * width, width);
    slots_.prefetch(hashes[row]);
  }
  // A row's group is most often in the first slot tried. Each step of checking that is a loop with
  // no branch, so that its cache misses overlap.
  for (std::size_t row = 0; row < rows; ++row) {
    groups[row] = slots_.guess(hashes[row]);
  }
  const bool is_empty = size_ == 0;
  const auto is_missed = [=](std::size_t row) {
    return is_empty || !same_words(keys + groups[row] * width, packed + row * width, width);
  };
  list_rows_where(rows, is_missed, missed_);

  GroupNumber size = size_;
  for (const std::uint32_t row : missed_) {
    const Word* words = packed + row * width;
    const GroupNumber group = slots_.find_or_add(hashes[row], size, [&](GroupNumber candidate) {
      return same_words(keys + candidate * width, words, width);
    });
    if (group == size) {
      std::memcpy(keys + size++ * width, words, width * sizeof(Word));
    }
    groups[row] = group;
  }
  size_ = size;
}

std::vector<Vector> HashIndex::keys_of(GroupList groups) const {
  std::vector<Vector> keys;
  keys.reserve(types_.size());
  for (std::size_t key = 0; key < types_.size(); ++key) {
    keys.push_back(unpack(key, groups));
  }
  return keys;
}

Vector HashIndex::unpack(std::size_t key, GroupList groups) const {
  if (strings_[key]) {
    Buffer<GroupNumber> numbers(groups.size());
    for (std::size_t row = 0; row < groups.size(); ++row) {
      numbers[row] = static_cast<GroupNumber>(keys_[groups[row] * width_ + key]);
    }
    return strings_[key]->keys_of(numbers).front();
  }
  const Type type = types_[key];
  const std::size_t null_word = types_.size() + key / kWordBits;
  Vector values(type, groups.size());
  auto* slots = values.mutable_values<std::int64_t>();
  const Word* keys = keys_.data();
  const std::size_t width = width_;
  Word null_bits = 0;
  for (const GroupNumber group : groups) {
    *slots++ = slot_of_key(type, static_cast<OrderedKey>(keys[group * width + key]));
    null_bits |= keys[group * width + null_word];
  }
  if (const std::size_t bit = key % kWordBits; ((null_bits >> bit) & 1) != 0) {
    std::uint8_t* nulls = values.mutable_nulls();
    for (const GroupNumber group : groups) {
      *nulls++ = (keys[group * width + null_word] >> bit) & 1;
    }
  }
  return values;
}

std::unique_ptr<GroupIndex> make_general_index(std::span<const Type> types) {
  if (types.size() == 1 && is_string(types.front())) {
    return std::make_unique<StringIndex>(types.front());
  }
  return std::make_unique<HashIndex>(types);
}

}  // namespace hermod::query
