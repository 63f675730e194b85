#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace hermod::sql {

struct Query;
struct CallClauses;

/// An identifier as written, without its quotes.
struct Name {
  std::string text;
  bool quoted = false;
  /// The byte offset in the statement.
  std::size_t position = 0;
};

/// Each kind lists its `operands` and the other fields of Expr that it uses. Negated forms
/// (NOT IN, NOT LIKE, NOT BETWEEN, IS NOT NULL, IS NOT DISTINCT FROM) are a kNot over the plain
/// one.
enum class ExprKind : std::uint8_t {
  kLiteral,  ///< `value`. A parameter arrives as one. NULL is a null VARCHAR that fits any type.
  kColumn,   ///< `path`: `t.http.status` has three parts, and only the binder can tell them apart.
  kStar,     ///< `*` or `path.*`, in a select list only. Operands are the columns of EXCLUDE (...).

  kNot,     ///< [operand]
  kNegate,  ///< [operand]. The sign of a number is part of its literal instead.
  kIsNull,  ///< [operand]

  kAnd,     ///< Two or more operands: a chain is one node.
  kOr,      ///< Likewise.
  kConcat,  ///< Likewise.

  kAdd,  ///< [left, right], as are all up to kIsDistinctFrom.
  kSubtract,
  kMultiply,
  kDivide,
  kIntegerDivide,  ///< `//`
  kModulo,
  kPower,  ///< `^` and `**`
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIsDistinctFrom,  ///< `x IS TRUE` is `NOT (x IS DISTINCT FROM true)`.

  kLike,     ///< [text, pattern] or [text, pattern, escape]
  kILike,    ///< Likewise.
  kBetween,  ///< [value, low, high]
  kInList,   ///< [value, item, item, ...]

  kRow,          ///< `(a, b)`: two or more operands, to be compared or counted as one.
  kInQuery,      ///< [value] and `query`.
  kScalarQuery,  ///< `query`.
  kExists,       ///< `query`.

  kCase,        ///< [condition, result, ..., else]. A missing ELSE is a NULL literal.
  kSimpleCase,  ///< [subject, value, result, ..., else]
  /// [operand] and `type`; also `x::T` and `TIMESTAMP '...'`. `name` is "DATE" when the cast also
  /// drops the time of day, else the name of `type`.
  kCast,
  kTryCast,
  /// [amount] and `name`. `INTERVAL 5 MINUTES` and `INTERVAL '5' MINUTE` have the unit in `name`,
  /// singular and in lower case. In `INTERVAL '1 hour 30 minutes'` it is empty.
  kInterval,
  /// `name` in lower case, the arguments, `distinct` and `clauses`. `count(*)` has no arguments.
  /// Special syntax arrives as plain calls: extract(hour FROM t) as date_part('hour', t),
  /// position(a IN b) as strpos(b, a), substring(s FROM a FOR b), trim(LEADING x FROM s) as
  /// ltrim(s, x), `a ->> b` as json_extract_string, and current_timestamp as now().
  kCall,
};

/// A node of an expression as written. No tree is higher than kMaxTreeHeight, so it is safe to
/// recurse over one.
struct Expr {
  ExprKind kind = ExprKind::kLiteral;
  /// Of the tree from here down, subqueries included. Only the parser keeps it.
  std::uint32_t height = 1;
  /// The byte offset to blame in an error: of the operator if there is one, else of the start.
  std::size_t position = 0;
  std::vector<Expr> operands;

  Value value;
  std::vector<Name> path;
  std::string name;
  Type type = Type::kVarchar;
  bool distinct = false;
  /// Null if the call has none.
  std::shared_ptr<const CallClauses> clauses;
  std::shared_ptr<const Query> query;
};

enum class NullOrder : std::uint8_t { kLast, kFirst };

struct OrderItem {
  /// An expression, an alias or a position; a kStar for ORDER BY ALL, which then stands alone.
  Expr expression;
  bool descending = false;
  NullOrder nulls = NullOrder::kLast;
};

/// In the order in which they lie.
enum class FrameEdge : std::uint8_t {
  kUnboundedPreceding,
  kPreceding,
  kCurrentRow,
  kFollowing,
  kUnboundedFollowing,
};

struct FrameBound {
  FrameEdge edge = FrameEdge::kCurrentRow;
  /// For kPreceding and kFollowing.
  std::optional<Expr> distance;
};

enum class FrameUnit : std::uint8_t { kRows, kRange };

struct Frame {
  FrameUnit unit = FrameUnit::kRange;
  FrameBound start = {FrameEdge::kUnboundedPreceding};
  FrameBound end;
};

/// What follows OVER.
struct Window {
  /// A window of the WINDOW clause, which supplies what this one leaves out.
  std::optional<Name> base;
  std::vector<Expr> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<Frame> frame;
};

/// `f(x ORDER BY y IGNORE NULLS) FILTER (WHERE c) OVER w`
struct CallClauses {
  std::vector<OrderItem> order_by;
  bool ignores_nulls = false;
  std::optional<Expr> filter;
  std::optional<Window> window;
};

/// The node's clauses, which are empty unless it is a call that has some.
const CallClauses& clauses_of(const Expr& node);
/// The expressions within those.
std::vector<const Expr*> parts_of(const CallClauses& clauses);
/// Whether the test holds for the node or for one below it, not counting those of subqueries.
bool any_node(const Expr& root, const std::function<bool(const Expr&)>& test);

}  // namespace hermod::sql
