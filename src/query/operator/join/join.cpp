#include "query/operator/join/join.h"

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "query/operator/join/join_table.h"
#include "query/operator/join/spilled_rows.h"
#include "query/operator/worker_evaluators.h"

namespace hermod::query {
namespace {

constexpr std::size_t kSliceRows = 1024;

/// For each row of a probing batch, whether it has found a partner.
using Matched = std::vector<bool>;

/// One input of a join, which gives its batches with their keys appended.
class Side {
 public:
  Side(Operator& input, std::span<const ExpressionPtr> keys) : input_(input), keys_(keys) {
    keyed_types_ = input.types();
    for (const ExpressionPtr& key : keys) {
      keyed_types_.push_back(key->type);
    }
  }

  const std::vector<Type>& types() const { return input_.types(); }
  const std::vector<Type>& keyed_types() const { return keyed_types_; }

  void run(QueryContext& context, const Sink& sink) {
    WorkerEvaluators evaluators(keys_, context);
    input_.run(context, [&](std::size_t worker, Batch batch) {
      for (Vector& key : evaluators.evaluate(worker, batch).columns) {
        batch.columns.push_back(std::move(key));
      }
      return sink(worker, std::move(batch));
    });
  }

  /// Appends the input's own columns of some keyed rows.
  void take(const Batch& keyed, std::span<const std::uint32_t> rows, Batch& output) const {
    for (std::size_t column = 0; column < types().size(); ++column) {
      output.columns.push_back(keyed.columns[column].take(rows));
    }
  }

  /// Appends them as NULLs.
  void pad(Batch& output) const {
    for (const Type type : types()) {
      output.columns.push_back(Vector::repeated(Value::null(type), output.row_count));
    }
  }

 private:
  Operator& input_;
  std::span<const ExpressionPtr> keys_;
  std::vector<Type> keyed_types_;
};

/// One run of a join.
class JoinRun {
 public:
  JoinRun(const JoinRequest& request, Operator& probe, Operator& build, QueryContext& context,
          const Sink& sink)
      : request_(request),
        key_count_(request.probe_keys.size()),
        probe_(probe, request.probe_keys),
        build_(build, request.build_keys),
        context_(context),
        sink_(sink),
        condition_({&request.condition, request.condition != nullptr ? 1U : 0U}, context) {}

  void run() {
    read_build_side();
    if (spilled_build_) {
      join_on_disk();
    } else {
      join_in_memory();
    }
  }

  bool has_spilled() const { return spilled_build_.has_value(); }

 private:
  bool keeps_unmatched_build() const {
    return request_.unmatched_build == Unmatched::kPaddedWithNulls;
  }
  void start_table() { table_.emplace(build_.keyed_types(), key_count_, context_); }

  void finish_table() {
    table_->finish();
    matched_build_ = std::vector<std::atomic<bool>>(keeps_unmatched_build() ? table_->size() : 0);
  }

  [[noreturn]] void fail_over_budget() const {
    context_.fail_over_budget(fmt::format("JOIN, at {} rows kept in memory,", table_->size()),
                              "Filter the joined tables or select fewer of their columns");
  }

  void read_build_side() {
    start_table();
    std::mutex mutex;
    build_.run(context_, [&](std::size_t /*worker*/, Batch keyed) {
      if (!keeps_unmatched_build()) {
        keyed = without_null_keys(std::move(keyed), key_count_);
      }
      std::unique_lock lock(mutex);
      if (!spilled_build_ && !table_->try_add(keyed)) {
        spill_table();
      }
      if (spilled_build_) {
        lock.unlock();
        spilled_build_->add(keyed);
      }
      return Flow::kMore;
    });
  }

  void spill_table() {
    if (context_.spill_directory().empty()) {
      fail_over_budget();
    }
    spilled_build_.emplace(build_.keyed_types(), key_count_, context_);
    table_->finish();

    for (std::size_t first = 0; first < table_->size(); first += kSliceRows) {
      spilled_build_->add(
          table_->rows().slice(first, std::min(kSliceRows, table_->size() - first)));
    }
    table_.reset();
  }

  void join_in_memory() {
    if (table_->size() == 0 && request_.unmatched_probe == Unmatched::kDropped) {
      return;
    }
    finish_table();
    probe_.run(context_, [&](std::size_t worker, const Batch& keyed) {
      Matched matched;
      push_matches(worker, keyed, matched);
      push_unmatched(worker, keyed, matched);
      return flow_.load();
    });
    push_unmatched_build();
  }

  void join_on_disk() {
    spilled_build_->finish();
    SpilledRows spilled_probe(probe_.keyed_types(), key_count_, context_);
    probe_.run(context_, [&](std::size_t /*worker*/, const Batch& keyed) {
      spilled_probe.add(keyed);
      return Flow::kMore;
    });
    spilled_probe.finish();
    for (std::size_t partition = 0; partition < SpilledRows::kPartitions; ++partition) {
      join_partition(spilled_probe, partition);
    }
  }

  /// A partition that is still too large, as under one very common key, is joined piece by piece.
  void join_partition(const SpilledRows& probe, std::size_t partition) {
    std::vector<Matched> matched(probe.block_count(partition));
    std::size_t next_block = 0;
    for (bool is_last = matched.empty() && !keeps_unmatched_build();
         !is_last && flow_ == Flow::kMore;) {
      next_block = load_table(partition, next_block);
      is_last = next_block == spilled_build_->block_count(partition);
      context_.for_each_task_while(matched.size(), [&](std::size_t block, std::size_t worker) {
        const Batch keyed = probe.read(partition, block);
        push_matches(worker, keyed, matched[block]);
        if (is_last) {
          push_unmatched(worker, keyed, matched[block]);
        }
        return flow_ == Flow::kMore;
      });
      push_unmatched_build();
    }
  }

  /// Loads as many blocks as fit, and returns the one after them.
  std::size_t load_table(std::size_t partition, std::size_t block) {
    start_table();
    for (; block < spilled_build_->block_count(partition); ++block) {
      if (!table_->try_add(spilled_build_->read(partition, block))) {
        if (table_->size() == 0) {
          fail_over_budget();
        }
        break;
      }
    }
    finish_table();
    return block;
  }

  void push_matches(std::size_t worker, const Batch& keyed, Matched& matched) {
    if (request_.unmatched_probe == Unmatched::kPaddedWithNulls) {
      matched.resize(keyed.row_count);
    }
    table_->for_each_match(keyed, [&](RowPairs& pairs) {
      Batch output{.row_count = pairs.size()};
      probe_.take(keyed, pairs.probe, output);
      build_.take(table_->rows(), pairs.build, output);
      if (request_.condition != nullptr && pairs.size() > 0) {
        Buffer<std::uint32_t> passing;
        condition_.of(worker).front().select(output, passing);
        pairs.keep(passing);
        output = output.take(passing);
      }
      for (std::size_t pair = 0; !matched.empty() && pair < pairs.size(); ++pair) {
        matched[pairs.probe[pair]] = true;
      }
      for (std::size_t pair = 0; !matched_build_.empty() && pair < pairs.size(); ++pair) {
        matched_build_[pairs.build[pair]].store(true, std::memory_order_relaxed);
      }
      push(worker, std::move(output));
      return flow_ == Flow::kMore;
    });
  }

  void push_unmatched(std::size_t worker, const Batch& keyed, const Matched& matched) {
    Buffer<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < matched.size(); ++row) {
      if (!matched[row]) {
        rows.push_back(row);
      }
    }
    if (rows.empty()) {
      return;
    }
    Batch output{.row_count = rows.size()};
    probe_.take(keyed, rows, output);
    build_.pad(output);
    push(worker, std::move(output));
  }

  /// Once every probing row has met the table.
  void push_unmatched_build() {
    Buffer<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < matched_build_.size() && flow_ == Flow::kMore; ++row) {
      if (!matched_build_[row]) {
        rows.push_back(row);
      }
      if (rows.size() == kSliceRows || row + 1 == matched_build_.size()) {
        context_.check_running();
        Batch output{.row_count = rows.size()};
        probe_.pad(output);
        build_.take(table_->rows(), rows, output);
        push(0, std::move(output));
        rows.clear();
      }
    }
  }

  /// Once the sink has had enough, the search for partners stops, so what follows may be wrong.
  void push(std::size_t worker, Batch output) {
    if (flow_ == Flow::kMore && sink_(worker, std::move(output)) == Flow::kEnough) {
      flow_ = Flow::kEnough;
    }
  }

  const JoinRequest& request_;
  const std::size_t key_count_;
  Side probe_;
  Side build_;
  QueryContext& context_;
  const Sink& sink_;
  WorkerEvaluators condition_;
  std::optional<JoinTable> table_;
  /// For each row of the table, if those without a partner are kept.
  std::vector<std::atomic<bool>> matched_build_;
  std::optional<SpilledRows> spilled_build_;
  std::atomic<Flow> flow_ = Flow::kMore;
};

std::vector<Type> joined_types(const Operator& probe, const Operator& build) {
  std::vector<Type> types = probe.types();
  types.insert(types.end(), build.types().begin(), build.types().end());
  return types;
}

class Join final : public Operator {
 public:
  Join(OperatorPtr probe, OperatorPtr build, JoinRequest request)
      : Operator(joined_types(*probe, *build)), request_(std::move(request)) {
    add_input(std::move(probe));
    add_input(std::move(build));
  }

  std::string describe() const override {
    const bool keeps_probe = request_.unmatched_probe == Unmatched::kPaddedWithNulls;
    const bool keeps_build = request_.unmatched_build == Unmatched::kPaddedWithNulls;
    std::string line = "join: inner";
    if (keeps_probe != keeps_build) {
      line = keeps_probe ? "join: left" : "join: right";
    } else if (keeps_probe) {
      line = "join: full";
    }
    const char* separator = " on ";
    for (std::size_t key = 0; key < request_.probe_keys.size(); ++key) {
      line +=
          fmt::format("{}{} = {}", std::exchange(separator, " AND "),
                      to_string(*request_.probe_keys[key]), to_string(*request_.build_keys[key]));
    }
    if (request_.condition != nullptr) {
      line += separator + to_string(*request_.condition);
    }
    return has_spilled_ ? line + ", spilled" : line;
  }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    JoinRun join(request_, input(0), input(1), context, sink);
    join.run();
    has_spilled_ = join.has_spilled();
  }

  JoinRequest request_;
  bool has_spilled_ = false;
};

}  // namespace

OperatorPtr make_join(OperatorPtr probe, OperatorPtr build, JoinRequest request) {
  return std::make_unique<Join>(std::move(probe), std::move(build), std::move(request));
}

}  // namespace hermod::query
