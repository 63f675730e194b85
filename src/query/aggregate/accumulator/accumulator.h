#pragma once

#include <cstddef>
#include <memory>

#include "base/vector.h"
#include "query/aggregate/aggregate_call.h"
#include "query/aggregate/row_groups.h"

namespace hermod::query {

/// The states of one aggregate call for all groups of a table. A state starts empty, and ends the
/// same (but for the rounding of doubles) however its rows are ordered or split among merged
/// states.
///
/// Several threads may merge, save and finish at once, as long as their groups differ.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// The most that it holds during reserve(groups).
  virtual std::size_t bytes_for(std::size_t groups) const = 0;
  /// Makes the group numbers below `groups` valid.
  virtual void reserve(std::size_t groups) = 0;

  /// Adds at least one row. No argument is NULL.
  virtual void update(const RowGroups& groups, Columns arguments) = 0;

  /// Whether flag_filled() works.
  virtual bool knows_filled() const { return false; }
  /// Sets the flag of each group, counted from `first`, whose state has had a row.
  virtual void flag_filled(GroupNumber /*first*/, std::span<std::uint8_t> /*flags*/) const {}

  /// Each state as a string of bytes, valid until the states change.
  virtual Vector save(GroupList groups) const = 0;
  /// Adds states that an accumulator of the same call has saved. Throws kDamagedData.
  virtual void merge(const RowGroups& groups, const Vector& saved) = 0;

  /// The results, which borrow nothing. May be asked again. Throws kOverflow.
  virtual Vector finish(GroupList groups) = 0;
};

using AccumulatorPtr = std::unique_ptr<Accumulator>;

/// Borrows the call. DISTINCT and FILTER are the caller's business.
AccumulatorPtr make_accumulator(const AggregateCall& call);

}  // namespace hermod::query
