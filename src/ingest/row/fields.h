#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "base/doclist.h"
#include "ingest/row/profile.h"

namespace hermod::ingest {

inline constexpr std::string_view kAddedTimeColumn = "_time";
inline constexpr std::string_view kExtraColumn = "_extra";
/// The column of the key "".
inline constexpr std::string_view kEmptyKeyColumn = "_empty";
inline constexpr std::string_view kSiblingSuffix = "__text";

/// One name in a batch, and the values gathered under it.
struct Field {
  std::string name;
  /// The field that followed this one last time.
  Field* next = nullptr;
  /// Null if the schema has none.
  const ColumnDef* column = nullptr;
  /// The last row that had the field, counting rejected ones too, and its place in that row.
  std::uint64_t seen_in = 0;
  std::uint32_t place = 0;
  bool is_key = false;

  DocColumn values;
  DocColumn increments;

  // What the batch asks of the schema.

  Profile profile;
  /// Hermod itself puts text here, so it needs a string column however many the table has.
  bool is_reserved = false;
  bool wants_widening = false;
  /// Set once a value did not fit.
  Field* sibling = nullptr;
};

/// The fields of one batch. Rows mostly name them in the same order, which makes finding one a
/// single comparison. References stay valid.
class Fields {
 public:
  /// The schema must outlive this.
  explicit Fields(const Schema& schema) : schema_(schema) {}
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;

  void begin_row() { previous_ = &start_; }

  /// The row's next field. Null if the batch has so many names that this one can get no column.
  Field* next(std::string_view name) {
    Field* expected = previous_->next;
    if (expected != nullptr && expected->name == name) [[likely]] {
      previous_ = expected;
      return expected;
    }
    return look_up(name);
  }

  /// Any field, out of turn.
  Field& named(std::string_view name);

  /// In the order in which they first came.
  std::deque<Field>& all() { return fields_; }

 private:
  Field* look_up(std::string_view name);

  const Schema& schema_;
  std::deque<Field> fields_;
  absl::flat_hash_map<std::string_view, Field*> by_name_;
  Field start_;
  Field* previous_ = &start_;
};

}  // namespace hermod::ingest
