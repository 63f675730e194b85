#pragma once

#include "query/expression/binder.h"

namespace hermod::query {

/// INTERVAL is not a type that a Vector can hold, so the binder takes one apart into two BIGINTs.
struct BoundInterval {
  ExpressionPtr months;
  ExpressionPtr nanoseconds;

  BoundInterval negated() const;
  ExpressionPtr added_to(ExpressionPtr time) const;
  /// What an interval is as a plain value, like the difference of two times. A month has 30 days.
  ExpressionPtr seconds() const;
  /// As text that Interval::parse() reads. Throws unless it is constant.
  ExpressionPtr text() const;
};

/// Throws kInvalidValue unless the text is one, such as `5 minutes`.
BoundInterval parsed_interval(const std::string& text);
/// Of an expression that is refined as an interval.
BoundInterval interval_of_seconds(const ExpressionPtr& seconds);

/// Whether the node is `INTERVAL ...`, or a sum, multiple or fraction of such.
bool is_interval(const sql::Expr& node);
/// Takes such a node, or a string literal.
BoundInterval bind_interval(const sql::Expr& node, Scope& scope);

}  // namespace hermod::query
