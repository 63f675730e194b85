#include <algorithm>
#include <cstring>
#include <optional>

#include "query/expression/kernel.h"
#include "query/expression/label_map.h"
#include "query/expression/step.h"

namespace hermod::query {
namespace {

/// The results of an expression for the labels of one dictionary that have occurred so far.
/// The entry after the last label is for NULL.
class LabelTable {
 public:
  LabelTable(Type type, std::uint32_t labels)
      : type_(type), null_entry_(labels), states_(std::size_t{labels} + 1, kUnknown) {
    if (is_string(type)) {
      strings_.resize(states_.size());
    } else {
      slots_.resize(states_.size());
    }
  }

  std::size_t string_bytes() const { return arena_->allocated_bytes(); }

  /// The entry of each row.
  std::span<const Label> entries_of(const Vector& column) {
    const Label* labels = column.values<Label>();
    const std::uint8_t* nulls = column.nulls();
    if (nulls == nullptr) {
      return {labels, column.size()};
    }
    entries_.resize(column.size());
    for (std::size_t row = 0; row < column.size(); ++row) {
      entries_[row] = nulls[row] != 0 ? null_entry_ : labels[row];
    }
    return entries_;
  }

  /// One row for each entry that is not known yet. They must be passed to learn() next.
  void find_new(std::span<const Label> entries, Positions& rows) {
    rows.clear();
    std::uint8_t* states = states_.data();
    for (std::uint32_t row = 0; row < entries.size(); ++row) {
      if (states[entries[row]] == kUnknown) [[unlikely]] {
        states[entries[row]] = kSet;
        rows.push_back(row);
      }
    }
  }

  void learn(Label entry, const Vector& results, std::size_t row) {
    if (results.is_null(row)) {
      states_[entry] = kNull;
      has_nulls_ = true;
    }
    if (is_string(type_)) {
      strings_[entry] = arena_->copy(results.string_at(row));
    } else {
      slots_[entry] = results.slot_at(row);
    }
  }

  Vector look_up(std::span<const Label> entries) const {
    Vector result(type_, entries.size());
    if (is_string(type_)) {
      gather(strings_.data(), entries, result.mutable_values<char>());
      result.keep_alive(arena_);
    } else {
      gather(slots_.data(), entries, result.mutable_values<char>());
    }
    if (has_nulls_) {
      gather(states_.data(), entries, reinterpret_cast<char*>(result.mutable_nulls()));
    }
    return result;
  }

 private:
  // The first two are also what a vector's NULL bytes hold.
  static constexpr std::uint8_t kSet = 0;
  static constexpr std::uint8_t kNull = 1;
  static constexpr std::uint8_t kUnknown = 2;

  template <typename T>
  static void gather(const T* table, std::span<const Label> entries, char* out) {
    for (const Label entry : entries) {
      std::memcpy(out, table + entry, sizeof(T));
      out += sizeof(T);
    }
  }

  Type type_;
  Label null_entry_;
  Buffer<std::uint8_t> states_;
  Buffer<std::int64_t> slots_;
  Buffer<std::string_view> strings_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  bool has_nulls_ = false;
  Buffer<Label> entries_;
};

class LabelMemo final : public Step {
 public:
  LabelMemo(Type type, std::size_t input, StepPtr inner)
      : type_(type), input_(input), inner_(std::move(inner)) {}

  Vector evaluate(const ActiveRows& rows) override {
    if (!prepare_table(rows)) {
      return inner_->evaluate(rows);
    }
    if (prepare_map(rows.batch.columns[input_])) {
      return map_->apply(rows.column(input_));
    }
    // An error leaves the table half filled, so it is kept only on success.
    std::unique_ptr<LabelTable> table = std::move(table_);
    const Vector column = rows.column(input_);
    const std::span<const Label> entries = table->entries_of(column);
    table->find_new(entries, new_rows_);
    if (!new_rows_.empty()) {
      const Vector results = compute(column.take(new_rows_));
      for (std::size_t index = 0; index < new_rows_.size(); ++index) {
        table->learn(entries[new_rows_[index]], results, row_in(results, index));
      }
    }
    table_ = std::move(table);
    return table_->look_up(entries);
  }

 private:
  /// Returns whether these rows should use a table.
  bool prepare_table(const ActiveRows& rows) {
    /// Clearing a table costs less than computing a row for every so many of its labels.
    constexpr std::size_t kLabelsPerRow = 256;
    constexpr std::size_t kMaxMemoBytes = std::size_t{8} << 20;
    const std::shared_ptr<const Dictionary>& dictionary = rows.batch.columns[input_].dictionary();
    if (dictionary == nullptr) {
      return false;
    }
    if (dictionary != dictionary_ || (table_ && table_->string_bytes() > kMaxMemoBytes)) {
      dictionary_ = dictionary;
      table_.reset();
      map_.reset();
      has_tried_map_ = false;
      rows_seen_ = 0;
    }
    rows_seen_ += rows.count;
    if (!table_ && rows_seen_ * kLabelsPerRow >= dictionary->size()) {
      table_ = std::make_unique<LabelTable>(type_, dictionary->size());
    }
    return table_ != nullptr;
  }

  /// Returns whether there is a map, which is made once the rows have far outnumbered the terms.
  bool prepare_map(const Vector& column) {
    constexpr std::size_t kRowsPerTerm = 16;
    if (is_string(type_) && rows_seen_ >= kRowsPerTerm * dictionary_->size() &&
        !std::exchange(has_tried_map_, true)) {
      map_ = LabelMap::of(column, type_, [this](const Vector& terms) { return compute(terms); });
    }
    return map_.has_value();
  }

  Vector compute(const Vector& terms) {
    Batch batch{.row_count = terms.size(), .columns = std::vector<Vector>(input_ + 1)};
    batch.columns[input_] = terms.flattened();
    return inner_->evaluate({batch, batch.row_count});
  }

  Type type_;
  std::size_t input_;
  StepPtr inner_;
  std::shared_ptr<const Dictionary> dictionary_;
  std::size_t rows_seen_ = 0;
  std::unique_ptr<LabelTable> table_;
  std::optional<LabelMap> map_;
  bool has_tried_map_ = false;
  Positions new_rows_;
};

}  // namespace

StepPtr make_label_memo(const Expression& node, std::size_t input, StepPtr inner) {
  return std::make_unique<LabelMemo>(node.type, input, std::move(inner));
}

}  // namespace hermod::query
