#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/vector.h"
#include "index/search_query.h"
#include "query/expression/like_pattern.h"
#include "query/expression/value_set.h"

namespace hermod::query {

struct Expression;

using ExpressionPtr = std::shared_ptr<const Expression>;

/// Computes a node from its children's flat values. An argument of one row stands for that value
/// in every row, and the result is as long as the longest. Any thread may call.
using Kernel = std::function<Vector(std::span<const Vector> arguments)>;

enum class Comparison : std::uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
};

/// SQL types that are held as another. They only steer binding: `date + 1` is the next day.
enum class Refinement : std::uint8_t {
  kNone,
  kDate,      ///< A TIMESTAMP at midnight.
  kInterval,  ///< A DOUBLE of seconds.
  kList,      ///< A VARCHAR with a JSON array.
};

/// A typed, immutable expression over the columns of a Batch. Made by the functions of build.h,
/// which keep it in a normal form that a scan can turn into index predicates:
///
///  - Whatever is constant is folded, unless computing it fails.
///  - AND and OR are flat, and NOT is pushed through them and into comparisons.
///  - A comparison with a constant has it on the right, not NULL, and held in the same way as the
///    left side: `2.5 < n` is `n > 2`. BETWEEN is two comparisons.
///  - Comparisons follow OrderedKey, in which NaN is the greatest DOUBLE.
struct Expression {
  enum class Kind : std::uint8_t {
    kInput,     ///< Column `input` of the batch.
    kConstant,  ///< `value`.
    kCompare,   ///< Two children, by `comparison`. One may be BIGINT and the other DOUBLE.
    kIn,        ///< Whether the child is in `set`, which may be empty; NULL if the child is.
    kIsNull,
    kLike,   ///< Whether the child fits `pattern`; NULL if the child is.
    kMatch,  ///< `search` over the children, which are strings; NULL if all of them are.
    kNot,
    kAnd,
    kOr,
    kCase,  ///< Children: condition, result, condition, result, ..., and the ELSE result.
    kCoalesce,
    kCast,  ///< The child, as `type`.
    kTryCast,
    kCall,  ///< The function or operator `name`, of the children.
  };

  Kind kind = Kind::kConstant;
  Type type = Type::kVarchar;
  Refinement refinement = Refinement::kNone;
  std::vector<ExpressionPtr> children;

  std::size_t input = 0;
  /// For an input, only what is printed. For a call, the function's. For a match, its query.
  std::string name;
  Value value;
  Comparison comparison = Comparison::kEqual;
  std::shared_ptr<const ValueSet> set;
  std::shared_ptr<const LikePattern> pattern;
  std::shared_ptr<const index::SearchQuery> search;

  /// Set unless the node is a leaf or chooses which children to compute.
  Kernel kernel;
  /// Whether the kernel, or that of a descendant, can raise an error.
  bool fallible = false;
  /// The child in which the kernel never falls, while the others stay the same.
  std::optional<std::size_t> rising_child;
  /// Of the whole tree, in which a shared node counts each time it is used. Both are bounded.
  std::size_t node_count = 1;
  std::size_t height = 1;

  bool is_input() const { return kind == Kind::kInput; }
  bool is_constant() const { return kind == Kind::kConstant; }
  const Expression& child(std::size_t index) const { return *children[index]; }
};

/// Whether both are the same computation on the same inputs.
bool same_expression(const Expression& left, const Expression& right);

/// As SQL, for EXPLAIN and error messages.
std::string to_string(const Expression& expression);

/// The inputs that it reads, rising and distinct.
std::vector<std::size_t> inputs_of(const Expression& expression);

/// The parts of an AND; none for the constant TRUE; else the condition itself.
std::vector<ExpressionPtr> conjuncts_of(const ExpressionPtr& condition);

/// Offers each node to `replace`, parents first. A result that is not null takes the node's place
/// and must be held in the same way. What changes is folded and brought to normal form again.
ExpressionPtr rewrite(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replace);

/// Reads input `new_input(i)` wherever it read input i.
ExpressionPtr remap_inputs(const ExpressionPtr& expression,
                           const std::function<std::size_t(std::size_t)>& new_input);

/// The input of which this is a rising function, such as `ts` for `date_trunc('day', ts)` or for
/// `ts` itself: a greater input never gives a smaller result, and just NULL gives NULL.
std::optional<std::size_t> rising_input(const Expression& expression);

/// Whether some row could make it raise an error, so that it must stay behind its guards.
bool can_fail(const Expression& expression);

}  // namespace hermod::query
