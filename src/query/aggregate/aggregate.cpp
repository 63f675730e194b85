#include "query/aggregate/aggregate.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "query/aggregate/aggregation.h"
#include "query/aggregate/scan_totals.h"
#include "query/scan/scan_operator.h"

namespace hermod::query {
namespace {

std::vector<Type> output_types(const AggregateRequest& request) {
  std::vector<Type> types;
  for (const ExpressionPtr& key : request.keys) {
    types.push_back(key->type);
  }
  for (const AggregateCall& call : request.calls) {
    types.push_back(call.type);
  }
  return types;
}

class AggregateOperator final : public Operator {
 public:
  AggregateOperator(OperatorPtr rows, AggregateRequest request)
      : Operator(output_types(request)), request_(std::move(request)) {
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
    if (request_.leading) {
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
        sink(0, std::move(*totals));
        return;
      }
    }
    Aggregation aggregation(request_, context);
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      aggregation.add(worker, batch);
      return Flow::kMore;
    });
    aggregation.finish(sink);
  }

  const AggregateRequest request_;
  bool read_no_values_ = false;
};

}  // namespace

OperatorPtr make_aggregate(OperatorPtr input, AggregateRequest request) {
  return std::make_unique<AggregateOperator>(std::move(input), std::move(request));
}

}  // namespace hermod::query
