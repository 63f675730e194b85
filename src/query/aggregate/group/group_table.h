#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/memory_budget.h"
#include "query/aggregate/accumulator/accumulator.h"
#include "query/aggregate/call_input.h"
#include "query/aggregate/group/group_index.h"
#include "query/aggregate/zeroed_array.h"

namespace hermod::query {

/// The most groups that travel in one batch.
inline constexpr std::size_t kGroupsPerBatch = 1024;

/// Groups and their states: an index of keys, and an accumulator for each call.
///
/// Groups pass from one table to another, in memory or through a file, as a *partial*: a Batch of
/// the keys and then, for each call, a VARCHAR column of saved states.
class GroupTable {
 public:
  /// Borrows the calls. Holds no memory until it is asked to reserve some.
  GroupTable(std::unique_ptr<GroupIndex> index, std::span<const AggregateCall> calls,
             MemoryBudget& budget);

  const GroupIndex& index() const { return *index_; }
  Accumulator& accumulator(std::size_t call) { return *accumulators_[call]; }
  /// Every group's number is below this.
  GroupNumber bound() const { return static_cast<GroupNumber>(index_->bound_after(0)); }

  /// The most that it holds during reserve(rows), which should be counted in reservation() first.
  std::size_t bytes_for(std::size_t rows) const;
  Reservation& reservation() { return reservation_; }
  /// Makes room for so many more rows, as locate() and merge() need.
  void reserve(std::size_t rows);

  /// Adds rows to the states of their groups, for each call that has an input.
  void add(Columns keys, const Batch& rows, std::span<std::optional<CallInput>> inputs);
  /// Finds or adds the rows' groups. The result may point into `scratch`.
  RowGroups locate(Columns keys, std::size_t rows, Buffer<GroupNumber>& scratch);

  /// A partial, valid until this table changes.
  Batch save(GroupList groups) const;
  /// Several threads may merge into a dense table at once, as long as their keys differ.
  void merge(const Batch& partial);

  /// The keys and then the calls' results.
  Batch finish(GroupList groups);

  /// Visits the groups of one of `slices` equal ranges of numbers, a batch of them at a time.
  void visit_slice(std::size_t slice, std::size_t slices,
                   const std::function<void(GroupList)>& visit) const;
  /// How many slices make tasks that are each worth a thread's while.
  std::size_t slice_count() const;
  void visit_all(const std::function<void(GroupList)>& visit) const;

 private:
  /// Not a char, which as far as the compiler knows could be part of any other variable.
  enum class Mark : std::uint8_t { kNone, kInUse };

  RowGroups locate_unmarked(Columns keys, std::size_t rows, Buffer<GroupNumber>& scratch);
  void mark(const RowGroups& groups);
  Buffer<GroupNumber> groups_between(GroupNumber begin, GroupNumber end) const;

  Reservation reservation_;
  std::unique_ptr<GroupIndex> index_;
  std::vector<AccumulatorPtr> accumulators_;
  // Where the index has gaps, a group exists if it is marked, or if the witness has a state for it.
  // So rows that the witness takes need no mark.
  ZeroedArray<Mark> marks_;
  std::optional<std::size_t> witness_;
  Buffer<GroupNumber> groups_of_rows_;
};

using GroupTablePtr = std::unique_ptr<GroupTable>;

/// Calls visit(batch) for each kGroupsPerBatch of the groups.
void in_batches(GroupList groups, const std::function<void(GroupList)>& visit);

}  // namespace hermod::query
