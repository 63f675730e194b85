#include "query/aggregate/aggregation.h"

#include <optional>

#include "query/aggregate/call_input.h"
#include "query/aggregate/leader_filter.h"

namespace hermod::query {
namespace {

/// With more, the filter would hold much and drop little.
constexpr std::size_t kMaxLeaders = 16 << 10;

GroupShape shape_of_distinct(std::vector<ExpressionPtr> keys, const AggregateCall& call) {
  keys.insert(keys.end(), call.arguments.begin(), call.arguments.end());
  return {.keys = std::move(keys)};
}

}  // namespace

struct Aggregation::Worker {
  explicit Worker(const AggregateRequest& request) : keys(request.keys.size()) {
    for (const ExpressionPtr& key : request.keys) {
      key_evaluators.emplace_back(key);
    }
    for (const AggregateCall& call : request.calls) {
      inputs.emplace_back(call);
    }
  }

  std::vector<Evaluator> key_evaluators;
  std::vector<CallInput> inputs;
  std::optional<LeaderFilter> leaders;
  // Of the batch at hand.
  std::vector<Vector> keys;
  std::vector<Vector> distinct_keys;
  Buffer<GroupNumber> groups;
  Buffer<GroupNumber> distinct_groups;
};

struct Aggregation::DistinctValues {
  DistinctValues(GroupShape keys_and_argument, QueryContext& context)
      : shape(std::move(keys_and_argument)), grouping(shape, context) {}

  const GroupShape shape;
  Grouping grouping;
};

Aggregation::Aggregation(const AggregateRequest& request, QueryContext& context)
    : request_(request),
      context_(context),
      shape_{.keys = request.keys, .calls = request.calls},
      groups_(shape_, context),
      workers_(context.workers().count()) {
  for (const AggregateCall& call : request.calls) {
    auto& values = distinct_.emplace_back();
    if (call.duplicates == Duplicates::kDropped) {
      values = std::make_unique<DistinctValues>(shape_of_distinct(request.keys, call), context);
    }
  }
}

Aggregation::~Aggregation() = default;

Aggregation::Worker& Aggregation::state_of(std::size_t worker) {
  if (!workers_[worker]) {
    workers_[worker] = std::make_unique<Worker>(request_);
  }
  return *workers_[worker];
}

void Aggregation::add(std::size_t worker, const Batch& batch) {
  Worker& state = state_of(worker);
  for (std::size_t key = 0; key < state.keys.size(); ++key) {
    state.keys[key] = state.key_evaluators[key].evaluate(batch);
  }
  GroupTable& table = groups_.of_worker(worker).table_for(state.keys, batch.row_count);
  const RowGroups groups = table.locate(state.keys, batch.row_count, state.groups);

  for (std::size_t call = 0; call < state.inputs.size(); ++call) {
    CallInput& input = state.inputs[call];
    input.load(batch);
    if (input.row_count() == 0) {
      continue;
    }
    if (distinct_[call]) {
      add_distinct_values(worker, call);
    } else {
      table.accumulator(call).update(input.narrow(groups), input.arguments());
    }
  }
}

void Aggregation::add_distinct_values(std::size_t worker, std::size_t call) {
  Worker& state = state_of(worker);
  const CallInput& input = state.inputs[call];
  std::vector<Vector>& keys = state.distinct_keys;
  keys.clear();
  for (const Vector& key : state.keys) {
    keys.push_back(input.narrow(key));
  }
  keys.insert(keys.end(), input.arguments().begin(), input.arguments().end());
  GroupTable& table =
      distinct_[call]->grouping.of_worker(worker).table_for(keys, input.row_count());
  table.locate(keys, input.row_count(), state.distinct_groups);
}

void Aggregation::feed_distinct_values(std::size_t call) {
  const std::size_t key_count = request_.keys.size();
  distinct_[call]->grouping.finish([&](std::size_t worker, GroupTable& values, GroupList rows) {
    const std::vector<Vector> columns = values.index().keys_of(rows);
    const Columns keys = Columns(columns).first(key_count);
    GroupTable& table = groups_.of_worker(worker).table_for(keys, rows.size());
    const RowGroups groups = table.locate(keys, rows.size(), state_of(worker).groups);
    table.accumulator(call).update(groups, Columns(columns).subspan(key_count));
    return Flow::kMore;
  });
  distinct_[call].reset();
}

void Aggregation::finish(const Sink& sink) {
  for (std::size_t call = 0; call < distinct_.size(); ++call) {
    if (distinct_[call]) {
      feed_distinct_values(call);
    }
  }
  const std::size_t leaders = request_.leading ? request_.leading->count : 0;
  const bool filters = leaders > 0 && leaders <= kMaxLeaders && !context_.is_plain();
  groups_.finish([&](std::size_t worker, GroupTable& table, GroupList groups) {
    return sink(worker, filters ? finish_leaders(worker, table, groups) : table.finish(groups));
  });
}

/// Computes the column that orders the groups for all of them, and the others only for the leaders.
Batch Aggregation::finish_leaders(std::size_t worker, GroupTable& table, GroupList groups) {
  const auto& [key, count] = *request_.leading;
  const std::size_t key_count = request_.keys.size();
  const Vector values = key.column < key_count
                            ? table.index().keys_of(groups)[key.column]
                            : table.accumulator(key.column - key_count).finish(groups);
  std::optional<LeaderFilter>& filter = state_of(worker).leaders;
  if (!filter) {
    filter.emplace(values.type(), key.ordering, count);
  }
  Buffer<GroupNumber> leaders = filter->keep(values);
  for (GroupNumber& leader : leaders) {
    leader = groups[leader];
  }
  return leaders.empty() ? Batch() : table.finish(leaders);
}

}  // namespace hermod::query
