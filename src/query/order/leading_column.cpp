#include "query/order/leading_column.h"

#include "base/error.h"
#include "sort/bisect.h"

namespace hermod::query {

LeadingColumn::LeadingColumn(TableScan& scan, const OrderKey& key, std::size_t column)
    : scan_(&scan),
      column_(column),
      type_(scan.type(column)),
      key_type_(key.expression->type),
      ordering_(key.ordering),
      flip_(key.ordering.descending() ? -1 : 0) {
  if (!key.expression->is_input()) {
    function_.emplace(key.expression);
  }
  for (SegmentIndex segment = 0; is_number() && segment < scan.segment_count(); ++segment) {
    if (const index::ColumnSummary summary = scan.summary(segment, column);
        summary.value_count > 0) {
      all_grades_.include(grade(summary.keys.min));
      all_grades_.include(grade(summary.keys.max));
    }
  }
}

std::optional<LeadingColumn> LeadingColumn::of(const OrderJob& job) {
  const OrderKey& key = job.keys.front();
  const std::optional<std::size_t> column = rising_input(*key.expression);
  if (job.scan == nullptr || !column) {
    return std::nullopt;
  }
  LeadingColumn leading(*job.scan, key, *column);
  if (leading.is_bare()) {
    return leading;
  }
  if (!leading.is_number() || leading.all_grades_.empty()) {
    return std::nullopt;
  }
  // Bounds cover rows that the filter drops, and those must not fail the query. A rising function
  // that fails anywhere fails at an end.
  try {
    leading.key_at(0, leading.all_grades_.min);
    leading.key_at(0, leading.all_grades_.max);
  } catch (const Error&) {
    return std::nullopt;
  }
  return leading;
}

KeyRange LeadingColumn::grades(KeyRange keys) const {
  return ordering_.descending() ? KeyRange{~keys.max, ~keys.min} : keys;
}

KeyRange LeadingColumn::grades(index::BlockBounds bounds, std::uint32_t rows) const {
  KeyRange range = bounds.value_count > 0 ? grades(bounds.keys) : KeyRange();
  if (bounds.value_count < rows) {
    range.include(null_grade());
  }
  return range;
}

bool LeadingColumn::has_grades(SegmentIndex segment) const {
  return is_number() || scan_->summary(segment, column_).layout != index::Layout::kStored;
}

KeyRange LeadingColumn::segment_grades(SegmentIndex segment) const {
  const index::ColumnSummary summary = scan_->summary(segment, column_);
  return grades({summary.keys, summary.value_count}, scan_->segment(segment).row_count());
}

Vector LeadingColumn::key_at(SegmentIndex segment, Grade at) {
  if (!is_number()) {
    Vector label = Vector::labelled(type_, 1, scan_->dictionary(segment, column_));
    *label.mutable_values<Label>() = static_cast<Label>(grade(at));
    return label;
  }
  Vector value = Vector::repeated(Value::of_slot(type_, slot_of_key(type_, grade(at))), 1);
  if (is_bare()) {
    return value;
  }
  Batch input{1, std::vector<Vector>(column_ + 1)};
  input.columns.back() = std::move(value);
  return function_->evaluate(input);
}

Vector LeadingColumn::floor(SegmentIndex segment) {
  const index::ColumnSummary summary = scan_->summary(segment, column_);
  const bool has_nulls = summary.value_count < scan_->segment(segment).row_count();
  if (summary.value_count == 0 || (has_nulls && ordering_.nulls_first())) {
    return Vector::repeated(Value::null(key_type_), 1);
  }
  return key_at(segment, grades(summary.keys).min);
}

Grade LeadingColumn::cutoff(SegmentIndex segment, const Vector& bar, Ties ties) {
  const auto before = [](Grade at) { return at == kMinKey ? at : at - 1; };
  if (bar.is_null(0)) {
    return null_grade();
  }
  if (is_number() && is_bare()) {
    const Grade own = grade(key_of_slot(type_, bar.slot_at(0)));
    return ties == Ties::kIncluded ? own : before(own);
  }
  const index::ColumnSummary summary = scan_->summary(segment, column_);
  const KeyRange range = grades(summary.keys);
  const auto passes = [&](Grade at) {
    const auto order = sort::compare_values(key_at(segment, at), 0, bar, 0, ordering_);
    return ties == Ties::kIncluded ? std::is_lteq(order) : std::is_lt(order);
  };
  if (summary.value_count == 0) {
    return kMinKey;
  }
  if (!passes(range.min)) {
    return before(range.min);
  }
  return sort::first_failing(range.min, range.max, [&](Grade at) { return passes(at + 1); });
}

KeyRange LeadingColumn::with_ties(KeyRange range) {
  if (is_bare()) {
    return range;
  }
  const auto ties_with = [this](Grade at, const Vector& key) {
    return std::is_eq(sort::compare_values(key_at(0, at), 0, key, 0, ordering_));
  };
  const Vector first = key_at(0, range.min);
  const Vector last = key_at(0, range.max);
  return {sort::first_failing(all_grades_.min, range.min,
                              [&](Grade at) { return !ties_with(at, first); }),
          sort::first_failing(range.max, all_grades_.max,
                              [&](Grade at) { return ties_with(at + 1, last); })};
}

}  // namespace hermod::query
