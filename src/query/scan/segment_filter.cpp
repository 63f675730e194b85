#include "query/scan/segment_filter.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "query/expression/build.h"
#include "query/scan/column_tests.h"
#include "query/scan/ranges.h"

namespace hermod::query {
namespace {

using index::PredicatePtr;
using Kind = Expression::Kind;

/// A row for which a condition is NULL has neither.
enum class Truth { kTrue, kFalse };

Truth opposite_of(Truth truth) {
  return truth == Truth::kTrue ? Truth::kFalse : Truth::kTrue;
}

/// All the rows for which a condition has some truth; and others too, unless it is exact.
struct Cover {
  PredicatePtr rows;
  bool exact = true;
};

std::optional<ColumnComparison> comparison_with(const Expression& condition, Truth truth) {
  const auto comparison = ColumnComparison::of(condition);
  return comparison && truth == Truth::kFalse ? comparison->negated() : comparison;
}

/// Turns three-valued conditions into the index's two-valued predicates, by asking separately
/// where each is TRUE and where it is FALSE.
class Translator {
 public:
  Translator(const ScanRequest& request, const index::SegmentPtr& segment)
      : request_(request), segment_(*segment), tests_(request, segment) {}

  /// Where all the conditions have that truth.
  SegmentFilter all(std::span<const ExpressionPtr> conditions, Truth truth) const {
    std::vector<ColumnComparison> bounds;
    std::vector<std::size_t> others;
    for (std::size_t position = 0; position < conditions.size(); ++position) {
      const auto comparison = comparison_with(*conditions[position], truth);
      if (comparison && comparison->comparison != Comparison::kNotEqual) {
        bounds.push_back(*comparison);
      } else {
        others.push_back(position);
      }
    }

    std::vector<PredicatePtr> parts = ranges(std::move(bounds));
    const auto is_hopeless = [](const PredicatePtr& part) { return part->candidates.empty(); };
    bool hopeless = std::any_of(parts.begin(), parts.end(), is_hopeless);
    SegmentFilter filter;
    for (auto other = others.begin(); other != others.end() && !hopeless; ++other) {
      Cover part = cover(conditions[*other], truth);
      hopeless = is_hopeless(part.rows);
      parts.push_back(std::move(part.rows));
      if (!part.exact) {
        filter.residuals.push_back(*other);
      }
    }
    if (hopeless) {
      return {index::no_row(segment_), {}};
    }
    filter.predicate =
        parts.empty() ? index::every_row(segment_) : index::all_of(segment_, std::move(parts));
    return filter;
  }

 private:
  /// One predicate for each column.
  std::vector<PredicatePtr> ranges(std::vector<ColumnComparison> bounds) const {
    std::sort(bounds.begin(), bounds.end(),
              [](const auto& left, const auto& right) { return left.column < right.column; });
    std::vector<PredicatePtr> parts;
    for (auto first = bounds.begin(); first != bounds.end();) {
      const auto last = std::find_if(
          first, bounds.end(), [&](const auto& bound) { return bound.column != first->column; });
      parts.push_back(tests_.in_range({first, last}));
      first = last;
    }
    return parts;
  }

  Cover any(std::span<const ExpressionPtr> conditions, Truth truth) const {
    std::vector<PredicatePtr> parts;
    bool exact = true;
    for (const ExpressionPtr& condition : conditions) {
      Cover part = cover(condition, truth);
      exact = exact && part.exact;
      parts.push_back(std::move(part.rows));
    }
    return {index::any_of(segment_, std::move(parts)), exact};
  }

  Cover cover(const ExpressionPtr& condition, Truth truth) const {
    if (condition->kind == Kind::kNot) {
      return cover(condition->children[0], opposite_of(truth));
    }
    if (condition->kind == Kind::kAnd || condition->kind == Kind::kOr) {
      if ((condition->kind == Kind::kAnd) != (truth == Truth::kTrue)) {
        return any(condition->children, truth);
      }
      SegmentFilter filter = all(condition->children, truth);
      return {std::move(filter.predicate), filter.residuals.empty()};
    }
    if (PredicatePtr rows = indexed(*condition, truth)) {
      return {std::move(rows)};
    }
    if (PredicatePtr rows = by_terms(condition, truth)) {
      return {std::move(rows)};
    }
    return {.rows = index::every_row(segment_), .exact = false};
  }

  /// Null unless the index knows this kind of condition.
  PredicatePtr indexed(const Expression& condition, Truth truth) const {
    const OrderedKey wanted = truth == Truth::kTrue ? 1 : 0;
    switch (condition.kind) {
      case Kind::kConstant:
        return !condition.value.is_null() && condition.value.slot() == wanted
                   ? index::every_row(segment_)
                   : index::no_row(segment_);
      case Kind::kInput:
        return index::key_in_range(segment_, request_.columns[condition.input], Type::kBoolean,
                                   {wanted, wanted});
      case Kind::kCompare:
        return compared(condition, truth);
      case Kind::kMatch:
        return searched(condition, truth);
      case Kind::kIsNull:
      case Kind::kIn:
      case Kind::kLike: {
        const auto column = bare_column(condition.child(0));
        return column ? tested(condition, *column, truth) : nullptr;
      }
      default:
        return nullptr;
    }
  }

  PredicatePtr compared(const Expression& condition, Truth truth) const {
    const auto comparison = comparison_with(condition, truth);
    if (!comparison) {
      return nullptr;
    }
    if (comparison->comparison != Comparison::kNotEqual) {
      return tests_.in_range({&*comparison, 1});
    }
    const ColumnComparison equality = comparison->negated();
    return tests_.has_other_value(equality.column, tests_.in_range({&equality, 1}));
  }

  PredicatePtr tested(const Expression& condition, std::size_t column, Truth truth) const {
    if (condition.kind == Kind::kIsNull) {
      PredicatePtr has_value = tests_.has_value(column);
      return truth == Truth::kTrue ? index::negate(segment_, std::move(has_value)) : has_value;
    }
    PredicatePtr passes = condition.kind == Kind::kIn ? tests_.in_set(column, *condition.set)
                                                      : tests_.like(column, condition.pattern);
    return truth == Truth::kTrue ? passes : tests_.has_other_value(column, std::move(passes));
  }

  PredicatePtr searched(const Expression& match, Truth truth) const {
    std::vector<ColumnId> columns;
    for (const ExpressionPtr& text : match.children) {
      if (const auto column = bare_column(*text)) {
        columns.push_back(request_.columns[*column]);
      } else if (!text->is_constant() || !text->value.is_null()) {
        return nullptr;
      }
    }
    PredicatePtr found = index::search(segment_, columns, *match.search);
    if (truth == Truth::kTrue) {
      return found;
    }
    std::vector<PredicatePtr> has_text;
    for (const ColumnId column : columns) {
      has_text.push_back(index::has_value(segment_, column));
    }
    return index::all_of(segment_, {index::any_of(segment_, std::move(has_text)),
                                    index::negate(segment_, std::move(found))});
  }

  PredicatePtr by_terms(const ExpressionPtr& condition, Truth truth) const {
    const std::vector<std::size_t> inputs = inputs_of(*condition);
    // The terms include those of rows that are deleted or filtered out, which must raise no error.
    if (inputs.size() != 1 || can_fail(*condition)) {
      return nullptr;
    }
    return tests_.of_each_term(inputs[0], truth == Truth::kTrue ? condition : make_not(condition));
  }

  const ScanRequest& request_;
  const index::Segment& segment_;
  ColumnTests tests_;
};

}  // namespace

SegmentFilter translate_filter(const ScanRequest& request, const index::SegmentPtr& segment,
                               std::span<const ExpressionPtr> conditions) {
  return Translator(request, segment).all(conditions, Truth::kTrue);
}

SegmentFilter plain_filter(const index::Segment& segment, std::size_t condition_count) {
  SegmentFilter filter{index::every_row(segment), std::vector<std::size_t>(condition_count)};
  std::iota(filter.residuals.begin(), filter.residuals.end(), 0);
  return filter;
}

}  // namespace hermod::query
