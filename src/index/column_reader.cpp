#include "index/column_reader.h"

#include <algorithm>
#include <array>
#include <optional>

#include "index/format/loaded_dictionary.h"
#include "index/format/numbers.h"
#include "index/format/string_source.h"

namespace hermod::index {

std::shared_ptr<const Dictionary> open_dictionary(const SegmentPtr& segment, ColumnId column) {
  const proto::Column* stored = segment->find(column);
  if (stored == nullptr || stored->codec() != proto::Column::LABELS) {
    return nullptr;
  }
  return std::make_shared<LoadedDictionary>(segment, *stored);
}

struct ColumnReader::State {
  Type type;
  ColumnSummary summary;
  std::shared_ptr<const Dictionary> dictionary;
  /// Unless the column is absent.
  std::optional<NumberReader> numbers;
  /// For strings, unless they are returned as labels.
  std::optional<StringSource> strings;

  Vector all_null(std::size_t size) const { return Vector::repeated(Value::null(type), size); }

  Vector make_vector(std::size_t size) const {
    if (dictionary != nullptr) {
      return Vector::labelled(type, size, dictionary);
    }
    Vector vector(type, size);
    if (!strings) {
      vector.set_bounds(summary.keys);
    }
    return vector;
  }

  /// Sets one row of a vector from make_vector().
  void set(Vector& vector, std::size_t index, std::optional<std::int64_t> number, ChunkUse use) {
    if (!number) {
      vector.mutable_nulls()[index] = 1;
    }
    if (dictionary != nullptr) {
      vector.mutable_values<Label>()[index] = static_cast<Label>(number.value_or(0));
    } else if (strings) {
      vector.mutable_values<std::string_view>()[index] =
          number ? vector.arena().copy(strings->at(*number, use)) : std::string_view();
    } else {
      vector.mutable_values<std::int64_t>()[index] = number.value_or(0);
    }
  }

  void mark_nulls(BlockNumber block, const Selection& rows, Vector& vector) {
    const RowMask present = numbers->present(block);
    if (rows.size() == kBlockRows) {
      present.spell_absent(vector.mutable_nulls());
      return;
    }
    std::transform(rows.begin(), rows.end(), vector.mutable_nulls(),
                   [&](std::uint32_t row) { return present.test(row) ? 0 : 1; });
  }

  void read_strings(BlockNumber block, const Selection& rows, Vector& vector) {
    std::array<std::int64_t, kBlockRows> places;
    numbers->read(block, rows, places.data());
    const RowMask present = numbers->present(block);
    // A few rows of a block are a search's results, which are often asked for again.
    const ChunkUse use = rows.size() <= kBlockRows / 16 ? ChunkUse::kAgain : ChunkUse::kOnce;
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      set(vector, index, present.test(rows[index]) ? std::optional(places[index]) : std::nullopt,
          use);
    }
  }
};

ColumnReader::ColumnReader(const Segment& segment, ColumnId column, Type type,
                           std::shared_ptr<const Dictionary> dictionary)
    : state_(new State{.type = type,
                       .summary = segment.summary(column, type),
                       .dictionary = std::move(dictionary)}) {
  const proto::Column* stored = segment.find(column);
  if (stored == nullptr) {
    return;
  }
  state_->numbers.emplace(segment, *stored, type);
  if (is_string(type) && state_->dictionary == nullptr) {
    state_->strings.emplace(segment, *stored);
  }
}

ColumnReader::ColumnReader(ColumnReader&&) noexcept = default;
ColumnReader& ColumnReader::operator=(ColumnReader&&) noexcept = default;
ColumnReader::~ColumnReader() = default;

BlockBounds ColumnReader::bounds(BlockNumber block) {
  if (!state_->numbers) {
    return {};
  }
  const NumberHeader& header = state_->numbers->header(block);
  if (state_->summary.layout == Layout::kStored && header.value_count > 0) {
    return {{kMinKey, kMaxKey}, header.value_count};
  }
  return {header.keys, header.value_count};
}

Vector ColumnReader::read(BlockNumber block, const Selection& rows) {
  State& state = *state_;
  if (!state.numbers) {
    return state.all_null(rows.size());
  }
  Vector vector = state.make_vector(rows.size());
  if (state.strings) {
    state.read_strings(block, rows, vector);
    return vector;
  }
  const bool may_have_nulls =
      state.dictionary != nullptr
          ? state.numbers->read_labels(block, rows, vector.mutable_values<Label>())
          : state.numbers->read(block, rows, vector.mutable_values<std::int64_t>());
  if (may_have_nulls) {
    state.mark_nulls(block, rows, vector);
  }
  return vector;
}

Vector ColumnReader::fetch(std::span<const RowNumber> rows) {
  State& state = *state_;
  if (!state.numbers) {
    return state.all_null(rows.size());
  }
  Vector vector = state.make_vector(rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    state.set(vector, index, state.numbers->slot_at(rows[index]), ChunkUse::kAgain);
  }
  return vector;
}

RowMask ColumnReader::read_keys(BlockNumber block, OrderedKey* keys) {
  if (!state_->numbers) {
    std::fill_n(keys, kBlockRows, 0);
    return {};
  }
  return state_->numbers->read_keys(block, keys);
}

}  // namespace hermod::index
