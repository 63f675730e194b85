// GROUP BY, with ROLLUP, CUBE and GROUPING SETS.

#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

using Sets = std::vector<GroupingSet>;

/// Each row is counted once for each set.
constexpr std::size_t kMaxGroupingSets = 256;

void check_set_count(const Cursor& in, std::size_t count) {
  if (count > kMaxGroupingSets) {
    fail_at(in.position(), ErrorCode::kLimitExceeded, "GROUP BY may have at most {} grouping sets",
            kMaxGroupingSets);
  }
}

/// Each set of the left with each of the right.
Sets product(const Cursor& in, Sets left, const Sets& right) {
  check_set_count(in, left.size() * right.size());
  Sets sets;
  for (GroupingSet& first : left) {
    const std::size_t begin = sets.size();
    // The usual single set is moved, or a long GROUP BY would be copied once for each key.
    sets.resize(begin + right.size() - 1, right.size() > 1 ? first : GroupingSet());
    sets.push_back(std::move(first));
    for (std::size_t place = 0; place < right.size(); ++place) {
      const GroupingSet& second = right[place];
      GroupingSet& both = sets[begin + place];
      both.insert(both.end(), second.begin(), second.end());
    }
  }
  return sets;
}

/// `a`, `(a, b)` or `()`. Adds them to the keys.
GroupingSet read_set(Cursor& in, std::vector<Expr>& keys) {
  GroupingSet set;
  if (in.token().is("(") && in.next_token().is(")")) {
    in.take();
    in.take();
    return set;
  }
  Expr written = read_expression(in);
  for (Expr& key : written.kind == ExprKind::kRow ? std::span(written.operands)
                                                  : std::span<Expr>(&written, 1)) {
    set.push_back(keys.size());
    keys.push_back(std::move(key));
  }
  return set;
}

Sets read_set_list(Cursor& in, std::vector<Expr>& keys) {
  Sets sets;
  in.expect("(");
  do {
    sets.push_back(read_set(in, keys));
    check_set_count(in, sets.size());
  } while (in.accept(","));
  in.expect(")");
  return sets;
}

Sets read_element(Cursor& in, std::vector<Expr>& keys) {
  if (in.token().is("GROUPING") && in.next_token().is("SETS")) {
    in.take();
    in.take();
    return read_set_list(in, keys);
  }
  if (!(in.token().is("ROLLUP") || in.token().is("CUBE")) || !in.next_token().is("(")) {
    return {read_set(in, keys)};
  }
  const bool is_cube = in.take().is("CUBE");
  Sets sets = {GroupingSet()};
  for (const GroupingSet& part : read_set_list(in, keys)) {
    if (is_cube) {
      sets = product(in, std::move(sets), {part, GroupingSet()});
    } else {
      sets.push_back(product(in, {sets.back()}, {part}).front());
    }
  }
  return sets;
}

}  // namespace

void read_group_by(Cursor& in, Select& select) {
  in.expect("BY");
  select.group_by_all = in.accept("ALL");
  if (select.group_by_all) {
    return;
  }
  Sets sets = {GroupingSet()};
  do {
    sets = product(in, std::move(sets), read_element(in, select.group_by));
  } while (accept_list_comma(in));
  if (sets.size() > 1) {
    select.grouping_sets = std::move(sets);
  } else if (select.group_by.empty()) {
    // Any HAVING makes one group of all rows, as `GROUP BY ()` does.
    select.having = literal(Value::boolean(true), select.position);
  }
}

}  // namespace hermod::sql
