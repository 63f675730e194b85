#include "base/schema.h"

#include "base/error.h"

namespace hermod {

std::optional<ColumnId> Schema::find(std::string_view name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end()) {
    return std::nullopt;
  }
  return found->second;
}

ColumnId Schema::add(ColumnDef column) {
  const auto id = static_cast<ColumnId>(columns_.size());
  const bool is_new = ids_.emplace(column.name, id).second;
  HERMOD_CHECK(is_new);
  columns_.push_back(std::move(column));
  return id;
}

}  // namespace hermod
