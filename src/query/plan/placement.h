#pragma once

#include <span>
#include <vector>

#include "query/context.h"
#include "query/plan/logical.h"

namespace hermod::query::logical {

/// Adds steps to a plan, each as far down as gives the same rows. Under plan=plain they stay where
/// the statement put them.
class Placement {
 public:
  explicit Placement(const QueryContext& context) : context_(context) {}

  void add_filter(NodePtr& node, const ExpressionPtr& condition) const;
  /// The ON of a Join node.
  void add_join_condition(Node& join, const ExpressionPtr& condition) const;
  void add_order(NodePtr& node, std::vector<OrderKey> keys) const;
  void add_limit(NodePtr& node, RowWindow window) const;
  /// For a node whose parent does not keep the order of its rows.
  void drop_order(NodePtr& node) const;

 private:
  void add_conjunct(NodePtr& node, const ExpressionPtr& conjunct) const;
  bool try_push(Node& node, const ExpressionPtr& conjunct) const;
  bool try_push_into_branches(Node& node, const ExpressionPtr& conjunct) const;
  bool try_push_below_groups(Node& node, const ExpressionPtr& conjunct) const;
  void add_join_conjunct(Node& node, const ExpressionPtr& conjunct) const;
  void cut_short(Node& node, std::span<const OrderKey> keys, std::uint64_t rows) const;

  const QueryContext& context_;
};

}  // namespace hermod::query::logical
