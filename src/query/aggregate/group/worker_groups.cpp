#include "query/aggregate/group/worker_groups.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "query/aggregate/group/dense_index.h"
#include "query/aggregate/group/hash_index.h"

namespace hermod::query {
namespace {

// In places of a window, each of which takes about a nanosecond to clear and to scan.
constexpr std::size_t kAllowancePerRow = 32;
constexpr std::size_t kCostOfAWindow = 16 << 10;
constexpr std::size_t kFirstAllowance = 2 * kCostOfAWindow;

constexpr std::size_t kMaxPastWindows = 32;
constexpr std::size_t kMaxPastPlaces = 4 << 20;

/// A hash table with more groups no longer fits a core's cache.
constexpr std::size_t kCachedGroups = 32 << 10;
/// With a new group in so many rows or fewer, grouping them twice costs more than deferring them.
constexpr std::size_t kRowsPerNewGroup = 4;

std::vector<std::size_t> columns_used_by(std::span<const AggregateCall> calls) {
  std::set<std::size_t> columns;
  const auto add = [&](const ExpressionPtr& expression) {
    std::ranges::copy(inputs_of(*expression), std::inserter(columns, columns.end()));
  };
  for (const AggregateCall& call : calls) {
    if (call.duplicates == Duplicates::kKept) {
      std::ranges::for_each(call.arguments, add);
      if (call.filter) {
        add(call.filter);
      }
    }
  }
  return {columns.begin(), columns.end()};
}

/// What merging the partial, whose states come after `key_count` keys, may add to a table.
Addition addition_of(const Batch& partial, std::size_t key_count) {
  Addition addition{.rows = partial.row_count};
  for (const Vector& states : Columns(partial.columns).subspan(key_count)) {
    for (const std::string_view state :
         std::span(states.values<std::string_view>(), states.size())) {
      addition.state_bytes += state.size();
    }
  }
  return addition;
}

}  // namespace

const KeySpace* space_of(const GroupTable& table) {
  const auto* dense = dynamic_cast<const DenseIndex*>(&table.index());
  return dense != nullptr ? &dense->space() : nullptr;
}

WorkerGroups::WorkerGroups(const GroupShape& shape, QueryContext& context, TableMemory& memory)
    : shape_(shape),
      context_(context),
      memory_(memory),
      allowance_(kFirstAllowance),
      may_defer_(memory.level() == 0 && !context.is_plain()),
      used_columns_(columns_used_by(shape.calls)),
      deferred_memory_(context.memory()),
      hasher_(memory.level()) {
  may_defer_ = may_defer_ && shape.keys.size() + used_columns_.size() <= DeferredRows::kMaxColumns;
  for (const AggregateCall& call : shape.calls) {
    std::optional<CallInput>& input = inputs_.emplace_back();
    if (call.duplicates == Duplicates::kKept) {
      input.emplace(call);
    }
  }
}

void WorkerGroups::add(Columns keys, const Batch& rows) {
  row_count_ += rows.row_count;
  if (GroupTable* window = window_for(keys, rows.row_count)) {
    window->add(keys, rows, inputs_);
  } else if (should_defer(keys)) {
    defer(keys, rows);
  } else {
    GroupTable& table = hash_table_for({.rows = rows.row_count});
    const std::size_t before = table.bound();
    table.add(keys, rows, inputs_);
    is_growing_fast_ =
        before >= kCachedGroups && (table.bound() - before) * kRowsPerNewGroup >= rows.row_count;
  }
}

bool WorkerGroups::should_defer(Columns keys) const {
  // Keys that a window could hold will soon have earned one.
  return deferred_ != nullptr || (may_defer_ && is_growing_fast_ && !KeySpace::of(keys));
}

void WorkerGroups::defer(Columns keys, const Batch& rows) {
  std::vector<Vector> columns(keys.begin(), keys.end());
  for (const std::size_t column : used_columns_) {
    columns.push_back(rows.columns[column]);
  }
  if (deferred_ == nullptr) {
    deferred_ = std::make_unique<DeferredRows>(columns);
  }
  const std::size_t bytes = deferred_->bytes();
  // Deferring only saves time, so it leaves room for what the rest of the query must have.
  const bool has_room =
      bytes <= memory_.share_bytes() && context_.memory().used() <= context_.memory().limit() / 2;
  if (has_room && deferred_memory_.try_resize(bytes)) {
    deferred_->add(columns, hasher_.hash(keys));
  } else {
    stop_deferring();
    add(keys, rows);
  }
}

void WorkerGroups::pass_deferred_rows(std::size_t partition, WorkerGroups& target) {
  if (deferred_ == nullptr) {
    return;
  }
  const std::size_t key_count = shape_.keys.size();
  Batch rows{.columns = std::vector<Vector>(used_columns_.empty() ? 0 : used_columns_.back() + 1)};
  deferred_->take(partition, [&](Columns columns) {
    context_.check_running();
    rows.row_count = columns.front().size();
    for (std::size_t used = 0; used < used_columns_.size(); ++used) {
      rows.columns[used_columns_[used]] = columns[key_count + used];
    }
    GroupTable& table = target.hash_table_for({.rows = rows.row_count});
    table.add(columns.first(key_count), rows, target.inputs_);
  });
  const std::lock_guard lock(passing_mutex_);
  const std::size_t bytes = deferred_memory_.bytes();
  deferred_memory_.force_resize(bytes - bytes / unpassed_partitions_--);
}

void WorkerGroups::stop_deferring() {
  for (std::size_t partition = 0; partition < DeferredRows::kPartitions; ++partition) {
    pass_deferred_rows(partition, *this);
  }
  deferred_.reset();
  may_defer_ = false;
}

GroupTable& WorkerGroups::table_for(Columns keys, std::size_t rows) {
  GroupTable* window = window_for(keys, rows);
  return window != nullptr ? *window : hash_table_for({.rows = rows});
}

/// Null if these rows must be hashed.
GroupTable* WorkerGroups::window_for(Columns keys, std::size_t rows) {
  if (keys.empty()) {
    if (!window_) {
      window_ = make_window(KeySpace());
    }
    memory_.reserve(*window_, {});
    return window_.get();
  }
  allowance_ += rows * kAllowancePerRow;
  const bool is_covered = window_ && window_space_->covers(keys);
  if (is_covered || (!context_.is_plain() && move_window_to(keys))) {
    if (memory_.try_reserve(*window_, {})) {
      return window_.get();
    }
    evict(std::move(window_));
  }
  return nullptr;
}

void WorkerGroups::expect(std::size_t groups) {
  make_hash_table();
  std::ignore = memory_.try_reserve(*hash_table_, {.rows = groups});
}

void WorkerGroups::merge(const Batch& partial) {
  const Addition addition = addition_of(partial, shape_.keys.size());
  if (shape_.keys.empty()) {
    GroupTable& only = table_for({}, 0);
    memory_.reserve(only, {.state_bytes = addition.state_bytes});
    only.merge(partial);
  } else {
    hash_table_for(addition).merge(partial);
  }
}

std::vector<GroupTablePtr> WorkerGroups::release() {
  std::vector<GroupTablePtr> tables = std::move(past_windows_);
  for (GroupTablePtr* table : {&window_, &hash_table_}) {
    if (*table && (*table)->bound() > 0) {
      tables.push_back(std::move(*table));
    }
  }
  return tables;
}

bool WorkerGroups::move_window_to(Columns keys) {
  const std::optional<KeySpace> wanted =
      allowance_ > kCostOfAWindow ? KeySpace::of(keys) : std::nullopt;
  if (!wanted) {
    return false;
  }
  const std::optional<KeySpace> united = window_ ? window_space_->united(*wanted) : std::nullopt;
  const KeySpace space = united.value_or(*wanted).padded();
  if (space.size() + kCostOfAWindow > allowance_) {
    return false;
  }
  allowance_ -= space.size() + kCostOfAWindow;

  if (window_ && !united) {
    leave_window();
  }
  GroupTablePtr window = make_window(space);
  if (!memory_.try_reserve(*window, {.state_bytes = window_ ? window_->bytes_for(0) : 0})) {
    return false;
  }
  if (window_) {
    window_->visit_all([&](GroupList groups) { window->merge(window_->save(groups)); });
  }
  window_ = std::move(window);
  window_space_ = space_of(*window_);
  return true;
}

GroupTablePtr WorkerGroups::make_window(KeySpace space) const {
  auto index = std::make_unique<DenseIndex>(std::move(space));
  return std::make_unique<GroupTable>(std::move(index), shape_.calls, context_.memory());
}

void WorkerGroups::leave_window() {
  std::size_t places = window_->bound();
  std::size_t bytes = window_->bytes_for(0);
  for (const GroupTablePtr& window : past_windows_) {
    places += window->bound();
    bytes += window->bytes_for(0);
  }
  if (past_windows_.size() < kMaxPastWindows && places <= kMaxPastPlaces &&
      bytes <= memory_.share_bytes() / 4) {
    past_windows_.push_back(std::move(window_));
  } else {
    merge_into_hash_table(std::move(window_));
  }
}

void WorkerGroups::merge_into_hash_table(GroupTablePtr table) {
  table->visit_all([&](GroupList groups) { merge(table->save(groups)); });
}

void WorkerGroups::evict(GroupTablePtr window) {
  if (memory_.can_spill()) {
    memory_.spilled().write(*window);
  } else {
    merge_into_hash_table(std::move(window));
  }
}

void WorkerGroups::make_hash_table() {
  std::vector<Type> types;
  for (const ExpressionPtr& key : shape_.keys) {
    types.push_back(key->type);
  }
  hash_table_ =
      std::make_unique<GroupTable>(make_general_index(types), shape_.calls, context_.memory());
}

GroupTable& WorkerGroups::hash_table_for(Addition addition) {
  if (!hash_table_) {
    make_hash_table();
  }
  if (memory_.try_reserve(*hash_table_, addition)) {
    return *hash_table_;
  }
  if (memory_.can_spill() && hash_table_->bound() > 1) {
    memory_.spilled().write(*std::exchange(hash_table_, nullptr));
    for (const GroupTablePtr& window : std::exchange(past_windows_, {})) {
      memory_.spilled().write(*window);
    }
    return hash_table_for(addition);
  }
  memory_.reserve(*hash_table_, addition);
  return *hash_table_;
}

}  // namespace hermod::query
