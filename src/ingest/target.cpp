#include "ingest/target.h"

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::ingest {

void check_writable(std::string_view table) {
  if (table.starts_with('_')) {
    fail(ErrorCode::kBadRequest, "cannot write to {}: names that begin with _ are the system's",
         quoted_excerpt(table));
  }
}

Target::Target(table::Store& database, std::string name)
    : database_(database), definition_{.name = std::move(name)} {
  check_writable(definition_.name);
  table_ = database_.find_table(definition_.name);
}

table::Table& Target::table() {
  if (table_ == nullptr) {
    table_ = database_.create_table(definition_, table::IfExists::kKeep);
  }
  return *table_;
}

}  // namespace hermod::ingest
