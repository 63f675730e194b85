#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/buffer.h"
#include "base/vector.h"
#include "query/expression/expression.h"

namespace hermod::query {

using Positions = Buffer<std::uint32_t>;

/// The rows of a batch that a step is asked about: at least one.
struct ActiveRows {
  const Batch& batch;
  std::size_t count;
  /// Rising row numbers, which need not be read if all rows are active.
  const std::uint32_t* numbers = nullptr;

  Vector column(std::size_t input) const {
    const Vector& whole = batch.columns[input];
    return count == batch.row_count ? whole : whole.take({numbers, count});
  }
};

/// One node of an expression, with what one thread remembers of it between batches.
class Step {
 public:
  virtual ~Step() = default;

  /// One value for each active row, or a single one for all of them.
  virtual Vector evaluate(const ActiveRows& rows) = 0;
  /// The rising positions, among the active rows, at which a condition is TRUE.
  virtual void select(const ActiveRows& rows, Positions& selected);
};

using StepPtr = std::unique_ptr<Step>;

// Steps borrow the expression.

/// For AND, OR, CASE and COALESCE, which ask each child only about the rows still undecided.
StepPtr make_lazy_step(const Expression& node, std::vector<StepPtr> children);

/// Asks `inner`, which reads nothing but the string column `input`, once for each distinct label.
StepPtr make_label_memo(const Expression& node, std::size_t input, StepPtr inner);

}  // namespace hermod::query
