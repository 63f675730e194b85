#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ordered_key.h"
#include "index/block_set.h"
#include "index/row_mask.h"
#include "index/search_query.h"
#include "index/segment.h"

namespace hermod::index {

/// One thread's cursor over a predicate. Blocks may come in any order; rising is fastest.
class Matcher {
 public:
  virtual ~Matcher() = default;
  /// Removes the rows that do not match. The fewer rows come in, the less is read.
  virtual void keep_matches(BlockNumber block, RowMask& rows) = 0;
};

/// An exact condition on the rows of one segment, with its terms already looked up. It knows two
/// truth values: a NULL matches no comparison, and so does match the comparison's negate(). SQL's
/// NOT p is therefore all_of(has_value, negate(p)). Deleted rows are the caller's to remove.
/// Borrows the segment. Any thread may call.
class Predicate {
 public:
  virtual ~Predicate() = default;
  /// The matcher borrows this predicate.
  virtual std::unique_ptr<Matcher> open() const = 0;

  /// No other block has a match.
  BlockSet candidates;
  /// A guess at the share of the candidates' rows that match, and at the work for one block in
  /// units of one packed scan. A conjunction starts with what removes most for least.
  double selectivity = 0.5;
  double cost = 1;
  /// Known from the footer alone, so that the rows need not be looked at.
  bool matches_every_row = false;
};

using PredicatePtr = std::shared_ptr<const Predicate>;

PredicatePtr every_row(const Segment& segment);
PredicatePtr no_row(const Segment& segment);
PredicatePtr all_of(const Segment& segment, std::vector<PredicatePtr> parts);
PredicatePtr any_of(const Segment& segment, std::vector<PredicatePtr> parts);
PredicatePtr negate(const Segment& segment, PredicatePtr predicate);

/// IS NOT NULL.
PredicatePtr has_value(const Segment& segment, ColumnId column);

/// For numbers, by keys of the schema's `type`; or for a kLabels column, by label.
PredicatePtr key_in_range(const Segment& segment, ColumnId column, Type type, KeyRange range);
PredicatePtr key_in_set(const Segment& segment, ColumnId column, Type type,
                        std::vector<OrderedKey> keys);

/// From `lower`, which is inside, to `upper`, which is not. The string after s is s + '\0'.
struct StringRange {
  std::string lower;
  std::optional<std::string> upper;
};

// These take a string column in any layout.
PredicatePtr string_in_range(const Segment& segment, ColumnId column, StringRange range);
PredicatePtr string_in_set(const Segment& segment, ColumnId column,
                           std::span<const std::string> values);
/// Any test, safe to call from several threads. On labels it runs once for each distinct value.
PredicatePtr string_passes(const Segment& segment, ColumnId column,
                           std::function<bool(std::string_view)> test);

enum class LetterCase { kExact, kIgnored };

/// Whether the value contains `piece`, as LIKE '%piece%' and ILIKE ask. On TEXT only the rows
/// whose words can spell the piece are read, and none if the piece is a part of one word.
PredicatePtr contains(const Segment& segment, ColumnId column, std::string_view piece,
                      LetterCase letter_case);

/// SearchQuery::matches on those of the columns that are not NULL; no match if all are.
PredicatePtr search(const Segment& segment, std::span<const ColumnId> columns,
                    const SearchQuery& query);

}  // namespace hermod::index
