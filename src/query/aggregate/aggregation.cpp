#include "query/aggregate/aggregation.h"

#include <optional>

#include "query/aggregate/call_input.h"
#include "query/aggregate/cutoff.h"
#include "query/aggregate/leader_filter.h"
#include "query/aggregate/leading_keys.h"
#include "sort/batches.h"

namespace hermod::query {
namespace {

/// With more, the filter would hold much and drop little.
constexpr std::size_t kMaxLeaders = 16 << 10;

GroupShape shape_of_distinct(std::vector<ExpressionPtr> keys, const AggregateCall& call) {
  keys.insert(keys.end(), call.arguments.begin(), call.arguments.end());
  return {.keys = std::move(keys)};
}

Batch null_rows(std::span<const Type> types, std::size_t rows) {
  Batch nulls{.row_count = rows};
  for (const Type type : types) {
    nulls.columns.push_back(Vector::repeated(Value::null(type), rows));
  }
  return nulls;
}

Buffer<GroupNumber> pick(GroupList groups, Buffer<std::uint32_t> places) {
  for (std::uint32_t& place : places) {
    place = groups[place];
  }
  return places;
}

}  // namespace

struct Aggregation::Worker {
  explicit Worker(const AggregateRequest& request) : keys(request.keys.size()) {
    for (const ExpressionPtr& key : request.keys) {
      key_evaluators.emplace_back(key);
    }
    for (const AggregateCall& call : request.calls) {
      std::optional<CallInput>& input = distinct_inputs.emplace_back();
      if (call.duplicates == Duplicates::kDropped) {
        input.emplace(call);
      }
    }
  }

  std::vector<Evaluator> key_evaluators;
  /// For each call; none unless it has DISTINCT.
  std::vector<std::optional<CallInput>> distinct_inputs;
  std::optional<LeadingKeys> leading_keys;
  std::optional<LeaderFilter> leaders;
  // Of the batch at hand.
  std::vector<Vector> keys;
  std::vector<Vector> distinct_keys;
  Buffer<GroupNumber> groups;
};

struct Aggregation::DistinctValues {
  DistinctValues(GroupShape keys_and_argument, QueryContext& context)
      : shape(std::move(keys_and_argument)), grouping(shape, context) {}

  const GroupShape shape;
  Grouping grouping;
  /// Where the arguments begin in a partial.
  std::size_t first_column = 0;
};

Aggregation::Aggregation(const AggregateRequest& request, QueryContext& context)
    : request_(request),
      context_(context),
      shape_{.keys = request.keys, .calls = request.calls},
      groups_(shape_, context),
      workers_(context.workers().count()) {
  std::size_t column = request.keys.size() + request.calls.size();
  for (const AggregateCall& call : request.calls) {
    auto& values = distinct_.emplace_back();
    if (call.duplicates == Duplicates::kDropped) {
      values = std::make_unique<DistinctValues>(shape_of_distinct(request.keys, call), context);
      values->first_column = column;
      column += call.arguments.size();
    }
  }
}

Aggregation::~Aggregation() = default;

bool Aggregation::narrows_by_key() const {
  const std::optional<LeadingGroups>& leading = request_.leading;
  return leading && leading->key.column < request_.keys.size() && leading->count > 0 &&
         leading->count <= LeadingKeys::kMaxCount && request_.stage == AggregateStage::kOnly &&
         !context_.is_plain();
}

Aggregation::Worker& Aggregation::state_of(std::size_t worker) {
  if (!workers_[worker]) {
    workers_[worker] = std::make_unique<Worker>(request_);
    if (narrows_by_key()) {
      const auto& [key, count] = *request_.leading;
      workers_[worker]->leading_keys.emplace(key.ordering, count);
    }
  }
  return *workers_[worker];
}

void Aggregation::add(std::size_t worker, const Batch& batch) {
  Worker& state = state_of(worker);
  for (std::size_t key = 0; key < state.keys.size(); ++key) {
    state.keys[key] = state.key_evaluators[key].evaluate(batch);
  }
  const auto rows = state.leading_keys
                        ? state.leading_keys->narrow(state.keys[request_.leading->key.column])
                        : std::nullopt;
  if (!rows) {
    add_to_groups(worker, batch);
  } else if (!rows->empty()) {
    for (Vector& key : state.keys) {
      key = key.take(*rows);
    }
    add_to_groups(worker, batch.take(*rows));
  }
}

/// The worker holds the batch's keys.
void Aggregation::add_to_groups(std::size_t worker, const Batch& batch) {
  Worker& state = state_of(worker);
  groups_.of_worker(worker).add(state.keys, batch);
  for (std::size_t call = 0; call < distinct_.size(); ++call) {
    if (std::optional<CallInput>& input = state.distinct_inputs[call]) {
      input->load(batch);
      if (input->row_count() > 0) {
        add_distinct_values(worker, call);
      }
    }
  }
}

void Aggregation::add_distinct_values(std::size_t worker, std::size_t call) {
  Worker& state = state_of(worker);
  const CallInput& input = *state.distinct_inputs[call];
  std::vector<Vector>& keys = state.distinct_keys;
  keys.clear();
  for (const Vector& key : state.keys) {
    keys.push_back(input.narrow(key));
  }
  keys.insert(keys.end(), input.arguments().begin(), input.arguments().end());
  note_distinct(worker, call, keys);
}

void Aggregation::note_distinct(std::size_t worker, std::size_t call, Columns keys_and_arguments) {
  const Batch rows{.row_count = keys_and_arguments.back().size()};
  distinct_[call]->grouping.of_worker(worker).add(keys_and_arguments, rows);
}

void Aggregation::merge(std::size_t worker, const Batch& partial) {
  const std::size_t key_count = request_.keys.size();
  const auto first = partial.columns.begin();
  for (std::size_t call = 0; call < distinct_.size(); ++call) {
    if (distinct_[call] && !partial.columns[distinct_[call]->first_column].is_null(0)) {
      std::vector<Vector> values(first, first + key_count);
      std::copy_n(first + distinct_[call]->first_column, request_.calls[call].arguments.size(),
                  std::back_inserter(values));
      note_distinct(worker, call, values);
      return;
    }
  }
  groups_.of_worker(worker).merge(
      {partial.row_count, {first, first + key_count + request_.calls.size()}});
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
  if (request_.gives_results()) {
    finish_results(sink);
  } else {
    finish_partials(sink);
  }
}

void Aggregation::finish_partials(const Sink& sink) {
  const std::vector<Type> types = request_.output_types();
  const std::size_t key_count = request_.keys.size();
  groups_.finish([&](std::size_t worker, GroupTable& table, GroupList groups) {
    Batch partial = sort::with_own_strings(table.save(groups));
    const Batch rest = null_rows(std::span(types).subspan(partial.columns.size()), groups.size());
    partial.columns.insert(partial.columns.end(), rest.columns.begin(), rest.columns.end());
    return sink(worker, std::move(partial));
  });
  for (const std::unique_ptr<DistinctValues>& distinct : distinct_) {
    if (distinct == nullptr) {
      continue;
    }
    distinct->grouping.finish([&](std::size_t worker, GroupTable& table, GroupList groups) {
      const std::vector<Vector> values = table.index().keys_of(groups);
      Batch partial = null_rows(types, groups.size());
      std::copy_n(values.begin(), key_count, partial.columns.begin());
      std::copy(values.begin() + key_count, values.end(),
                partial.columns.begin() + distinct->first_column);
      return sink(worker, std::move(partial));
    });
  }
}

void Aggregation::finish_results(const Sink& sink) {
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker && worker->leading_keys) {
      key_cutoffs_.push_back(worker->leading_keys->cutoff());
    }
  }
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
  Buffer<GroupNumber> complete;
  for (const Vector& cutoff : key_cutoffs_) {
    const Vector keys = table.index().keys_of(groups)[key.column];
    complete = pick(groups, rows_up_to(cutoff, keys, key.ordering));
    groups = complete;
    if (groups.empty()) {
      return {};
    }
  }
  const Vector values = key.column < key_count
                            ? table.index().keys_of(groups)[key.column]
                            : table.accumulator(key.column - key_count).finish(groups);
  std::optional<LeaderFilter>& filter = state_of(worker).leaders;
  if (!filter) {
    filter.emplace(values.type(), key.ordering, count);
  }
  const Buffer<GroupNumber> leaders = pick(groups, filter->keep(values));
  return leaders.empty() ? Batch() : table.finish(leaders);
}

}  // namespace hermod::query
