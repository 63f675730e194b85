#include "query/scan/rising_comparison.h"

#include <functional>
#include <optional>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/evaluator.h"
#include "sort/bisect.h"

namespace hermod::query {
namespace {

KeyRange keys_in_table(const ScanRequest& request, std::size_t column) {
  KeyRange keys;
  for (const table::SegmentEntry& entry : request.snapshot->segments) {
    const index::ColumnSummary summary = request.summary(*entry.segment, column);
    if (summary.value_count > 0) {
      keys.include(summary.keys.min);
      keys.include(summary.keys.max);
    }
  }
  return keys;
}

/// `function op constant`, where the function rises with a column that holds `keys`.
class Inversion {
 public:
  Inversion(const Expression& comparison, ExpressionPtr column, KeyRange keys)
      : comparison_(comparison), column_(std::move(column)), keys_(keys) {}

  ExpressionPtr result() const {
    switch (comparison_.comparison) {
      case Comparison::kEqual:
        return equal();
      case Comparison::kNotEqual:
        return make_not(equal());
      case Comparison::kLess:
        return make_not(from_first(Comparison::kGreaterOrEqual));
      case Comparison::kLessOrEqual:
        return make_not(from_first(Comparison::kGreater));
      default:
        return from_first(comparison_.comparison);
    }
  }

 private:
  ExpressionPtr equal() const {
    return make_and(
        {from_first(Comparison::kGreaterOrEqual), make_not(from_first(Comparison::kGreater))});
  }

  /// Bisects for the first key at which the function is above, or at least, the constant.
  ExpressionPtr from_first(Comparison above) const {
    Evaluator test(make_comparison(above, comparison_.children[0], comparison_.children[1]));
    Batch batch{.row_count = 1, .columns = std::vector<Vector>(column_->input + 1)};
    const auto holds_at = [&](OrderedKey key) {
      batch.columns.back() = Vector::repeated(value_of(key), 1);
      return test.evaluate(batch).slot_at(0) != 0;
    };
    // Both ends come first: a function that fails anywhere fails at one of them.
    const bool holds_for_all = holds_at(keys_.min);
    if (!holds_at(keys_.max)) {
      return compare(Comparison::kGreater, keys_.max);
    }
    const OrderedKey end = holds_for_all ? keys_.min : keys_.max;
    return compare(Comparison::kGreaterOrEqual,
                   sort::first_failing(keys_.min, end, std::not_fn(holds_at)));
  }

  Value value_of(OrderedKey key) const { return Value::of_slot(column_->type, key); }
  ExpressionPtr compare(Comparison comparison, OrderedKey key) const {
    return make_comparison(comparison, column_, make_constant(value_of(key)));
  }

  const Expression& comparison_;
  ExpressionPtr column_;
  KeyRange keys_;
};

ExpressionPtr inverted(const Expression& node, const ScanRequest& request) {
  if (node.kind != Expression::Kind::kCompare || node.child(0).is_input() ||
      !node.child(1).is_constant()) {
    return nullptr;
  }
  const std::optional<std::size_t> column = rising_input(node.child(0));
  if (!column) {
    return nullptr;
  }
  const Type type = request.type(*column);
  if (type != Type::kBigint && type != Type::kTimestamp) {
    return nullptr;
  }
  const KeyRange keys = keys_in_table(request, *column);
  if (keys.empty()) {
    return nullptr;
  }
  try {
    return Inversion(node, make_input(*column, type), keys).result();
  } catch (const Error&) {
    // Whether that is the query's error depends on which rows reach the comparison.
    return nullptr;
  }
}

}  // namespace

ExpressionPtr invert_rising_comparisons(const ExpressionPtr& condition,
                                        const ScanRequest& request) {
  return rewrite(condition, [&](const ExpressionPtr& node) { return inverted(*node, request); });
}

}  // namespace hermod::query
