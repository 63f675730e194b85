#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "query/context.h"
#include "query/expression/evaluator.h"

namespace hermod::query {

/// Computes a list of expressions on any worker, with evaluators made when it first asks.
class WorkerEvaluators {
 public:
  /// Borrows the expressions.
  WorkerEvaluators(std::span<const ExpressionPtr> expressions, const QueryContext& context)
      : expressions_(expressions), evaluators_(context.workers().count()) {}

  std::span<Evaluator> of(std::size_t worker) {
    std::vector<Evaluator>& own = evaluators_[worker];
    own.reserve(expressions_.size());
    while (own.size() < expressions_.size()) {
      own.emplace_back(expressions_[own.size()]);
    }
    return own;
  }

  /// A column for each expression.
  Batch evaluate(std::size_t worker, const Batch& input) {
    Batch output{.row_count = input.row_count};
    output.columns.reserve(expressions_.size());
    for (Evaluator& evaluator : of(worker)) {
      output.columns.push_back(evaluator.evaluate(input));
    }
    return output;
  }

 private:
  std::span<const ExpressionPtr> expressions_;
  std::vector<std::vector<Evaluator>> evaluators_;
};

}  // namespace hermod::query
