#include <algorithm>
#include <array>

#include "base/arena.h"
#include "base/hash.h"
#include "index/format/numbers.h"
#include "index/format/string_source.h"
#include "index/write/column_writer.h"
#include "index/write/merge_plan.h"
#include "index/write/placement.h"

namespace hermod::index {
namespace {

/// A source that has the column.
struct Holder {
  const MergeSource& source;
  const proto::Column& column;

  bool is_labelled() const { return column.codec() == proto::Column::LABELS; }
};

/// A label or place, under the number of its holder.
struct StringRef {
  std::uint32_t holder;
  std::uint32_t number;

  static StringRef of(std::int64_t slot) { return std::bit_cast<StringRef>(slot); }
  std::int64_t slot() const { return std::bit_cast<std::int64_t>(*this); }
};

class ColumnMerger {
 public:
  ColumnMerger(const MergePlan& plan, ColumnId column, SegmentSinks& files)
      : plan_(plan), type_(plan.target.schema.type_of(column)), files_(files) {
    for (const MergeSource& source : plan.sources) {
      const proto::Column* stored = source.segment.find(column);
      if (stored != nullptr) {
        holders_.push_back({source, *stored});
      }
      if (stored == nullptr || stored->numbers().value_count() < source.segment.row_count()) {
        filled_ = Filled::kSomeRows;
      }
    }
  }

  proto::Column merge() {
    if (!is_string(type_)) {
      const auto as_it_is = [](std::uint32_t /*holder*/, std::int64_t slot) { return slot; };
      return write_number_column(type_, place(as_it_is), files_);
    }
    RowValues<std::int64_t> refs = place([](std::uint32_t holder, std::int64_t number) {
      return StringRef{holder, static_cast<std::uint32_t>(number)}.slot();
    });
    if (refs.values.empty()) {
      return {};
    }
    std::size_t labelled = 0;
    std::size_t terms = 0;
    std::size_t stored = 0;
    for (const Holder& holder : holders_) {
      (holder.is_labelled() ? labelled : stored) += holder.column.numbers().value_count();
      terms += holder.column.terms().count();
    }
    if (stored >= labelled) {
      return merge_stored(std::move(refs));
    }
    if (stored == 0 && !is_nearly_unique(terms, labelled)) {
      return merge_labels(std::move(refs));
    }
    return choose_layout_again(refs);
  }

 private:
  /// The numbers of the live rows, each passed through convert(holder, number), in the new order.
  template <typename Convert>
  RowValues<std::int64_t> place(Convert&& convert) const {
    Placement<std::int64_t> placement(plan_.row_count, filled_);
    std::array<std::int64_t, kBlockRows> slots;
    for (std::uint32_t number = 0; number < holders_.size(); ++number) {
      const MergeSource& source = holders_[number].source;
      NumberReader reader(source.segment, holders_[number].column, type_);
      for (BlockNumber block = 0; block < source.segment.block_count(); ++block) {
        if (reader.header(block).value_count == 0) {
          continue;
        }
        const RowNumber* places = &source.places[block * kBlockRows];
        reader.read_slots(block, slots.data()).for_each([&](std::uint32_t row) {
          if (places[row] != kDroppedRow) {
            placement.put(places[row], convert(number, slots[row]));
          }
        });
      }
    }
    return placement.finish();
  }

  std::vector<StringSource> open_strings() const {
    std::vector<StringSource> strings;
    for (const Holder& holder : holders_) {
      strings.emplace_back(holder.source.segment, holder.column);
    }
    return strings;
  }

  /// Joins the dictionaries, without the terms that only deleted rows had.
  proto::Column merge_labels(RowValues<std::int64_t> refs) const {
    constexpr Label kUnused = ~Label{0};
    std::vector<TermCursor> cursors;
    std::vector<Buffer<Label>> new_labels;
    for (const Holder& holder : holders_) {
      cursors.emplace_back(*holder.source.segment.file(), holder.column.terms());
      new_labels.emplace_back(holder.column.terms().count(), kUnused);
    }
    for (const std::int64_t slot : refs.values) {
      const auto [holder, label] = StringRef::of(slot);
      if (label >= new_labels[holder].size()) {
        fail_malformed(*holders_[holder].source.segment.file(), "a label has no term");
      }
      new_labels[holder][label] = 0;
    }
    TermWriter terms;
    merge_terms(cursors, [&](std::string_view term, std::span<const std::uint32_t> holders) {
      bool is_used = false;
      for (const std::uint32_t holder : holders) {
        Label& label = new_labels[holder][cursors[holder].rank()];
        is_used |= label != kUnused;
        label = terms.size();
      }
      if (is_used) {
        terms.add(term);
      }
    });
    for (std::int64_t& slot : refs.values) {
      const auto [holder, label] = StringRef::of(slot);
      slot = new_labels[holder][label];
    }
    return write_label_column(refs, terms, files_);
  }

  /// Keeps the runs that may be kept, and copies all other strings to one new run after them.
  proto::Column merge_stored(RowValues<std::int64_t> refs) const {
    std::vector<proto::StringRun> runs;
    std::vector<std::optional<std::int64_t>> kept_from(holders_.size());
    std::int64_t kept_count = 0;
    for (std::size_t number = 0; number < holders_.size(); ++number) {
      const Holder& holder = holders_[number];
      if (holder.source.keeps_text && !holder.is_labelled()) {
        kept_from[number] = kept_count;
        for (const proto::StringRun& run : holder.column.runs()) {
          runs.push_back(run);
          kept_count += run.count();
        }
      }
    }

    std::vector<StringSource> strings = open_strings();
    StringRunWriter copied;
    Buffer<std::int64_t> hashes;
    for (std::int64_t& slot : refs.values) {
      const auto [holder, number] = StringRef::of(slot);
      const std::optional<std::int64_t> kept = kept_from[holder];
      slot = kept ? *kept + number : kept_count + copied.size();
      if (kept && type_ == Type::kText) {
        continue;
      }
      const std::string_view string = strings[holder].at(number, use_of(holder));
      if (!kept) {
        copied.add(string);
      }
      if (type_ == Type::kVarchar) {
        hashes.push_back(static_cast<std::int64_t>(hash_bytes(string)));
      }
    }
    if (copied.size() > 0) {
      runs.push_back(copied.finish(files_.text_file_id, files_.text));
    }
    proto::Column column = write_stored_column(refs, hashes, files_);
    column.mutable_runs()->Add(runs.begin(), runs.end());
    return column;
  }

  /// For sources that disagree, or that were too small to tell that the values are unique.
  proto::Column choose_layout_again(const RowValues<std::int64_t>& refs) const {
    std::vector<StringSource> sources = open_strings();
    Arena bytes;
    RowValues<std::string_view> strings{refs.rows.copy(), {}};
    strings.values.reserve(refs.values.size());
    for (const std::int64_t slot : refs.values) {
      const auto [holder, number] = StringRef::of(slot);
      strings.values.push_back(bytes.copy(sources[holder].at(number, use_of(holder))));
    }
    return write_string_column(type_, strings, files_);
  }

  /// A source that is being sorted is read in no order, so each chunk is needed many times.
  ChunkUse use_of(std::uint32_t holder) const {
    return holders_[holder].source.is_in_order ? ChunkUse::kOnce : ChunkUse::kAgain;
  }

  const MergePlan& plan_;
  Type type_;
  SegmentSinks& files_;
  std::vector<Holder> holders_;
  Filled filled_ = Filled::kAllRows;
};

}  // namespace

proto::Column merge_values(const MergePlan& plan, ColumnId column, SegmentSinks& files) {
  return ColumnMerger(plan, column, files).merge();
}

}  // namespace hermod::index
