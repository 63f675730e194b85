#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/ordered_key.h"
#include "index/column_reader.h"
#include "query/expression/evaluator.h"
#include "query/order/order_job.h"

namespace hermod::query {

/// A column's key or label, inverted if the order descends: a smaller grade never comes later.
using Grade = OrderedKey;

/// The scanned column that the first key is, or is a rising function of. Its bounds in footers and
/// block headers therefore tell where in the order rows can lie.
/// The const functions may be called by several threads at once.
class LeadingColumn {
 public:
  static std::optional<LeadingColumn> of(const OrderJob& job);

  std::size_t column() const { return column_; }
  /// Whether the key is the column itself, so that different grades never tie.
  bool is_bare() const { return !function_; }
  /// Whether grades are numbers, and so comparable between segments, rather than labels.
  bool is_number() const { return !is_string(type_); }
  sort::Ordering ordering() const { return ordering_; }

  /// Both turn grades back into keys as well.
  Grade grade(OrderedKey key) const { return key ^ flip_; }
  KeyRange grades(KeyRange keys) const;
  /// Of all the scan's values. For numbers.
  KeyRange all_grades() const { return all_grades_; }
  /// An extreme value may have the same.
  Grade null_grade() const { return ordering_.nulls_first() ? kMinKey : kMaxKey; }
  /// Of so many rows with these bounds, NULLs included.
  KeyRange grades(index::BlockBounds bounds, std::uint32_t rows) const;

  /// False if the segment stores the column by row, without keys or labels.
  bool has_grades(SegmentIndex segment) const;
  KeyRange segment_grades(SegmentIndex segment) const;
  /// A value of the first key that no row of the segment comes before. It must have grades.
  Vector floor(SegmentIndex segment);

  enum class Ties { kIncluded, kExcluded };
  /// A grade past which no row of the segment comes before `bar`, a value of the first key, or
  /// ties with it. It must have grades.
  Grade cutoff(SegmentIndex segment, const Vector& bar, Ties ties);
  /// Adds the grades that tie with either end. For numbers, within all_grades().
  KeyRange with_ties(KeyRange range);

 private:
  LeadingColumn(TableScan& scan, const OrderKey& key, std::size_t column);

  Vector key_at(SegmentIndex segment, Grade at);

  TableScan* scan_;
  std::size_t column_;
  Type type_;
  Type key_type_;
  sort::Ordering ordering_;
  OrderedKey flip_;
  KeyRange all_grades_;
  std::optional<Evaluator> function_;
};

}  // namespace hermod::query
