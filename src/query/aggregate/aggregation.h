#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "query/aggregate/aggregate.h"
#include "query/aggregate/group/grouping.h"

namespace hermod::query {

/// One run of an AggregateRequest: rows or partials in, groups out.
///
/// A call with DISTINCT has a grouping of its own, by the keys and its argument, which runs as fast
/// and spills as any other. At the end its groups are fed to the call as rows.
class Aggregation {
 public:
  /// Borrows both arguments.
  Aggregation(const AggregateRequest& request, QueryContext& context);
  ~Aggregation();

  /// Several workers may call at once.
  void add(std::size_t worker, const Batch& batch);
  void merge(std::size_t worker, const Batch& partial);
  void finish(const Sink& sink);

 private:
  struct Worker;
  struct DistinctValues;

  bool narrows_by_key() const;
  Worker& state_of(std::size_t worker);
  void add_to_groups(std::size_t worker, const Batch& batch);
  void add_distinct_values(std::size_t worker, std::size_t call);
  void note_distinct(std::size_t worker, std::size_t call, Columns keys_and_arguments);
  void feed_distinct_values(std::size_t call);
  void finish_results(const Sink& sink);
  void finish_partials(const Sink& sink);
  Batch finish_leaders(std::size_t worker, GroupTable& table, GroupList groups);

  const AggregateRequest& request_;
  QueryContext& context_;
  const GroupShape shape_;
  Grouping groups_;
  /// For each call; null unless it has DISTINCT.
  std::vector<std::unique_ptr<DistinctValues>> distinct_;
  std::vector<std::unique_ptr<Worker>> workers_;
  /// Each worker's LeadingKeys::cutoff(), once all rows are in.
  std::vector<Vector> key_cutoffs_;
};

}  // namespace hermod::query
