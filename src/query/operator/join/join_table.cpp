#include "query/operator/join/join_table.h"

#include <bit>
#include <limits>

#include "base/row_list.h"

namespace hermod::query {
namespace {

constexpr std::size_t kPairsAtATime = 1024;
/// A link, up to two heads, and the hash while the chains are made.
constexpr std::size_t kIndexBytesPerRow = 32;
/// Arrays grow by doubling.
constexpr std::size_t kGrowthFactor = 2;

std::uint32_t tag_of(std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash >> 32);
}

/// Not by the top bits, which all rows of a spilled partition share.
std::uint32_t filter_bit_of(std::uint64_t hash) {
  return std::uint32_t{1} << ((hash >> 50) % 32);
}

}  // namespace

JoinTable::JoinTable(std::span<const Type> keyed_types, std::size_t key_count,
                     QueryContext& context)
    : key_count_(key_count), context_(context), memory_(context.memory()) {
  for (const Type type : keyed_types) {
    builders_.emplace_back(type);
  }
}

bool JoinTable::try_add(const Batch& keyed) {
  const std::size_t bytes =
      memory_.bytes() + kGrowthFactor * copied_bytes(keyed) + kIndexBytesPerRow * keyed.row_count;
  // The operators above need room too, and cannot ask for it back.
  const bool over_share = size_ > 0 && bytes > context_.memory().limit() / 2;
  if (over_share || size_ + keyed.row_count >= std::numeric_limits<std::uint32_t>::max() ||
      !memory_.try_resize(bytes)) {
    return false;
  }
  for (std::size_t column = 0; column < builders_.size(); ++column) {
    builders_[column].add_all(keyed.columns[column]);
  }
  size_ += keyed.row_count;
  return true;
}

void JoinTable::finish() {
  rows_.row_count = size_;
  for (VectorBuilder& builder : builders_) {
    rows_.columns.push_back(builder.finish());
  }
  const Buffer<std::uint64_t> hashes = hash_keys(rows_, key_count_);
  heads_.resize(std::bit_ceil(size_), {});
  links_.resize(size_);
  // Backwards, so that chains list their rows in the order of arrival.
  for (auto row = static_cast<std::uint32_t>(size_); row > 0; --row) {
    if (has_null_key(rows_, key_count_, row - 1)) {
      continue;
    }
    const std::uint64_t hash = hashes[row - 1];
    Head& head = heads_[hash & (heads_.size() - 1)];
    links_[row - 1] = {.next = head.first, .hash_tag = tag_of(hash)};
    head = {.first = row, .filter = head.filter | filter_bit_of(hash)};
  }
}

bool JoinTable::for_each_match(const Batch& probe,
                               const std::function<bool(RowPairs&)>& visit) const {
  const Buffer<std::uint64_t> hashes = hash_keys(probe, key_count_);
  // Apart from the walk of the chains, so that the cache misses overlap.
  const auto head_of = [heads = heads_.data(), mask = heads_.size() - 1](std::uint64_t hash) {
    return heads[hash & mask];
  };
  const auto is_hopeful = [head_of, hash = hashes.data()](std::size_t row) {
    return (head_of(hash[row]).filter & filter_bit_of(hash[row])) != 0;
  };
  Buffer<std::uint32_t> hopeful;
  list_rows_where(hashes.size(), is_hopeful, hopeful);

  RowPairs pairs;
  const auto visit_pairs = [&] {
    context_.check_running();
    keep_equal_keys(probe, rows_, key_count_, pairs);
    const bool wants_more = visit(pairs);
    pairs.keep({});
    return wants_more;
  };
  for (const std::uint32_t row : hopeful) {
    for (std::uint32_t other = head_of(hashes[row]).first; other != 0;
         other = links_[other - 1].next) {
      if (links_[other - 1].hash_tag != tag_of(hashes[row])) {
        continue;
      }
      pairs.probe.push_back(row);
      pairs.build.push_back(other - 1);
      if (pairs.size() == kPairsAtATime && !visit_pairs()) {
        return false;
      }
    }
  }
  return visit_pairs();
}

}  // namespace hermod::query
