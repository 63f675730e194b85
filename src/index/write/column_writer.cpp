#include "index/write/column_writer.h"

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "index/format/block_filter.h"
#include "index/format/numbers.h"
#include "index/format/string_runs.h"
#include "index/write/orders.h"
#include "index/write/string_interner.h"

namespace hermod::index {
namespace {

/// Fewer values than this say little about a column, and cost little either way.
constexpr std::size_t kFewValues = 4096;
/// Enough to tell ids from a column of 300,000 distinct values, which would repeat 5% of them.
constexpr std::size_t kTellingValues = 32 * 1024;

proto::Column write_by_row(Type type, const RowValues<std::string_view>& strings,
                           SegmentSinks& files) {
  StringRunWriter run;
  Buffer<std::int64_t> hashes;
  for (const std::string_view string : strings.values) {
    run.add(string);
    if (type == Type::kVarchar) {
      hashes.push_back(static_cast<std::int64_t>(hash_bytes(string)));
    }
  }
  RowValues<std::int64_t> places{strings.rows.copy(), Buffer<std::int64_t>(run.size())};
  std::iota(places.values.begin(), places.values.end(), 0);
  proto::Column column = write_stored_column(places, hashes, files);
  *column.add_runs() = run.finish(files.text_file_id, files.text);
  return column;
}

}  // namespace

bool is_nearly_unique(std::size_t distinct, std::size_t values) {
  return values >= kFewValues && distinct * 100 >= values * 95;
}

proto::Column write_number_column(Type type, const RowValues<std::int64_t>& slots,
                                  SegmentSinks& files) {
  proto::Column column;
  if (slots.values.empty()) {
    return column;
  }
  WrittenNumbers numbers = write_numbers(type, slots.rows, slots.values, files.segment);
  *column.mutable_numbers() = std::move(numbers.description);
  // Nobody looks for one exact measurement or instant.
  if (type == Type::kDouble || type == Type::kTimestamp) {
    return column;
  }
  if (auto filter = write_key_filter(slots.rows, slots.values, numbers.block_keys, files.segment)) {
    *column.mutable_filter() = std::move(*filter);
  }
  return column;
}

proto::Column write_label_column(const RowValues<std::int64_t>& labels, TermWriter& terms,
                                 SegmentSinks& files) {
  proto::Column column = write_number_column(Type::kVarchar, labels, files);
  if (column.has_numbers()) {
    column.set_codec(proto::Column::LABELS);
    *column.mutable_terms() = terms.finish(files.segment);
  }
  return column;
}

proto::Column write_stored_column(const RowValues<std::int64_t>& places,
                                  std::span<const std::int64_t> hashes, SegmentSinks& files) {
  proto::Column column;
  column.set_codec(proto::Column::STORED);
  *column.mutable_numbers() =
      write_numbers(Type::kBigint, places.rows, places.values, files.segment).description;
  if (!hashes.empty()) {
    *column.mutable_filter() = write_hash_filter(places.rows, hashes, files.segment);
  }
  return column;
}

proto::Column write_string_column(Type type, const RowValues<std::string_view>& strings,
                                  SegmentSinks& files) {
  const std::size_t count = strings.values.size();
  if (count == 0) {
    return {};
  }
  if (type == Type::kText) {
    return write_by_row(type, strings, files);
  }
  StringInterner interner;
  Buffer<std::uint32_t> ids;
  ids.reserve(count);
  const std::span<const std::string_view> values = strings.values;
  interner.intern(values.first(std::min(count, kTellingValues)), ids);
  if (is_nearly_unique(interner.size(), ids.size())) {
    return write_by_row(type, strings, files);
  }
  interner.intern(values.subspan(ids.size()), ids);

  Buffer<std::string_view> distinct(interner.size());
  for (std::uint32_t id = 0; id < interner.size(); ++id) {
    distinct[id] = interner.string(id);
  }
  TermWriter terms;
  Buffer<Label> label_of_id(distinct.size());
  for (const std::uint32_t id : order_of(distinct)) {
    label_of_id[id] = terms.size();
    terms.add(distinct[id]);
  }
  RowValues<std::int64_t> labels{strings.rows.copy(), Buffer<std::int64_t>(count)};
  std::transform(ids.begin(), ids.end(), labels.values.begin(),
                 [&](std::uint32_t id) { return label_of_id[id]; });
  return write_label_column(labels, terms, files);
}

}  // namespace hermod::index
