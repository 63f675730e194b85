#include "query/operator/window/window.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "query/operator/window/window_functions.h"
#include "query/operator/worker_evaluators.h"

namespace hermod::query {
namespace {

constexpr std::size_t kOutputRows = 1024;
/// What computing takes beside the rows: their partitions, peers and frames, and each result.
constexpr std::size_t kWorkBytesPerRow = 64;
constexpr std::size_t kResultBytesPerRow = 17;

std::vector<Type> output_types(const Operator& input, const WindowRequest& request) {
  std::vector<Type> types = input.types();
  for (const WindowCall& call : request.calls) {
    types.push_back(call.type);
  }
  return types;
}

/// Holds sorted rows back until their partitions are whole, and then computes the calls.
class WindowRun {
 public:
  WindowRun(const WindowRequest& request, std::span<const Type> types, QueryContext& context,
            const Sink& sink)
      : request_(request),
        context_(context),
        sink_(sink),
        key_evaluators_(request.partition_keys, context),
        memory_(context.memory()),
        held_(types.begin(), types.end()) {}

  /// One thread at a time.
  Flow add(const Batch& batch) {
    if (const std::optional<std::size_t> start = last_partition_start(batch)) {
      hold(batch.slice(0, *start));
      release();
      hold(batch.slice(*start, batch.row_count - *start));
    } else {
      hold(batch);
    }
    return flow_;
  }

  void release() {
    Batch rows{.row_count = std::exchange(held_rows_, 0)};
    for (VectorBuilder& column : held_) {
      rows.columns.push_back(column.finish());
    }
    if (rows.row_count == 0 || flow_ == Flow::kEnough) {
      return;
    }
    const WindowPartitions partitions(rows, request_);
    for (const WindowCall& call : request_.calls) {
      context_.check_running();
      rows.columns.push_back(compute_window_call(call, partitions, context_));
    }
    for (std::size_t first = 0; first < rows.row_count && flow_ == Flow::kMore;
         first += kOutputRows) {
      context_.check_running();
      flow_ = sink_(0, rows.slice(first, std::min(kOutputRows, rows.row_count - first)));
    }
  }

 private:
  std::optional<std::size_t> last_partition_start(const Batch& batch) {
    const Batch before = std::exchange(last_keys_, key_evaluators_.evaluate(0, batch));
    const std::vector<Vector>& keys = last_keys_.columns;
    for (std::size_t row = batch.row_count - 1; row > 0 && !keys.empty(); --row) {
      if (!same_keys(keys, row - 1, keys, row)) {
        return row;
      }
    }
    const bool continues =
        before.row_count == 0 || same_keys(before.columns, before.row_count - 1, keys, 0);
    return continues ? std::nullopt : std::optional<std::size_t>(0);
  }

  void hold(const Batch& batch) {
    held_rows_ += batch.row_count;
    std::size_t bytes =
        held_rows_ * (kWorkBytesPerRow + kResultBytesPerRow * request_.calls.size());
    for (std::size_t column = 0; column < held_.size(); ++column) {
      held_[column].add_all(batch.columns[column]);
      bytes += held_[column].allocated_bytes();
    }
    if (held_rows_ >= std::numeric_limits<std::uint32_t>::max() || !memory_.try_resize(bytes)) {
      context_.fail_over_budget(fmt::format("A window, at {} rows in one partition,", held_rows_),
                                "Add PARTITION BY, or filter or group the rows first");
    }
  }

  const WindowRequest& request_;
  QueryContext& context_;
  const Sink& sink_;
  WorkerEvaluators key_evaluators_;
  Batch last_keys_;
  Reservation memory_;
  std::vector<VectorBuilder> held_;
  std::size_t held_rows_ = 0;
  Flow flow_ = Flow::kMore;
};

class Window final : public Operator {
 public:
  Window(OperatorPtr sorted, WindowRequest request)
      : Operator(output_types(*sorted, request)), request_(std::move(request)) {
    add_input(std::move(sorted));
  }

  bool is_ordered() const override { return true; }

  std::string describe() const override {
    std::string line = "window";
    const char* separator = ": ";
    for (const WindowCall& call : request_.calls) {
      line += std::exchange(separator, ", ") + call.name;
    }
    separator = " by ";
    for (const ExpressionPtr& key : request_.partition_keys) {
      line += std::exchange(separator, ", ") + to_string(*key);
    }
    return line;
  }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    WindowRun run(request_, input().types(), context, sink);
    std::mutex mutex;
    input().run(context, [&](std::size_t /*worker*/, const Batch& batch) {
      const std::lock_guard lock(mutex);
      return run.add(batch);
    });
    run.release();
  }

  const WindowRequest request_;
};

}  // namespace

void WindowRequest::for_each_expression(const std::function<void(ExpressionPtr&)>& visit) {
  const auto visit_if_set = [&](ExpressionPtr& expression) {
    if (expression != nullptr) {
      visit(expression);
    }
  };
  std::ranges::for_each(partition_keys, visit);
  for (OrderKey& key : order_keys) {
    visit(key.expression);
  }
  for (WindowCall& call : calls) {
    visit_if_set(call.argument);
    visit_if_set(call.frame.start.key);
    visit_if_set(call.frame.end.key);
    if (call.aggregate) {
      std::ranges::for_each(call.aggregate->arguments, visit);
      visit_if_set(call.aggregate->filter);
    }
  }
}

OperatorPtr make_window(OperatorPtr input, WindowRequest request, QueryContext& context) {
  OrderRequest order;
  for (const ExpressionPtr& key : request.partition_keys) {
    order.keys.push_back({key});
  }
  order.keys.insert(order.keys.end(), request.order_keys.begin(), request.order_keys.end());
  std::erase_if(order.keys, [](const OrderKey& key) { return key.expression->is_constant(); });
  if (!order.keys.empty()) {
    input = make_order(std::move(input), std::move(order), context);
  }
  return std::make_unique<Window>(std::move(input), std::move(request));
}

}  // namespace hermod::query
