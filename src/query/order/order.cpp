#include "query/order/order.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "query/order/choice.h"
#include "query/order/index_scan.h"
#include "query/order/strategies.h"
#include "query/scan/scan_operator.h"

namespace hermod::query {
namespace {

std::string to_string(const OrderKey& key) {
  return fmt::format("{}{}{}", to_string(*key.expression), key.ordering.descending() ? " DESC" : "",
                     key.ordering.nulls_first() ? " NULLS FIRST" : "");
}

std::vector<Type> ordered_types(const Operator& input, const OrderRequest& request) {
  if (request.output == OrderOutput::kRows) {
    return input.types();
  }
  std::vector<Type> types = {Type::kBigint};
  for (const OrderKey& key : request.keys) {
    types.push_back(key.expression->type);
  }
  return types;
}

class OrderOperator final : public Operator {
 public:
  OrderOperator(OperatorPtr input, OrderRequest request, QueryContext& context)
      : Operator(ordered_types(*input, request)), request_(std::move(request)), context_(context) {
    HERMOD_CHECK(!request_.keys.empty());
    const ScanOperator* scan = input->as_scan();
    if (auto better =
            scan ? find_index_scan(scan->request(), request_.keys, context) : std::nullopt) {
      index_name_ = std::move(better->index_name);
      input = std::make_unique<ScanOperator>(std::move(better->request));
    }
    add_input(std::move(input));
  }

  bool is_ordered() const override { return true; }

  std::string describe() const override {
    const SortOutcome outcome = outcome_ ? *outcome_ : SortOutcome{choose_strategy(job()).strategy};
    std::vector<std::string> keys;
    for (const OrderKey& key : request_.keys) {
      keys.push_back(to_string(key));
    }
    std::string line =
        fmt::format("order: {} by {}", name_of(outcome.strategy), fmt::join(keys, ", "));
    if (index_name_) {
      line += fmt::format(", through the index {}", *index_name_);
    }
    if (request_.limit) {
      line += fmt::format(", limit {}", *request_.limit);
    }
    if (request_.offset > 0) {
      line += fmt::format(", offset {}", request_.offset);
    }
    if (request_.output == OrderOutput::kReferences) {
      line += ", keys and references only";
    }
    if (outcome.spilled_runs > 0) {
      line += fmt::format(", {} runs spilled", outcome.spilled_runs);
    }
    return line;
  }

 private:
  OrderJob job() const {
    ScanOperator* scan = context_.is_plain() ? nullptr : input().as_scan();
    const std::uint64_t most_rows = sort::Ranks::kNoEnd - request_.offset;
    const std::uint64_t rows = std::min(request_.limit.value_or(most_rows), most_rows);
    return {.context = context_,
            .input = input(),
            .scan = scan != nullptr ? &scan->open(context_) : nullptr,
            .keys = request_.keys,
            .wanted = {request_.offset, request_.offset + rows},
            .reads_index = index_name_.has_value(),
            .output = request_.output};
  }

  void produce(QueryContext& /*context*/, const Sink& sink) override {
    if (request_.limit == 0) {
      return;
    }
    const OrderJob work = job();
    const OrderChoice choice = choose_strategy(work);
    outcome_ = {choice.strategy};
    switch (choice.strategy) {
      case OrderStrategy::kTopN:
        return work.scan != nullptr ? push_top_of_scan(work, sink) : push_top_of_input(work, sink);
      case OrderStrategy::kMergeRuns:
      case OrderStrategy::kOrderedPrefix:
      case OrderStrategy::kIndexOrder:
        return push_merged_segments(work, *choice.stored, sink);
      case OrderStrategy::kGroupSort:
      case OrderStrategy::kParallelSort:
      case OrderStrategy::kExternalSort:
        outcome_ = push_sorted(work, choice.strategy, sink);
        return;
      case OrderStrategy::kComparisonSort:
        return push_comparison_sorted(work, sink);
    }
  }

  const OrderRequest request_;
  QueryContext& context_;
  std::optional<std::string> index_name_;
  /// Set by running.
  std::optional<SortOutcome> outcome_;
};

}  // namespace

OperatorPtr make_order(OperatorPtr input, OrderRequest request, QueryContext& context) {
  return std::make_unique<OrderOperator>(std::move(input), std::move(request), context);
}

}  // namespace hermod::query
