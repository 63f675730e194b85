#include "query/expression/sort_key.h"

#include <string>

#include "query/expression/build.h"
#include "query/expression/kernel.h"
#include "query/expression/node.h"

namespace hermod::query {
namespace {

constexpr char kNullFirst = 0;
constexpr char kPresent = 1;
constexpr char kNullLast = 2;

/// A zero byte is followed by 1, and the end is two zeros, so a prefix comes first.
void append_string(std::string_view text, std::string& key) {
  for (const char byte : text) {
    key += byte;
    key.append(byte == 0 ? 1 : 0, 1);
  }
  key.append(2, 0);
}

void append_number(OrderedKey number, std::string& key) {
  const std::uint64_t rank = static_cast<std::uint64_t>(number) ^ (std::uint64_t{1} << 63);
  for (int shift = 56; shift >= 0; shift -= 8) {
    key += static_cast<char>(rank >> shift);
  }
}

void append_value(const Vector& values, std::size_t row, sort::Ordering ordering,
                  std::string& key) {
  if (values.is_null(row)) {
    key += ordering.nulls_first() ? kNullFirst : kNullLast;
    return;
  }
  key += kPresent;
  const std::size_t start = key.size();
  if (is_string(values.type())) {
    append_string(values.string_at(row), key);
  } else {
    append_number(key_of_slot(values.type(), values.slot_at(row)), key);
  }
  for (std::size_t byte = start; ordering.descending() && byte < key.size(); ++byte) {
    key[byte] = static_cast<char>(~key[byte]);
  }
}

Vector encode_rows(Arguments columns, std::span<const sort::Ordering> orderings) {
  Vector keys(Type::kVarchar, row_count_of(columns));
  std::string key;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    key.clear();
    for (std::size_t column = 0; column < columns.size(); ++column) {
      append_value(columns[column], row_in(columns[column], row), orderings[column], key);
    }
    set_string(keys, row, key);
  }
  return keys;
}

}  // namespace

ExpressionPtr make_sort_key(std::vector<ExpressionPtr> values,
                            std::vector<sort::Ordering> orderings) {
  if (values.empty()) {
    return make_string("");
  }
  orderings.resize(values.size());
  // So that same_expression() can tell the orderings apart.
  std::string spelt;
  for (const sort::Ordering ordering : orderings) {
    spelt += {ordering.descending() ? 'd' : 'a', ordering.nulls_first() ? 'f' : 'l'};
  }
  return finish_node(
      {.kind = Expression::Kind::kCall,
       .type = Type::kVarchar,
       .children = std::move(values),
       .name = std::string(kSortKeyName),
       .value = Value::string(std::move(spelt)),
       .kernel = [orderings](Arguments columns) { return encode_rows(columns, orderings); }});
}

std::vector<sort::Ordering> orderings_spelt(std::string_view spelt) {
  std::vector<sort::Ordering> orderings;
  for (; spelt.size() >= 2; spelt.remove_prefix(2)) {
    orderings.push_back(
        {spelt[0] == 'd' ? sort::Direction::kDescending : sort::Direction::kAscending,
         spelt[1] == 'f' ? sort::Nulls::kFirst : sort::Nulls::kLast});
  }
  return orderings;
}

}  // namespace hermod::query
