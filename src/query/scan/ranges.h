#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/ordered_key.h"
#include "index/predicate.h"
#include "query/expression/expression.h"

namespace hermod::query {

/// The input that an expression is, looking through casts between VARCHAR and TEXT.
std::optional<std::size_t> bare_column(const Expression& expression);

/// `column op constant`.
struct ColumnComparison {
  std::size_t column = 0;
  Comparison comparison = Comparison::kEqual;
  const Value* constant = nullptr;

  static std::optional<ColumnComparison> of(const Expression& expression);

  /// True where this is false.
  ColumnComparison negated() const;
  /// The values that pass; for kNotEqual, the one that does not.
  KeyRange keys() const;
  index::StringRange strings() const;
};

KeyRange intersection(KeyRange left, KeyRange right);
index::StringRange intersection(index::StringRange left, index::StringRange right);

index::StringRange strings_starting_with(const std::string& prefix);

}  // namespace hermod::query
