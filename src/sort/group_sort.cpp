#include "sort/group_sort.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <tuple>
#include <vector>

#include "sort/chunks.h"
#include "sort/key_packer.h"

namespace hermod::sort {
namespace {

using GroupId = std::uint16_t;

/// Codes this narrow are their own group ids; wider ones are hashed.
constexpr int kDirectCodeBits = 13;

/// The groups of one chunk of rows, by id.
class ChunkGroups {
 public:
  /// Finds the group of each row. False if there are too many.
  bool count(const KeyPacker& packer, std::span<const std::uint32_t> rows, GroupId* ids) {
    const bool direct = packer.bits() <= kDirectCodeBits;
    if (direct) {
      codes.resize(std::size_t{1} << packer.bits());
      std::iota(codes.begin(), codes.end(), 0);
    }
    std::array<std::uint64_t, 1024> packed;
    for (std::size_t first = 0; first < rows.size(); first += packed.size()) {
      const std::size_t size = std::min(packed.size(), rows.size() - first);
      packer.pack(rows.subspan(first, size), packed.data());
      if (direct) {
        std::copy_n(packed.begin(), size, ids + first);
      } else if (!look_up({packed.data(), size}, ids + first)) {
        return false;
      }
      cursors.resize(codes.size());
      for (const GroupId id : std::span(ids + first, size)) {
        ++cursors[id];
      }
    }
    return true;
  }

  std::vector<std::uint64_t> codes;
  /// First the number of the group's rows, then where its next row goes.
  std::vector<std::uint32_t> cursors;

 private:
  bool look_up(std::span<const std::uint64_t> packed, GroupId* ids) {
    for (const std::uint64_t code : packed) {
      const auto [entry, is_new] = id_of_code_.try_emplace(code, codes.size());
      if (is_new) {
        codes.push_back(code);
      }
      *ids++ = entry->second;
    }
    return codes.size() <= kMaxSortGroups;
  }

  absl::flat_hash_map<std::uint64_t, GroupId> id_of_code_;
};

/// Turns counts into positions: by code, and within a code by chunk, which keeps the sort stable.
void assign_places(std::vector<ChunkGroups>& chunks) {
  std::vector<std::tuple<std::uint64_t, std::uint32_t, GroupId>> shares;
  for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
    for (std::size_t id = 0; id < chunks[chunk].codes.size(); ++id) {
      if (chunks[chunk].cursors[id] != 0) {
        shares.emplace_back(chunks[chunk].codes[id], chunk, id);
      }
    }
  }
  std::sort(shares.begin(), shares.end());
  std::uint32_t place = 0;
  for (const auto& [code, chunk, id] : shares) {
    place += std::exchange(chunks[chunk].cursors[id], place);
  }
}

}  // namespace

std::optional<Permutation> order_rows_by_groups(const Batch& rows, SortKeys keys,
                                                const Workers& workers) {
  Permutation order(rows.row_count);
  if (order.empty()) {
    return order;
  }
  const Chunks chunks(order.size(), workers);
  chunks.for_each([&](std::size_t, std::size_t first, std::size_t count) {
    std::iota(&order[first], &order[first] + count, static_cast<std::uint32_t>(first));
  });
  const KeyPacker packer(rows, keys, order, 64, workers);
  if (packer.whole_keys() < keys.size()) {
    return std::nullopt;
  }

  Buffer<GroupId> ids(order.size());
  std::vector<ChunkGroups> groups(chunks.count());
  std::atomic<bool> too_many = false;
  chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t count) {
    if (too_many || !groups[chunk].count(packer, {&order[first], count}, &ids[first])) {
      too_many = true;
    }
  });
  if (too_many) {
    return std::nullopt;
  }

  assign_places(groups);
  chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t count) {
    std::uint32_t* cursors = groups[chunk].cursors.data();
    for (std::size_t row = first; row < first + count; ++row) {
      order[cursors[ids[row]]++] = static_cast<std::uint32_t>(row);
    }
  });
  return order;
}

}  // namespace hermod::sort
