#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/memory_budget.h"
#include "base/vector.h"
#include "query/context.h"
#include "query/operator/join/keyed_batch.h"

namespace hermod::query {

/// The building side's keyed rows, chained by the hash of their keys. One thread at a time fills
/// it; after finish(), any thread may look rows up.
class JoinTable {
 public:
  JoinTable(std::span<const Type> keyed_types, std::size_t key_count, QueryContext& context);

  std::size_t size() const { return size_; }

  /// Copies the rows; one with a NULL key is kept but never found. Adds nothing and returns false
  /// if there is no room.
  [[nodiscard]] bool try_add(const Batch& keyed);
  void finish();

  /// After finish().
  const Batch& rows() const { return rows_; }
  /// Visits the pairs with equal keys, about a thousand at a time, until a visit returns false.
  /// A visit may get none, and may change them.
  bool for_each_match(const Batch& probe, const std::function<bool(RowPairs&)>& visit) const;

 private:
  /// Rows are counted from 1, so that 0 ends a chain.
  struct Link {
    std::uint32_t next = 0;
    std::uint32_t hash_tag = 0;
  };

  struct Head {
    std::uint32_t first = 0;
    /// A bit for each row of the chain, chosen by its hash: most rows with no match stop here.
    std::uint32_t filter = 0;
  };

  const std::size_t key_count_;
  QueryContext& context_;
  Reservation memory_;
  std::size_t size_ = 0;
  std::vector<VectorBuilder> builders_;
  Batch rows_;
  Buffer<Head> heads_;
  Buffer<Link> links_;
};

}  // namespace hermod::query
