#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/expression/binder.h"
#include "query/plan/bound_rows.h"
#include "sql/query.h"

namespace hermod::query {

/// The items of a SELECT, with `*` expanded, as the other clauses refer to them: by alias, by name
/// and by position.
class SelectList {
 public:
  struct Item {
    std::string name;
    /// Exactly one of these is set: the second for a column of `*`.
    const sql::Expr* expression = nullptr;
    const NamedColumn* column = nullptr;
    bool has_alias = false;
    std::size_t position = 0;
  };

  /// Borrows both.
  SelectList(const sql::Select& select, const BoundRows& from);

  const std::vector<Item>& items() const { return items_; }
  std::vector<std::string> aliases() const;

  /// The item that `2` stands for in a clause such as "ORDER BY". None if it is no integer.
  std::optional<std::size_t> at_position(const sql::Expr& number, std::string_view clause) const;
  /// The item that a bare name stands for in ORDER BY.
  std::optional<std::size_t> named(const sql::Expr& reference) const;

  /// An item that has an expression. Within it, its own alias means nothing.
  ExpressionPtr bind(std::size_t item, Scope& scope);
  /// The expression that has this alias; null if none has.
  ExpressionPtr bind_alias(const sql::Expr& reference, Scope& scope);
  bool is_binding_an_item() const { return !being_bound_.empty(); }

 private:
  template <typename Test>
  std::optional<std::size_t> find(const sql::Name& name, Test is_eligible) const;

  std::vector<Item> items_;
  std::vector<std::size_t> being_bound_;
  std::size_t alias_uses_ = 0;
};

}  // namespace hermod::query
