#include "query/scan/column_tests.h"

#include <algorithm>
#include <utility>

#include "index/column_reader.h"
#include "query/expression/evaluator.h"

namespace hermod::query {

using index::PredicatePtr;

PredicatePtr ColumnTests::has_value(std::size_t column) const {
  return index::has_value(*segment_, id(column));
}

PredicatePtr ColumnTests::has_other_value(std::size_t column, PredicatePtr test) const {
  return index::all_of(*segment_, {has_value(column), index::negate(*segment_, std::move(test))});
}

PredicatePtr ColumnTests::in_range(std::span<const ColumnComparison> comparisons) const {
  const ColumnComparison& first = comparisons.front();
  const Type type = request_.type(first.column);
  if (!is_string(type)) {
    KeyRange keys{kMinKey, kMaxKey};
    for (const ColumnComparison& comparison : comparisons) {
      keys = intersection(keys, comparison.keys());
    }
    return keys.empty() ? index::no_row(*segment_)
                        : index::key_in_range(*segment_, id(first.column), type, keys);
  }

  index::StringRange strings;
  for (const ColumnComparison& comparison : comparisons) {
    strings = intersection(std::move(strings), comparison.strings());
  }
  if (strings.upper && *strings.upper <= strings.lower) {
    return index::no_row(*segment_);
  }
  if (strings.upper == strings.lower + '\0') {
    return index::string_in_set(*segment_, id(first.column), {&strings.lower, 1});
  }
  return index::string_in_range(*segment_, id(first.column), std::move(strings));
}

PredicatePtr ColumnTests::in_set(std::size_t column, const ValueSet& set) const {
  const Type type = request_.type(column);
  if (is_string(type)) {
    return index::string_in_set(*segment_, id(column), set.strings());
  }
  const KeyRange bounds = request_.summary(*segment_, column).keys;
  const auto first = std::lower_bound(set.keys().begin(), set.keys().end(), bounds.min);
  const auto last = std::upper_bound(first, set.keys().end(), bounds.max);
  return index::key_in_set(*segment_, id(column), type, {first, last});
}

PredicatePtr ColumnTests::like(std::size_t column,
                               const std::shared_ptr<const LikePattern>& pattern) const {
  using Shape = LikePattern::Shape;
  const std::vector<std::string>& pieces = pattern->pieces();
  const auto contains = [&](const std::string& piece) {
    const auto letter_case =
        pattern->ignores_case() ? index::LetterCase::kIgnored : index::LetterCase::kExact;
    return piece.empty() ? has_value(column)
                         : index::contains(*segment_, id(column), piece, letter_case);
  };
  if (pattern->shape() == Shape::kContains) {
    return contains(pieces.front());
  }
  if (pattern->shape() == Shape::kWhole && !pattern->ignores_case()) {
    return index::string_in_set(*segment_, id(column), pieces);
  }

  PredicatePtr exact;
  if (pattern->shape() == Shape::kPrefix && !pattern->ignores_case()) {
    exact = index::string_in_range(*segment_, id(column), strings_starting_with(pieces.front()));
  } else {
    exact = index::string_passes(
        *segment_, id(column), [pattern](std::string_view text) { return pattern->matches(text); });
  }
  if (request_.type(column) != Type::kText || pieces.empty()) {
    return exact;
  }
  // The word index spares most of the text from being read.
  const auto longest = std::max_element(
      pieces.begin(), pieces.end(),
      [](const auto& left, const auto& right) { return left.size() < right.size(); });
  return index::all_of(*segment_, {contains(*longest), std::move(exact)});
}

PredicatePtr ColumnTests::of_each_term(std::size_t column, const ExpressionPtr& condition) const {
  if (layout(column) != index::Layout::kLabels) {
    return nullptr;
  }
  const Type type = request_.type(column);
  const auto dictionary = index::open_dictionary(segment_, id(column));
  Evaluator evaluator(condition);
  Batch batch{.columns = std::vector<Vector>(column + 1)};
  Buffer<std::uint32_t> passing;
  const auto select = [&](Vector terms) {
    batch.row_count = terms.size();
    batch.columns[column] = std::move(terms);
    evaluator.select(batch, passing);
  };

  std::vector<OrderedKey> labels;
  for (Label first = 0; first < dictionary->size(); first += index::kBlockRows) {
    Vector terms(type, std::min(index::kBlockRows, dictionary->size() - first));
    for (Label offset = 0; offset < terms.size(); ++offset) {
      terms.mutable_values<std::string_view>()[offset] = dictionary->term(first + offset);
    }
    select(std::move(terms));
    for (const std::uint32_t offset : passing) {
      labels.push_back(first + offset);
    }
  }
  PredicatePtr by_label = index::key_in_set(*segment_, id(column), type, std::move(labels));

  select(Vector::repeated(Value::null(type), 1));
  if (passing.empty()) {
    return by_label;
  }
  return index::any_of(*segment_,
                       {std::move(by_label), index::negate(*segment_, has_value(column))});
}

}  // namespace hermod::query
