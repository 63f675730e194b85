#include "ingest/row/fields.h"

#include <algorithm>

#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

/// Bounds memory. Enough for every column, its sibling, and many names that only ever held NULL.
constexpr std::size_t kMaxFields = 4 * kMaxColumns;

}  // namespace

Field& Fields::named(std::string_view name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) {
    return *found->second;
  }
  Field& field = fields_.emplace_back();
  field.name = name;
  by_name_.emplace(field.name, &field);
  if (const std::optional<ColumnId> id = schema_.find(name)) {
    field.column = &schema_.column(*id);
    field.values.id = field.increments.id = *id;
    field.values.type = field.increments.type = field.column->type;
    field.is_key = std::count(schema_.primary_key.begin(), schema_.primary_key.end(), *id) > 0;
  }
  return field;
}

Field* Fields::look_up(std::string_view name) {
  if (name.empty()) {
    name = kEmptyKeyColumn;
  }
  if (fields_.size() >= kMaxFields && !by_name_.contains(name) && !schema_.find(name)) {
    return nullptr;
  }
  Field& field = named(name);
  previous_->next = &field;
  previous_ = &field;
  return &field;
}

}  // namespace hermod::ingest
