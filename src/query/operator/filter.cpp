#include "query/operator/filter.h"

#include <utility>

#include "query/operator/worker_evaluators.h"

namespace hermod::query {
namespace {

class Filter final : public Operator {
 public:
  Filter(OperatorPtr source, ExpressionPtr condition)
      : Operator(source->types()), condition_(std::move(condition)) {
    add_input(std::move(source));
  }

  bool is_ordered() const override { return input().is_ordered(); }
  std::string describe() const override { return "filter: " + to_string(*condition_); }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    WorkerEvaluators evaluators({&condition_, 1}, context);
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      return sink(worker, evaluators.of(worker).front().filter(batch));
    });
  }

  ExpressionPtr condition_;
};

}  // namespace

OperatorPtr make_filter(OperatorPtr input, ExpressionPtr condition) {
  return std::make_unique<Filter>(std::move(input), std::move(condition));
}

}  // namespace hermod::query
