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
  /// Counts the rows of each group, and notes each row's group unless `ids` is null. False if there
  /// are too many.
  bool count(const KeyPacker& packer, std::span<const std::uint32_t> rows, GroupId* ids) {
    const bool direct = packer.bits() <= kDirectCodeBits;
    if (direct) {
      codes.resize(std::size_t{1} << packer.bits());
      std::iota(codes.begin(), codes.end(), 0);
    }
    std::array<std::uint64_t, 1024> room;
    for (std::size_t first = 0; first < rows.size(); first += room.size()) {
      const std::span step(room.data(), std::min(room.size(), rows.size() - first));
      packer.pack(rows.subspan(first, step.size()), step.data());
      if (!direct && !turn_into_ids(step)) {
        return false;
      }
      cursors.resize(codes.size());
      members.resize(codes.size());
      for (std::size_t index = 0; index < step.size(); ++index) {
        ++cursors[step[index]];
        members[step[index]] = rows[first + index];
      }
      if (ids != nullptr) {
        std::copy(step.begin(), step.end(), ids + first);
      }
    }
    return true;
  }

  std::vector<std::uint64_t> codes;
  /// First the number of the group's rows, then where its next row goes.
  std::vector<std::uint32_t> cursors;
  /// One of each group's rows.
  std::vector<std::uint32_t> members;

 private:
  bool turn_into_ids(std::span<std::uint64_t> packed) {
    for (std::uint64_t& code : packed) {
      const auto [entry, is_new] = id_of_code_.try_emplace(code, codes.size());
      if (is_new) {
        codes.push_back(code);
      }
      code = entry->second;
    }
    return codes.size() <= kMaxSortGroups;
  }

  absl::flat_hash_map<std::uint64_t, GroupId> id_of_code_;
};

/// The rows of one group within one chunk, and where they go.
struct Share {
  std::uint64_t code = 0;
  std::uint32_t chunk = 0;
  GroupId id = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Turns counts into positions: by code, and within a code by chunk, which keeps the sort stable.
std::vector<Share> assign_places(std::vector<ChunkGroups>& chunks) {
  std::vector<Share> shares;
  for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const auto before = std::ssize(shares);
    for (std::size_t id = 0; id < chunks[chunk].codes.size(); ++id) {
      if (const std::uint32_t count = chunks[chunk].cursors[id]; count != 0) {
        shares.push_back({chunks[chunk].codes[id], chunk, static_cast<GroupId>(id), 0, count});
      }
    }
    std::ranges::sort(std::span(shares).subspan(before), {}, &Share::code);
    std::ranges::inplace_merge(shares, shares.begin() + before, {}, &Share::code);
  }
  std::uint32_t place = 0;
  for (Share& share : shares) {
    share.first = std::exchange(place, place + share.count);
    chunks[share.chunk].cursors[share.id] = share.first;
  }
  return shares;
}

}  // namespace

std::optional<Permutation> order_rows_by_groups(const Batch& rows, SortKeys keys,
                                                const Workers& workers, TiedRows ties) {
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

  Buffer<GroupId> ids(ties == TiedRows::kDistinct ? order.size() : 0);
  std::vector<ChunkGroups> groups(chunks.count());
  std::atomic<bool> too_many = false;
  chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t count) {
    GroupId* own_ids = ids.empty() ? nullptr : &ids[first];
    if (too_many || !groups[chunk].count(packer, {&order[first], count}, own_ids)) {
      too_many = true;
    }
  });
  if (too_many) {
    return std::nullopt;
  }

  const std::vector<Share> shares = assign_places(groups);
  if (ties == TiedRows::kAlike) {
    for (const Share& share : shares) {
      std::fill_n(&order[share.first], share.count, groups[share.chunk].members[share.id]);
    }
    return order;
  }
  chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t count) {
    std::uint32_t* cursors = groups[chunk].cursors.data();
    for (std::size_t row = first; row < first + count; ++row) {
      order[cursors[ids[row]]++] = static_cast<std::uint32_t>(row);
    }
  });
  return order;
}

}  // namespace hermod::sort
