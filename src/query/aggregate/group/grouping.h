#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "query/aggregate/group/table_memory.h"
#include "query/aggregate/group/worker_groups.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// One GROUP BY: each worker fills tables of its own, and finish() merges them.
class Grouping {
 public:
  /// Takes a batch of groups whose states are complete. Several workers may call at once.
  using Visitor = std::function<Flow(std::size_t worker, GroupTable& table, GroupList groups)>;

  /// Borrows both arguments.
  Grouping(const GroupShape& shape, QueryContext& context);

  /// Only that worker may use it.
  WorkerGroups& of_worker(std::size_t worker);

  /// Visits each group once, until a visit returns kEnough. Call it once, after the last row.
  void finish(const Visitor& visit);

 private:
  /// Merges one partition of `parent`, on one worker.
  Grouping(Grouping& parent, std::size_t worker);

  void for_each_task(std::size_t tasks, const ThreadPool::Body& body);
  std::size_t deferred_row_count() const;
  void settle_deferred_rows();
  void fold_into_windows();
  bool try_fold(const GroupTable& source, GroupTable& window);
  void merge_and_visit_all(const Visitor& visit);
  void merge_and_visit_partitions(const Visitor& visit);
  void visit_table(GroupTable& table, const Visitor& visit);

  const GroupShape& shape_;
  QueryContext& context_;
  /// How often these groups have been partitioned. Above 0, all work is done by `only_worker_`.
  const int level_ = 0;
  const std::size_t only_worker_ = 0;
  TableMemory memory_;
  std::vector<std::unique_ptr<WorkerGroups>> workers_;
  /// What the workers left, once finish() has begun.
  std::vector<GroupTablePtr> tables_;
  std::atomic<bool> had_enough_ = false;
};

}  // namespace hermod::query
