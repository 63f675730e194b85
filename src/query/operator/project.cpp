#include "query/operator/project.h"

#include <utility>

#include "query/operator/worker_evaluators.h"

namespace hermod::query {
namespace {

std::vector<Type> types_of(const std::vector<ExpressionPtr>& expressions) {
  std::vector<Type> types;
  types.reserve(expressions.size());
  for (const ExpressionPtr& expression : expressions) {
    types.push_back(expression->type);
  }
  return types;
}

bool changes_nothing(const Operator& input, const std::vector<ExpressionPtr>& expressions) {
  for (std::size_t column = 0; column < expressions.size(); ++column) {
    if (!expressions[column]->is_input() || expressions[column]->input != column) {
      return false;
    }
  }
  return input.types() == types_of(expressions);
}

class Project final : public Operator {
 public:
  Project(OperatorPtr source, std::vector<ExpressionPtr> expressions)
      : Operator(types_of(expressions)), expressions_(std::move(expressions)) {
    add_input(std::move(source));
  }

  bool is_ordered() const override { return input().is_ordered(); }

  std::string describe() const override {
    std::string line = "project:";
    const char* separator = " ";
    for (const ExpressionPtr& expression : expressions_) {
      line += std::exchange(separator, ", ") + to_string(*expression);
    }
    return line;
  }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    WorkerEvaluators evaluators(expressions_, context);
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      return sink(worker, evaluators.evaluate(worker, batch));
    });
  }

  std::vector<ExpressionPtr> expressions_;
};

}  // namespace

OperatorPtr make_project(OperatorPtr input, std::vector<ExpressionPtr> expressions) {
  if (changes_nothing(*input, expressions)) {
    return input;
  }
  return std::make_unique<Project>(std::move(input), std::move(expressions));
}

}  // namespace hermod::query
