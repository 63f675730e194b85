#include "query/aggregate/group/group_table.h"

#include <algorithm>
#include <numeric>

#include "base/row_list.h"

namespace hermod::query {

GroupTable::GroupTable(std::unique_ptr<GroupIndex> index, std::span<const AggregateCall> calls,
                       MemoryBudget& budget)
    : reservation_(budget), index_(std::move(index)) {
  accumulators_.reserve(calls.size());
  for (const AggregateCall& call : calls) {
    accumulators_.push_back(make_accumulator(call));
    if (!witness_ && accumulators_.back()->knows_filled() && !call.filter &&
        call.duplicates == Duplicates::kKept) {
      witness_ = accumulators_.size() - 1;
    }
  }
}

std::size_t GroupTable::bytes_for(std::size_t rows) const {
  const std::size_t groups = index_->bound_after(rows);
  std::size_t bytes = index_->bytes_for(rows) + (index_->has_gaps() ? groups : 0);
  for (const AccumulatorPtr& accumulator : accumulators_) {
    bytes += accumulator->bytes_for(groups);
  }
  return bytes;
}

void GroupTable::reserve(std::size_t rows) {
  const std::size_t groups = index_->bound_after(rows);
  index_->reserve(rows);
  marks_.reserve(index_->has_gaps() ? groups : 0);
  for (const AccumulatorPtr& accumulator : accumulators_) {
    accumulator->reserve(groups);
  }
}

void GroupTable::add(Columns keys, const Batch& rows, std::span<std::optional<CallInput>> inputs) {
  const RowGroups groups = locate_unmarked(keys, rows.row_count, groups_of_rows_);
  bool is_witnessed = false;
  for (std::size_t call = 0; call < inputs.size(); ++call) {
    if (std::optional<CallInput>& input = inputs[call]) {
      input->load(rows);
      if (input->row_count() > 0) {
        accumulators_[call]->update(input->narrow(groups), input->arguments());
      }
      is_witnessed = is_witnessed || (call == witness_ && input->row_count() == rows.row_count);
    }
  }
  if (!is_witnessed) {
    mark(groups);
  }
}

RowGroups GroupTable::locate(Columns keys, std::size_t rows, Buffer<GroupNumber>& scratch) {
  const RowGroups groups = locate_unmarked(keys, rows, scratch);
  mark(groups);
  return groups;
}

void GroupTable::mark(const RowGroups& groups) {
  if (index_->has_gaps()) {
    const GroupList numbers = groups.numbers != nullptr
                                  ? GroupList(groups.numbers, groups.row_count)
                                  : GroupList(&groups.shared, 1);
    visit_scattered(std::span(marks_.data(), marks_.capacity()), numbers,
                    [](Mark& place, std::size_t) { place = Mark::kInUse; });
  }
}

Buffer<GroupNumber> GroupTable::groups_between(GroupNumber begin, GroupNumber end) const {
  Buffer<GroupNumber> groups(end - begin);
  if (!index_->has_gaps()) {
    std::iota(groups.begin(), groups.end(), begin);
    return groups;
  }
  Buffer<std::uint8_t> flags({reinterpret_cast<const std::uint8_t*>(&marks_[begin]), end - begin});
  if (witness_) {
    accumulators_[*witness_]->flag_filled(begin, flags);
  }
  list_flagged_rows(flags, begin, groups);
  return groups;
}

RowGroups GroupTable::locate_unmarked(Columns keys, std::size_t rows,
                                      Buffer<GroupNumber>& scratch) {
  if (keys.empty()) {
    return {.row_count = rows};
  }
  scratch.resize(rows);
  index_->locate(keys, scratch.data());
  const GroupNumber last = scratch.back();
  if (std::ranges::all_of(scratch, [last](GroupNumber group) { return group == last; })) {
    return {.row_count = rows, .shared = last};
  }
  return {.row_count = rows, .numbers = scratch.data()};
}

Batch GroupTable::save(GroupList groups) const {
  Batch partial{.row_count = groups.size(), .columns = index_->keys_of(groups)};
  for (const AccumulatorPtr& accumulator : accumulators_) {
    partial.columns.push_back(accumulator->save(groups));
  }
  return partial;
}

void GroupTable::merge(const Batch& partial) {
  const std::size_t key_count = partial.columns.size() - accumulators_.size();
  Buffer<GroupNumber> scratch;
  const RowGroups groups = locate({partial.columns.data(), key_count}, partial.row_count, scratch);
  for (std::size_t call = 0; call < accumulators_.size(); ++call) {
    accumulators_[call]->merge(groups, partial.columns[key_count + call]);
  }
}

Batch GroupTable::finish(GroupList groups) {
  Batch results{.row_count = groups.size(), .columns = index_->keys_of(groups)};
  for (const AccumulatorPtr& accumulator : accumulators_) {
    results.columns.push_back(accumulator->finish(groups));
  }
  return results;
}

void GroupTable::visit_slice(std::size_t slice, std::size_t slices,
                             const std::function<void(GroupList)>& visit) const {
  const auto begin = static_cast<GroupNumber>(bound() * slice / slices);
  const auto end = static_cast<GroupNumber>(bound() * (slice + 1) / slices);
  in_batches(groups_between(begin, end), visit);
}

std::size_t GroupTable::slice_count() const {
  constexpr std::size_t kBytesPerSlice = 256 << 10;
  return std::min<std::size_t>(bytes_for(0) / kBytesPerSlice + 1, bound());
}

void GroupTable::visit_all(const std::function<void(GroupList)>& visit) const {
  const std::size_t slices = slice_count();
  for (std::size_t slice = 0; slice < slices; ++slice) {
    visit_slice(slice, slices, visit);
  }
}

void in_batches(GroupList groups, const std::function<void(GroupList)>& visit) {
  for (std::size_t first = 0; first < groups.size(); first += kGroupsPerBatch) {
    visit(groups.subspan(first, std::min(kGroupsPerBatch, groups.size() - first)));
  }
}

}  // namespace hermod::query
