#include "query/aggregate/aggregate.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "query/aggregate/aggregation.h"
#include "query/aggregate/scan_totals.h"
#include "query/scan/scan_operator.h"

namespace hermod::query {
namespace {

std::string_view words_for(AggregateStage stage) {
  switch (stage) {
    case AggregateStage::kOnly:
      return "";
    case AggregateStage::kFirst:
      return ", into partial states";
    default:
      return ", from partial states";
  }
}

class AggregateOperator final : public Operator {
 public:
  AggregateOperator(OperatorPtr rows, AggregateRequest request)
      : Operator(request.output_types()), request_(std::move(request)) {
    add_input(std::move(rows));
  }

  std::string describe() const override {
    std::string text = request_.calls.empty() ? "distinct" : "aggregate";
    const char* separator = ": ";
    for (const AggregateCall& call : request_.calls) {
      text += std::exchange(separator, ", ") + to_string(call);
    }
    separator = request_.calls.empty() ? ": " : " by ";
    for (const ExpressionPtr& key : request_.keys) {
      text += std::exchange(separator, ", ") + to_string(*key);
    }
    text += words_for(request_.stage);
    if (request_.leading && request_.gives_results()) {
      text += fmt::format(", for the first {} groups", request_.leading->count);
    }
    return read_no_values_ ? text + ", without reading values" : text;
  }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    ScanOperator* scan = input().as_scan();
    if (scan != nullptr && request_.keys.empty() && !context.is_plain()) {
      if (auto totals = totals_without_values(scan->open(context), request_.calls)) {
        read_no_values_ = true;
        sink(0, request_.gives_results() ? std::move(*totals) : states_of(*totals, request_.calls));
        return;
      }
    }
    Aggregation aggregation(request_, context);
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      if (request_.takes_rows()) {
        aggregation.add(worker, batch);
      } else {
        aggregation.merge(worker, batch);
      }
      return Flow::kMore;
    });
    aggregation.finish(sink);
  }

  const AggregateRequest request_;
  bool read_no_values_ = false;
};

}  // namespace

std::vector<Type> AggregateRequest::output_types() const {
  std::vector<Type> types;
  for (const ExpressionPtr& key : keys) {
    types.push_back(key->type);
  }
  for (const AggregateCall& call : calls) {
    types.push_back(gives_results() ? call.type : Type::kVarchar);
  }
  for (const AggregateCall& call : calls) {
    if (!gives_results() && call.duplicates == Duplicates::kDropped) {
      for (const ExpressionPtr& argument : call.arguments) {
        types.push_back(argument->type);
      }
    }
  }
  return types;
}

OperatorPtr make_aggregate(OperatorPtr input, AggregateRequest request) {
  return std::make_unique<AggregateOperator>(std::move(input), std::move(request));
}

}  // namespace hermod::query
