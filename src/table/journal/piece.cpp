#include "table/journal/piece.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "base/ordered_key.h"
#include "base/time_unit.h"
#include "table/keys/encoded_keys.h"

namespace hermod::table {
namespace {

/// Whether a row has a value, and its slot or its text.
using PartitionKey = std::tuple<bool, std::int64_t, std::string_view>;

/// Finds the partitions of rows that are visited in rising order.
class Partitioner {
 public:
  Partitioner(const Doclist& rows, const Partitioning& partitioning)
      : partitioning_(partitioning),
        column_(partitioning.unit == Partitioning::Unit::kNone ? nullptr
                                                               : rows.find(partitioning.column)) {}

  PartitionKey key_of(std::uint32_t row) {
    if (column_ == nullptr || next_ == column_->size() || column_->row_of(next_) != row) {
      return {};
    }
    const std::size_t index = next_++;
    if (is_string(column_->type)) {
      return {true, 0, column_->string_at(index)};
    }
    const std::int64_t slot = column_->slots[index];
    return {true, partitioning_.by_time() ? start_of(slot) : slot, {}};
  }

  Value value_of(const PartitionKey& key) const {
    const auto& [has_value, slot, text] = key;
    if (!has_value) {
      return {};
    }
    return is_string(column_->type) ? Value::string(std::string(text), column_->type)
                                    : Value::of_slot(column_->type, slot);
  }

 private:
  /// Neighbouring rows mostly share a partition, so the calendar is seldom asked.
  Timestamp start_of(Timestamp time) {
    if (!last_period_.contains(time)) {
      const Timestamp start = truncate_time(time, time_unit_of(partitioning_.unit));
      const bool is_same = !last_period_.empty() && last_period_.min == start;
      // Every period is whole hours, so the rest of this hour is in it too.
      const Timestamp rest_of_hour = kOneHour - 1 - floor_mod(time, kOneHour);
      const Timestamp known = time > kMaxKey - rest_of_hour ? kMaxKey : time + rest_of_hour;
      last_period_ = {start, is_same ? std::max(known, last_period_.max) : known};
    }
    return last_period_.min;
  }

  const Partitioning& partitioning_;
  const DocColumn* const column_;
  std::size_t next_ = 0;
  KeyRange last_period_;
};

using Place = std::pair<std::uint32_t, PartitionKey>;

struct Group {
  Place place;
  Buffer<std::uint32_t> rows;
};

template <typename PlaceOf>
std::vector<Group> group_rows(std::uint32_t row_count, const PlaceOf& place_of) {
  std::vector<Group> groups;
  absl::flat_hash_map<Place, std::size_t> known;
  std::size_t current = 0;
  for (std::uint32_t row = 0; row < row_count; ++row) {
    const Place place = place_of(row);
    if (groups.empty() || groups[current].place != place) {
      current = known.try_emplace(place, groups.size()).first->second;
      if (current == groups.size()) {
        groups.push_back({.place = place});
      }
    }
    groups[current].rows.push_back(row);
  }
  return groups;
}

}  // namespace

TimeUnit time_unit_of(Partitioning::Unit unit) {
  switch (unit) {
    case Partitioning::Unit::kHour:
      return TimeUnit::kHour;
    case Partitioning::Unit::kDay:
      return TimeUnit::kDay;
    case Partitioning::Unit::kMonth:
      return TimeUnit::kMonth;
    default:
      return TimeUnit::kYear;
  }
}

std::vector<Piece> split_into_pieces(const DoclistPtr& rows, const TableDefinition& definition,
                                     std::uint64_t turn) {
  std::optional<EncodedKeys> keys;
  if (definition.has_key() && definition.shards > 1) {
    keys.emplace(*rows, *definition.schema);
  }
  const auto unkeyed_shard = static_cast<std::uint32_t>(turn % definition.shards);
  Partitioner partitioner(*rows, definition.partitioning);
  const std::vector<Group> groups = group_rows(rows->row_count, [&](std::uint32_t row) {
    const auto shard = keys ? shard_of_key((*keys)[row], definition.shards) : unkeyed_shard;
    return Place(shard, partitioner.key_of(row));
  });

  std::vector<Piece> pieces;
  for (const Group& group : groups) {
    for (std::span<const std::uint32_t> rest = group.rows; !rest.empty();) {
      const auto some = rest.first(std::min<std::size_t>(rest.size(), kMaxPieceRows));
      rest = rest.subspan(some.size());
      pieces.push_back(
          {group.place.first, partitioner.value_of(group.place.second),
           some.size() == rows->row_count ? rows : std::make_shared<Doclist>(rows->take(some))});
    }
  }
  return pieces;
}

}  // namespace hermod::table
