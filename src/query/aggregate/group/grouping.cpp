#include "query/aggregate/group/grouping.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace hermod::query {
namespace {

/// Tables that are together smaller than this are merged before other threads could help.
constexpr std::size_t kBytesWorthPartitions = 1 << 20;
/// Even if each is a group, their table fits a core's cache.
constexpr std::size_t kRowsPerPartition = 8 << 10;

bool covers_keys_of(const KeySpace& space, const GroupTable& table) {
  if (const KeySpace* other = space_of(table)) {
    if (space.covers(*other)) {
      return true;
    }
    if (!space.united(*other)) {
      return false;
    }
  }
  bool is_covered = true;
  table.visit_all([&](GroupList groups) {
    is_covered = is_covered && space.covers(table.index().keys_of(groups));
  });
  return is_covered;
}

std::size_t window_size(const GroupTablePtr& table) {
  return space_of(*table) != nullptr ? table->bound() : 0;
}

}  // namespace

Grouping::Grouping(const GroupShape& shape, QueryContext& context)
    : shape_(shape),
      context_(context),
      memory_(shape, context, 0),
      workers_(context.workers().count()) {}

Grouping::Grouping(Grouping& parent, std::size_t worker)
    : shape_(parent.shape_),
      context_(parent.context_),
      level_(parent.level_ + 1),
      only_worker_(worker),
      memory_(shape_, context_, level_),
      workers_(1) {}

WorkerGroups& Grouping::of_worker(std::size_t worker) {
  if (!workers_[worker]) {
    workers_[worker] = std::make_unique<WorkerGroups>(shape_, context_, memory_);
  }
  return *workers_[worker];
}

void Grouping::finish(const Visitor& visit) {
  if (shape_.keys.empty()) {
    of_worker(0).table_for({}, 0);
  }
  std::erase(workers_, nullptr);
  settle_deferred_rows();
  for (const auto& worker : workers_) {
    std::ranges::move(worker->release(), std::back_inserter(tables_));
  }
  if (!memory_.spilled().empty()) {
    // Memory is short, and the partitions need it.
    for_each_task(tables_.size(), [&](std::size_t table, std::size_t /*worker*/) {
      memory_.spilled().write(*std::exchange(tables_[table], nullptr));
    });
    tables_.clear();
    merge_and_visit_partitions(visit);
    return;
  }

  fold_into_windows();
  std::size_t bytes = 0;
  for (const GroupTablePtr& table : tables_) {
    bytes += table->bytes_for(0);
  }
  if (deferred_row_count() > 0 || (tables_.size() > 1 && bytes >= kBytesWorthPartitions)) {
    merge_and_visit_partitions(visit);
  } else if (tables_.size() == 1) {
    visit_table(*tables_.front(), visit);
  } else if (!tables_.empty()) {
    merge_and_visit_all(visit);
  }
  tables_.clear();
}

std::size_t Grouping::deferred_row_count() const {
  std::size_t rows = 0;
  for (const auto& worker : workers_) {
    rows += worker->deferred_row_count();
  }
  return rows;
}

/// Rows stay deferred only if there are many, and nothing has been spilled.
void Grouping::settle_deferred_rows() {
  const bool are_few = std::ranges::all_of(workers_, &WorkerGroups::has_few_deferred_rows);
  if (deferred_row_count() > 0 && (are_few || !memory_.spilled().empty())) {
    context_.for_each_long_task(workers_.size(), [&](std::size_t task, std::size_t /*worker*/) {
      workers_[task]->stop_deferring();
    });
  }
}

void Grouping::for_each_task(std::size_t tasks, const ThreadPool::Body& body) {
  const auto unless_enough = [&](std::size_t task, std::size_t worker) {
    if (!had_enough_) {
      body(task, worker);
    }
  };
  if (level_ == 0) {
    context_.for_each_task(tasks, unless_enough);
    return;
  }
  for (std::size_t task = 0; task < tasks; ++task) {
    context_.check_running();
    unless_enough(task, only_worker_);
  }
}

/// Merges each table whose keys a window covers into that window, which takes no hashing.
void Grouping::fold_into_windows() {
  std::ranges::sort(tables_, std::greater(), window_size);
  for (auto window = tables_.begin(); window != tables_.end(); ++window) {
    if (*window == nullptr || space_of(**window) == nullptr) {
      continue;
    }
    for (GroupTablePtr& source : std::span(window + 1, tables_.end())) {
      if (source && try_fold(*source, **window)) {
        source.reset();
      }
    }
  }
  std::erase(tables_, nullptr);
}

bool Grouping::try_fold(const GroupTable& source, GroupTable& window) {
  const Addition addition{.state_bytes = source.bytes_for(0)};
  if (shape_.keys.empty()) {
    memory_.reserve(window, addition);
  } else if (!covers_keys_of(*space_of(window), source) || !memory_.try_reserve(window, addition)) {
    return false;
  }
  const std::size_t slices = source.slice_count();
  for_each_task(slices, [&](std::size_t slice, std::size_t /*worker*/) {
    source.visit_slice(slice, slices, [&](GroupList groups) { window.merge(source.save(groups)); });
  });
  return true;
}

void Grouping::merge_and_visit_all(const Visitor& visit) {
  Grouping merged(*this, only_worker_);
  for (GroupTablePtr& table : tables_) {
    table->visit_all([&](GroupList groups) { merged.of_worker(0).merge(table->save(groups)); });
    table.reset();
  }
  merged.finish(visit);
}

void Grouping::merge_and_visit_partitions(const Visitor& visit) {
  const std::size_t count = std::clamp(std::bit_ceil(deferred_row_count() / kRowsPerPartition),
                                       kPartitions, DeferredRows::kPartitions);
  std::vector<PartitionedGroups> partitioned(tables_.size());
  context_.for_each_long_task(tables_.size(), [&](std::size_t table, std::size_t /*worker*/) {
    partitioned[table] = partition_groups(*tables_[table], level_, count);
  });
  // Partitions are alike, so each expects the groups of the one before, and need not grow.
  std::atomic<std::size_t> groups_in_last = 0;
  for_each_task(count, [&](std::size_t partition, std::size_t worker) {
    Grouping merged(*this, worker);
    WorkerGroups& groups = merged.of_worker(0);
    groups.expect(groups_in_last + groups_in_last / 16 + kGroupsPerBatch);
    const auto merge = [&](const Batch& partial) {
      context_.check_running();
      groups.merge(partial);
    };
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      in_batches(partitioned[table][partition],
                 [&](GroupList some) { merge(tables_[table]->save(some)); });
    }
    if (!memory_.spilled().empty()) {
      memory_.spilled().read(partition, merge);
    }
    for (std::size_t part = partition; part < DeferredRows::kPartitions; part += count) {
      for (const auto& source : workers_) {
        source->pass_deferred_rows(part, groups);
      }
    }
    groups_in_last = groups.hashed_group_count();
    merged.finish(visit);
    if (merged.had_enough_) {
      had_enough_ = true;
    }
  });
}

void Grouping::visit_table(GroupTable& table, const Visitor& visit) {
  const std::size_t slices = table.slice_count();
  for_each_task(slices, [&](std::size_t slice, std::size_t worker) {
    table.visit_slice(slice, slices, [&](GroupList groups) {
      if (!had_enough_ && visit(worker, table, groups) == Flow::kEnough) {
        had_enough_ = true;
      }
    });
  });
}

}  // namespace hermod::query
