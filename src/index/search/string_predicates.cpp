#include <absl/container/flat_hash_set.h>

#include <array>

#include "base/hash.h"
#include "index/format/block_filter.h"
#include "index/format/numbers.h"
#include "index/format/string_runs.h"
#include "index/format/terms.h"
#include "index/search/predicate_of.h"
#include "index/search/word_predicates.h"

namespace hermod::index {
namespace {

using StringTest = std::function<bool(std::string_view)>;

/// Reads and tests each string of a kStored column that is still in question.
class StoredMatcher final : public Matcher {
 public:
  struct Shared {
    const Segment& segment;
    const proto::Column& column;
    StringTest test;
  };

  explicit StoredMatcher(const Shared& shared)
      : places_(shared.segment, shared.column, static_cast<Type>(shared.column.type())),
        strings_(shared.segment, shared.column),
        test_(shared.test) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    std::array<std::int64_t, kBlockRows> places;
    rows &= places_.read_slots(block, places.data());
    rows.for_each([&](std::uint32_t row) {
      if (!test_(strings_.at(places[row], ChunkUse::kOnce))) {
        rows.reset(row);
      }
    });
  }

 private:
  NumberReader places_;
  StringRunReader strings_;
  const StringTest& test_;
};

PredicatePtr test_stored(const Segment& segment, const proto::Column& column, BlockSet candidates,
                         StringTest test) {
  candidates &= has_value(segment, column.id())->candidates;
  return make_predicate<StoredMatcher>(std::move(candidates), {.selectivity = 0.1, .cost = 500},
                                       {segment, column, std::move(test)});
}

bool is_labelled(const proto::Column* column) {
  return column != nullptr && column->codec() == proto::Column::LABELS;
}

}  // namespace

PredicatePtr string_passes(const Segment& segment, ColumnId column, StringTest test) {
  const proto::Column* stored = segment.find(column);
  if (stored == nullptr) {
    return no_row(segment);
  }
  if (!is_labelled(stored)) {
    return test_stored(segment, *stored, BlockSet::all(segment.block_count()), std::move(test));
  }
  std::vector<OrderedKey> labels;
  TermCursor terms(*segment.file(), stored->terms());
  for (terms.seek_rank(0); !terms.at_end(); terms.next()) {
    if (test(terms.term())) {
      labels.push_back(terms.rank());
    }
  }
  return key_in_set(segment, column, Type::kVarchar, std::move(labels));
}

PredicatePtr string_in_range(const Segment& segment, ColumnId column, StringRange range) {
  const proto::Column* stored = segment.find(column);
  if (!is_labelled(stored)) {
    return string_passes(segment, column, [range = std::move(range)](std::string_view value) {
      return value >= range.lower && (!range.upper || value < *range.upper);
    });
  }
  TermCursor terms(*segment.file(), stored->terms());
  terms.seek(range.lower);
  KeyRange labels{terms.rank(), kMaxKey};
  if (range.upper) {
    terms.seek(*range.upper);
    labels.max = OrderedKey{terms.rank()} - 1;
  }
  return key_in_range(segment, column, Type::kVarchar, labels);
}

PredicatePtr string_in_set(const Segment& segment, ColumnId column,
                           std::span<const std::string> values) {
  const proto::Column* stored = segment.find(column);
  if (stored == nullptr) {
    return no_row(segment);
  }
  if (is_labelled(stored)) {
    std::vector<OrderedKey> labels;
    TermCursor terms(*segment.file(), stored->terms());
    for (const std::string& value : values) {
      terms.seek(value);
      if (!terms.at_end() && terms.term() == value) {
        labels.push_back(terms.rank());
      }
    }
    return key_in_set(segment, column, Type::kVarchar, std::move(labels));
  }

  BlockSet candidates = BlockSet::all(segment.block_count());
  if (stored->has_filter()) {
    candidates = BlockSet::none(segment.block_count());
    BlockFilterReader filter(*segment.file(), *stored, segment.block_count());
    for (const std::string& value : values) {
      candidates |= filter.blocks_with(static_cast<OrderedKey>(hash_bytes(value)));
    }
  }
  if (values.size() != 1) {
    absl::flat_hash_set<std::string> wanted(values.begin(), values.end());
    auto is_wanted = [wanted = std::move(wanted)](std::string_view value) {
      return wanted.contains(absl::string_view(value.data(), value.size()));
    };
    return test_stored(segment, *stored, std::move(candidates), std::move(is_wanted));
  }
  PredicatePtr equal = test_stored(segment, *stored, std::move(candidates),
                                   [wanted = values[0]](auto value) { return value == wanted; });
  return all_of(segment, {words_of_value(segment, *stored, values[0]), std::move(equal)});
}

}  // namespace hermod::index
