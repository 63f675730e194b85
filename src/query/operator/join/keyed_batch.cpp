#include "query/operator/join/keyed_batch.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"

namespace hermod::query {
namespace {

std::span<const Vector> keys_of(const Batch& keyed, std::size_t key_count) {
  return std::span(keyed.columns).last(key_count);
}

template <typename Equal>
void keep_pairs(const Vector& probe, RowPairs& pairs, Equal equal) {
  std::size_t kept = 0;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const std::uint32_t probe_row = pairs.probe[pair];
    const std::uint32_t build_row = pairs.build[pair];
    pairs.probe[kept] = probe_row;
    pairs.build[kept] = build_row;
    kept += !probe.is_null(probe_row) && equal(probe_row, build_row) ? 1 : 0;
  }
  pairs.probe.resize(kept);
  pairs.build.resize(kept);
}

}  // namespace

Buffer<std::uint64_t> hash_keys(const Batch& keyed, std::size_t key_count) {
  Buffer<std::uint64_t> hashes(keyed.row_count, 0);
  for (const Vector& key : keys_of(keyed, key_count)) {
    if (is_string(key.type())) {
      for (std::size_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = hash_integer(hashes[row] + hash_bytes(key.string_at(row)));
      }
    } else {
      const Type type = key.type();
      const auto* slot = key.values<std::int64_t>();
      for (std::uint64_t& hash : hashes) {
        hash = hash_integer(hash + static_cast<std::uint64_t>(key_of_slot(type, *slot++)));
      }
    }
  }
  return hashes;
}

bool has_null_key(const Batch& keyed, std::size_t key_count, std::size_t row) {
  return std::ranges::any_of(keys_of(keyed, key_count),
                             [&](const Vector& key) { return key.is_null(row); });
}

Batch without_null_keys(Batch keyed, std::size_t key_count) {
  const std::span<const Vector> keys = keys_of(keyed, key_count);
  if (std::none_of(keys.begin(), keys.end(), [](const Vector& key) { return key.nulls(); })) {
    return keyed;
  }
  Buffer<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < keyed.row_count; ++row) {
    if (!has_null_key(keyed, key_count, row)) {
      rows.push_back(row);
    }
  }
  return keyed.take(rows);
}

void RowPairs::keep(std::span<const std::uint32_t> positions) {
  for (std::size_t kept = 0; kept < positions.size(); ++kept) {
    probe[kept] = probe[positions[kept]];
    build[kept] = build[positions[kept]];
  }
  probe.resize(positions.size());
  build.resize(positions.size());
}

void keep_equal_keys(const Batch& probe, const Batch& build, std::size_t key_count,
                     RowPairs& pairs) {
  for (std::size_t key = 0; key < key_count; ++key) {
    const Vector& left = keys_of(probe, key_count)[key];
    const Vector& right = keys_of(build, key_count)[key];
    if (is_string(left.type())) {
      keep_pairs(left, pairs, [&](std::uint32_t left_row, std::uint32_t right_row) {
        return left.string_at(left_row) == right.string_at(right_row);
      });
    } else {
      keep_pairs(left, pairs, [&](std::uint32_t left_row, std::uint32_t right_row) {
        return left.key_at(left_row) == right.key_at(right_row);
      });
    }
  }
}

std::size_t copied_bytes(const Batch& batch) {
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    const bool has_strings = is_string(column.type());
    const std::size_t width = has_strings ? sizeof(std::string_view) : sizeof(std::int64_t);
    bytes += batch.row_count * (width + 1);
    for (std::size_t row = 0; has_strings && row < batch.row_count; ++row) {
      bytes += column.string_at(row).size();
    }
  }
  return bytes;
}

}  // namespace hermod::query
