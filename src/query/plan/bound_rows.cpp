#include "query/plan/bound_rows.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/suggestion.h"
#include "sql/names.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

std::string qualified(const NamedColumn& column) {
  return column.table.empty() ? column.name : column.table + "." + column.name;
}

/// Of several columns with one name in one table, as a subquery may have, the first counts.
template <typename Test>
const NamedColumn* find_only(const std::vector<NamedColumn>& columns, const sql::Name& name,
                             Test is_meant) {
  const NamedColumn* found = nullptr;
  for (const NamedColumn& column : columns) {
    if (!is_meant(column)) {
      continue;
    }
    if (found == nullptr) {
      found = &column;
    } else if (found->table != column.table) {
      fail_at(name.position, ErrorCode::kBadRequest,
              R"("{}" could mean "{}" or "{}"; name the table)", name.text, qualified(*found),
              qualified(column));
    } else if (found->name != column.name) {
      fail_at(name.position, ErrorCode::kBadRequest,
              R"("{}" could mean "{}" or "{}"; spell it exactly)", name.text, found->name,
              column.name);
    }
  }
  return found;
}

/// `table` may be null, for any.
const NamedColumn* find_column(const std::vector<NamedColumn>& columns, const sql::Name* table,
                               const sql::Name& name) {
  const auto in_reach = [&](const NamedColumn& column) {
    return table != nullptr ? can_mean(*table, column.table) : !column.needs_table;
  };
  const NamedColumn* exact = find_only(columns, name, [&](const NamedColumn& column) {
    return column.name == name.text && in_reach(column);
  });
  if (exact != nullptr) {
    return exact;
  }
  return find_only(columns, name, [&](const NamedColumn& column) {
    return in_reach(column) && can_mean(name, column.name);
  });
}

void refuse_united_table(const BoundRows& rows, const sql::Name& name) {
  for (const std::string& table : rows.united_tables) {
    if (can_mean(name, table)) {
      fail_comma_join(rows.united_tables, name.position);
    }
  }
}

std::vector<const NamedColumn*> columns_under(const BoundRows& rows, const sql::Name& prefix) {
  std::vector<const NamedColumn*> found;
  for (const NamedColumn& column : rows.columns) {
    if (can_mean(prefix, column.table)) {
      found.push_back(&column);
    }
  }
  if (!found.empty()) {
    return found;
  }
  const std::size_t dot = prefix.text.size();
  for (const NamedColumn& column : rows.columns) {
    if (column.name.size() > dot && column.name[dot] == '.' &&
        can_mean(prefix, column.name.substr(0, dot))) {
      found.push_back(&column);
    }
  }
  if (found.empty()) {
    refuse_united_table(rows, prefix);
    fail_at(prefix.position, ErrorCode::kUnknownColumn,
            R"(FROM has no table "{0}", and no column begins with "{0}.")", prefix.text);
  }
  return found;
}

/// Cast or not.
bool is_column(const Expression& expression) {
  const bool is_cast =
      expression.kind == Expression::Kind::kCast || expression.kind == Expression::Kind::kTryCast;
  return is_cast ? is_column(expression.child(0)) : expression.is_input();
}

}  // namespace

void fail_comma_join(std::span<const std::string> tables, std::size_t position) {
  fail_at(position, ErrorCode::kBadRequest,
          "FROM {0}, {1} is the union of those tables' rows, by column name. To pair their rows, "
          "write FROM {0} JOIN {1} ON ..., or CROSS JOIN",
          tables[0], tables[1]);
}

sql::Name joined_name(std::span<const sql::Name> path) {
  return {.text = sql::dotted(path),
          .quoted = std::any_of(path.begin(), path.end(),
                                [](const sql::Name& part) { return part.quoted; }),
          .position = path.front().position};
}

bool can_mean(const sql::Name& name, const std::string& known) {
  return name.quoted ? name.text == known : sql::equal_ignoring_case(name.text, known);
}

std::vector<ExpressionPtr> BoundRows::values() const {
  std::vector<ExpressionPtr> all;
  all.reserve(columns.size());
  for (const NamedColumn& column : columns) {
    all.push_back(column.value);
  }
  return all;
}

const NamedColumn* BoundRows::find(std::span<const sql::Name> path) const {
  // Deeper than any table's name is dotted; it keeps a long path from taking quadratic time.
  constexpr std::size_t kMaxTableParts = 8;
  for (std::size_t split = 1; split < path.size() && split <= kMaxTableParts; ++split) {
    const sql::Name table = joined_name(path.first(split));
    if (const auto* column = find_column(columns, &table, joined_name(path.subspan(split)))) {
      return column;
    }
  }
  return find_column(columns, nullptr, joined_name(path));
}

void BoundRows::fail_unknown(std::span<const sql::Name> path,
                             std::vector<std::string> aliases) const {
  if (path.size() > 1) {
    refuse_united_table(*this, path.front());
  }
  std::vector<std::string> known = std::move(aliases);
  for (const NamedColumn& column : columns) {
    known.push_back(column.name);
    if (path.size() > 1) {
      known.push_back(qualified(column));
    }
  }
  const sql::Name name = joined_name(path);
  const std::string suggestion = suggestion_for(name.text, known);
  fail_at(name.position, ErrorCode::kUnknownColumn, R"(there is no column "{}"{})", name.text,
          suggestion.empty() && name.quoted ? "; a string takes single quotes" : suggestion);
}

std::vector<const NamedColumn*> BoundRows::expand(const sql::Expr& star) const {
  std::vector<const NamedColumn*> found;
  if (star.path.empty()) {
    for (const NamedColumn& column : columns) {
      if (!column.needs_table) {
        found.push_back(&column);
      }
    }
  } else {
    found = columns_under(*this, joined_name(star.path));
  }
  for (const sql::Expr& excluded : star.operands) {
    const sql::Name name = joined_name(excluded.path);
    // A bare name takes that column out of every table of a join.
    if (std::erase_if(found, [&](const auto* column) { return column->name == name.text; }) == 0 &&
        std::erase(found, find(excluded.path)) == 0) {
      fail_unknown(excluded.path);
    }
  }
  return found;
}

void BoundRows::refuse_comma_join(const ExpressionPtr& condition, std::size_t position) const {
  if (united_tables.empty()) {
    return;
  }
  const logical::Union& all = *node->as<logical::Union>();
  for (const ExpressionPtr& conjunct : conjuncts_of(condition)) {
    if (conjunct->kind != Expression::Kind::kCompare) {
      continue;
    }
    const std::vector<logical::Slot> slots = inputs_of(*conjunct);
    // A later slot is that of a random().
    if (slots.empty() || std::ranges::max(slots) >= all.first_slot + all.branches[0].size()) {
      continue;
    }
    const auto has_both = [&](const std::vector<ExpressionPtr>& branch) {
      return std::none_of(slots.begin(), slots.end(), [&](logical::Slot slot) {
        const Expression& value = *branch[slot - all.first_slot];
        return value.is_constant() && value.value.is_null();
      });
    };
    if (is_column(conjunct->child(0)) && is_column(conjunct->child(1)) &&
        std::none_of(all.branches.begin(), all.branches.end(), has_both)) {
      fail_comma_join(united_tables, position);
    }
  }
}

}  // namespace hermod::query
