#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "query/aggregate/aggregate_call.h"
#include "query/expression/expression.h"
#include "query/fanout/gather.h"
#include "query/operator/limit.h"
#include "query/operator/series.h"
#include "query/operator/window/window.h"
#include "query/order/order.h"
#include "sql/query.h"
#include "table/snapshot.h"

/// The logical plan says which rows there are, and leaves open which columns are carried.
///
/// It has no projections. A select list is a set of expressions that whoever uses its columns
/// takes over. So filters, groups and orders land right on the scan, even through views, and
/// values are computed last, for the rows in the reply.
namespace hermod::query::logical {

/// Names a column throughout one statement. It is what the inputs of expressions mean here.
using Slot = std::size_t;

/// Column id c is in slot first_slot + c.
struct Scan {
  /// Both as in StoredTable.
  table::SnapshotPtr snapshot;
  std::shared_ptr<const Spread> spread;
  Slot first_slot = 0;
  std::vector<ExpressionPtr> conditions;
  std::optional<std::uint64_t> row_limit;
};

struct Values {
  Slot first_slot = 0;
  std::vector<Type> types;
  std::vector<Batch> batches;
};

struct Sequence {
  Slot slot = 0;
  Series series;
};

struct Filter {
  std::vector<ExpressionPtr> conditions;
};

/// Adds columns that must be computed at this point.
struct Compute {
  Slot first_slot = 0;
  std::vector<ExpressionPtr> expressions;
};

struct Random {
  Slot slot = 0;
};

struct Unnest {
  Slot slot = 0;
  ExpressionPtr list;
};

struct Window {
  WindowRequest request;
  std::vector<Slot> call_slots;
};

struct Aggregate {
  Slot first_key_slot = 0;
  std::vector<ExpressionPtr> keys;
  std::vector<Slot> call_slots;
  std::vector<AggregateCall> calls;
};

struct Order {
  std::vector<OrderKey> keys;
  RowWindow window;
};

struct Limit {
  RowWindow window;
};

struct Union {
  Slot first_slot = 0;
  /// For each input, what it gives for each column.
  std::vector<std::vector<ExpressionPtr>> branches;
};

struct Join {
  sql::JoinKind kind = sql::JoinKind::kInner;
  /// The left input's slots are below it.
  Slot first_right_slot = 0;
  std::vector<ExpressionPtr> left_keys;
  std::vector<ExpressionPtr> right_keys;
  std::vector<ExpressionPtr> conditions;

  /// Whether that side's rows stay even if they have no partner.
  bool keeps_left() const { return kind == sql::JoinKind::kLeft || kind == sql::JoinKind::kFull; }
  bool keeps_right() const { return kind == sql::JoinKind::kRight || kind == sql::JoinKind::kFull; }
};

struct Node;
using NodePtr = std::unique_ptr<Node>;

struct Node {
  using Step = std::variant<Scan, Values, Sequence, Filter, Compute, Random, Unnest, Window,
                            Aggregate, Order, Limit, Union, Join>;

  Step step;
  std::vector<NodePtr> inputs;

  /// Null if it is another step.
  template <typename T>
  T* as() {
    return std::get_if<T>(&step);
  }
};

NodePtr make_node(Node::Step step);
/// Makes `node` a new node, whose input is the old one.
void put_above(NodePtr& node, Node::Step step);

/// Whether the expression, written out, has at most so many nodes. Looks at no more than that.
bool has_at_most(const Expression& expression, std::size_t nodes);

}  // namespace hermod::query::logical
