#include "table/keys/resolution.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <limits>

#include "index/column_reader.h"
#include "table/keys/encoded_keys.h"

namespace hermod::table {
namespace {

/// One key, as the rows of a write act on it.
struct KeyState {
  RowId stored = kNoRow;
  bool is_patched = false;
  bool is_changed = false;
  bool exists = false;
  /// Loaded only if it is patched.
  Cells cells;
};

class Resolver {
 public:
  Resolver(const Write& write, const SchemaPtr& schema, const KeyIndex& keys,
           const EditSetting& setting)
      : write_(write),
        schema_(schema),
        index_(keys),
        encoded_(write.rows, *schema),
        editor_(write, *schema, setting),
        loader_(keys, *schema) {}

  Resolution run(const std::function<SnapshotPtr()>& take_snapshot) {
    group_by_key();
    find_stored_rows();
    const SnapshotPtr snapshot = loader_.needs_segments() ? take_snapshot() : nullptr;
    if (snapshot != nullptr) {
      loader_.finish(*snapshot);
    }
    for (std::uint32_t row = 0; row < write_.rows.row_count; ++row) {
      apply(row);
    }
    collect();
    result_.schema = marked_schema();
    return std::move(result_);
  }

 private:
  static constexpr std::uint32_t kNoKey = std::numeric_limits<std::uint32_t>::max();

  void group_by_key() {
    const std::uint32_t rows = write_.rows.row_count;
    absl::flat_hash_map<std::string_view, std::uint32_t> places(rows);
    place_of_row_.resize(rows, kNoKey);
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (const std::string_view key = encoded_[row]; !key.empty()) {
        const auto [place, is_new] = places.try_emplace(key, keys_.size());
        if (is_new) {
          keys_.push_back(key);
        }
        place_of_row_[row] = place->second;
      }
    }
    states_.resize(keys_.size());
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (place_of_row_[row] != kNoKey && write_.operation_of(row) == RowOperation::kPatch) {
        states_[place_of_row_[row]].is_patched = true;
      }
    }
  }

  void find_stored_rows() {
    const std::vector<RowId> stored = index_.find(keys_);
    for (std::size_t place = 0; place < states_.size(); ++place) {
      KeyState& state = states_[place];
      state.stored = stored[place];
      state.exists = state.stored != kNoRow;
      if (state.exists && state.is_patched) {
        loader_.request(state.stored, state.cells);
      }
    }
  }

  void apply(std::uint32_t row) {
    if (place_of_row_[row] == kNoKey) {
      result_.refused.push_back({row, describe_missing_key(row)});
      return;
    }
    KeyState& state = states_[place_of_row_[row]];
    const RowOperation operation = write_.operation_of(row);
    if (operation == RowOperation::kInsert && state.exists) {
      result_.refused.push_back(
          {row, "a row with this primary key exists", RefusedRow::Cause::kKeyExists});
      return;
    }
    if (operation == RowOperation::kDelete) {
      state.cells.clear();
    } else if (Refusal refusal = operation == RowOperation::kPatch
                                     ? editor_.patch(row, state.cells)
                                     : editor_.replace(row, state.cells)) {
      result_.refused.push_back({row, std::move(*refusal)});
      return;
    }
    state.exists = operation != RowOperation::kDelete;
    state.is_changed = true;
  }

  std::string describe_missing_key(std::uint32_t row) const {
    const auto missing =
        std::find_if(schema_->primary_key.begin(), schema_->primary_key.end(), [&](ColumnId id) {
          const DocColumn* column = write_.rows.find(id);
          return column == nullptr || !column->find_row(row);
        });
    return describe_missing_column(*schema_, *missing);
  }

  void collect() {
    DoclistBuilder rows(*schema_);
    RowId next_id = index_.next_row_id();
    result_.changes.reserve(states_.size());
    for (std::size_t place = 0; place < states_.size(); ++place) {
      const KeyState& state = states_[place];
      if (!state.is_changed || (!state.exists && state.stored == kNoRow)) {
        continue;
      }
      const RowId id = state.exists ? next_id++ : kNoRow;
      if (state.exists) {
        rows.add(id, state.cells);
      }
      result_.changes.push_back({std::string(keys_[place]), state.stored, id});
    }
    result_.rows = rows.finish();
  }

  SchemaPtr marked_schema() const {
    if (editor_.columns_past_double().empty()) {
      return schema_;
    }
    auto marked = std::make_shared<Schema>(*schema_);
    for (const ColumnId id : editor_.columns_past_double()) {
      marked->mark_exceeds_double(id);
    }
    return marked;
  }

  const Write& write_;
  const SchemaPtr& schema_;
  const KeyIndex& index_;
  const EncodedKeys encoded_;
  RowEditor editor_;
  RowLoader loader_;
  /// Distinct, in the order of their first rows.
  std::vector<std::string_view> keys_;
  std::vector<KeyState> states_;
  std::vector<std::uint32_t> place_of_row_;
  Resolution result_;
};

void append_values(DocColumn& column, const Vector& values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto row = static_cast<std::uint32_t>(column.size());
    if (is_string(column.type)) {
      column.add_string(row, values.string_at(index));
    } else {
      column.add_slot(row, values.slot_at(index));
    }
  }
}

}  // namespace

Resolution resolve(const Write& write, const SchemaPtr& schema, const KeyIndex& keys,
                   const std::function<SnapshotPtr()>& snapshot, const EditSetting& setting) {
  return Resolver(write, schema, keys, setting).run(snapshot);
}

Write deletion_of(const Snapshot& snapshot, std::span<const index::RowSet> rows) {
  const Schema& schema = snapshot.schema();
  Write write{.decoded_against = snapshot.definition->schema};
  for (const ColumnId id : schema.primary_key) {
    write.rows.columns.push_back({.id = id, .type = schema.type_of(id)});
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const SegmentEntry& entry = snapshot.segments[place];
    std::vector<index::RowNumber> live;
    rows[place].for_each([&](index::RowNumber row) {
      if (!entry.deleted->contains(row)) {
        live.push_back(row);
      }
    });
    if (live.empty()) {
      continue;
    }
    for (DocColumn& column : write.rows.columns) {
      append_values(column,
                    index::ColumnReader(*entry.segment, column.id, column.type).fetch(live));
    }
    write.rows.row_count += static_cast<std::uint32_t>(live.size());
  }
  write.operations.assign(write.rows.row_count, RowOperation::kDelete);
  return write;
}

}  // namespace hermod::table
