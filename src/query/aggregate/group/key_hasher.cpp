#include "query/aggregate/group/key_hasher.h"

#include "base/hash.h"

namespace hermod::query {

std::span<const std::uint64_t> KeyHasher::hash(Columns keys) {
  label_hashes_.resize(keys.size());
  hashes_.clear();
  hashes_.resize(keys.front().size(), hash_integer(level_ + 1));
  for (std::size_t key = 0; key < keys.size(); ++key) {
    mix_in(keys[key], label_hashes_[key]);
  }
  return hashes_;
}

void KeyHasher::mix_in(const Vector& key, LabelCache<std::uint64_t>& label_hashes) {
  const auto mix = [hashes = std::span(hashes_), nulls = key.nulls()](auto word_at) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      const bool is_null = nulls != nullptr && nulls[row] != 0;
      hashes[row] = hash_integer(hashes[row] + (is_null ? 0 : word_at(row)));
    }
  };
  if (std::uint64_t* known = label_hashes.entries_for(key)) {
    mix([&, labels = key.values<Label>()](std::size_t row) {
      std::uint64_t& hash = known[labels[row]];
      if (hash == 0) {
        hash = hash_bytes(key.string_at(row));
      }
      return hash;
    });
  } else if (is_string(key.type())) {
    mix([&](std::size_t row) { return hash_bytes(key.string_at(row)); });
  } else {
    mix([type = key.type(), slots = key.values<std::int64_t>()](std::size_t row) {
      return static_cast<std::uint64_t>(key_of_slot(type, slots[row]));
    });
  }
}

}  // namespace hermod::query
