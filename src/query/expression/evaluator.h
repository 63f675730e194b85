#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/vector.h"
#include "query/expression/expression.h"

namespace hermod::query {

class Step;

/// Computes one expression, batch after batch. One thread; keep it for the whole query, since
/// whatever depends on just one labelled column is computed once for each label it meets.
/// Columns that the expression does not read may be left as default Vectors.
class Evaluator {
 public:
  explicit Evaluator(ExpressionPtr expression);
  Evaluator(Evaluator&& other) noexcept;
  Evaluator& operator=(Evaluator&& other) noexcept;
  ~Evaluator();

  const Expression& expression() const { return *expression_; }

  /// One value a row. A bare input is returned as it is, labels and bounds included. Throws
  /// kOverflow, kInvalidValue or kLimitExceeded.
  Vector evaluate(const Batch& batch);

  /// Replaces `rows` with the rising numbers of the rows for which a condition is TRUE.
  void select(const Batch& batch, Buffer<std::uint32_t>& rows);
  /// Those rows themselves. Every column must be filled.
  Batch filter(const Batch& batch);

 private:
  ExpressionPtr expression_;
  std::unique_ptr<Step> root_;
};

/// The value of an expression that reads no input.
Value evaluate_constant(const ExpressionPtr& expression);

}  // namespace hermod::query
