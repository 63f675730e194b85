#include "query/plan/select_list.h"

#include <algorithm>

#include "base/error.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

// An alias is bound anew for each use, so aliases of aliases could grow without bound.
constexpr std::size_t kMaxAliasDepth = 16;
constexpr std::size_t kMaxAliasUses = 10'000;

std::string name_of_item(const sql::SelectItem& item, const BoundRows& from) {
  if (item.alias) {
    return item.alias->text;
  }
  if (item.expression.kind != sql::ExprKind::kColumn) {
    return sql::default_column_name(item.expression);
  }
  const NamedColumn* column = from.find(item.expression.path);
  return column != nullptr ? column->name : sql::dotted(item.expression.path);
}

}  // namespace

SelectList::SelectList(const sql::Select& select, const BoundRows& from) {
  for (const sql::SelectItem& item : select.items) {
    const sql::Expr& expression = item.expression;
    if (expression.kind != sql::ExprKind::kStar) {
      items_.push_back({.name = name_of_item(item, from),
                        .expression = &expression,
                        .has_alias = item.alias.has_value(),
                        .position = expression.position});
      continue;
    }
    for (const NamedColumn* column : from.expand(expression)) {
      items_.push_back({.name = column->name, .column = column, .position = expression.position});
    }
    for (const sql::SelectItem& replacement : item.replacements) {
      const sql::Name& name = *replacement.alias;
      const auto replaced = std::ranges::find(items_, from.find({&name, 1}), &Item::column);
      if (replaced == items_.end() || replaced->column == nullptr) {
        from.fail_unknown({&name, 1});
      }
      replaced->column = nullptr;
      replaced->expression = &replacement.expression;
    }
  }
  // A table that has had no write yet may well have no columns.
  const bool is_bare_table = from.columns.empty() && from.node->as<logical::Scan>() != nullptr;
  if (items_.empty() && !is_bare_table) {
    fail_at(select.items.front().expression.position, ErrorCode::kBadRequest,
            "* stands for no column here; name a table in FROM, or exclude fewer");
  }
}

std::vector<std::string> SelectList::aliases() const {
  std::vector<std::string> names;
  for (const Item& item : items_) {
    if (item.has_alias) {
      names.push_back(item.name);
    }
  }
  return names;
}

std::optional<std::size_t> SelectList::at_position(const sql::Expr& number,
                                                   std::string_view clause) const {
  if (number.kind != sql::ExprKind::kLiteral || number.value.is_null() ||
      number.value.type() != Type::kBigint) {
    return std::nullopt;
  }
  const std::int64_t position = number.value.slot();
  if (position < 1 || position > std::ssize(items_)) {
    fail_at(number.position, ErrorCode::kBadRequest,
            "{} {} is out of range: the select list's positions are 1 to {}", clause, position,
            items_.size());
  }
  return position - 1;
}

template <typename Test>
std::optional<std::size_t> SelectList::find(const sql::Name& name, Test is_eligible) const {
  for (std::size_t item = 0; item < items_.size(); ++item) {
    if (items_[item].name == name.text && is_eligible(item)) {
      return item;
    }
  }
  for (std::size_t item = 0; item < items_.size(); ++item) {
    if (is_eligible(item) && can_mean(name, items_[item].name)) {
      return item;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> SelectList::named(const sql::Expr& reference) const {
  if (reference.kind != sql::ExprKind::kColumn) {
    return std::nullopt;
  }
  const sql::Name name = joined_name(reference.path);
  if (const auto aliased = find(name, [&](std::size_t item) { return items_[item].has_alias; })) {
    return aliased;
  }
  // Another spelling may be another column's exact one, which is for FROM to decide.
  return find(name, [&](std::size_t item) {
    return reference.path.size() == 1 && items_[item].name == name.text;
  });
}

ExpressionPtr SelectList::bind(std::size_t item, Scope& scope) {
  being_bound_.push_back(item);
  try {
    ExpressionPtr bound = bind_expression(*items_[item].expression, scope);
    being_bound_.pop_back();
    return bound;
  } catch (...) {
    being_bound_.pop_back();
    throw;
  }
}

ExpressionPtr SelectList::bind_alias(const sql::Expr& reference, Scope& scope) {
  const auto aliased = find(joined_name(reference.path), [&](std::size_t item) {
    return items_[item].has_alias &&
           std::find(being_bound_.begin(), being_bound_.end(), item) == being_bound_.end();
  });
  if (!aliased) {
    return nullptr;
  }
  if (being_bound_.size() > kMaxAliasDepth || ++alias_uses_ > kMaxAliasUses) {
    fail_at(reference.position, ErrorCode::kLimitExceeded,
            "aliases refer to aliases more than {} deep or {} times; use a subquery",
            kMaxAliasDepth, kMaxAliasUses);
  }
  return bind(*aliased, scope);
}

}  // namespace hermod::query
