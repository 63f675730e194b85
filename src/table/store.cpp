#include "table/store.h"

#include "base/error.h"
#include "base/suggestion.h"

namespace hermod::table {

TablePtr Store::table(std::string_view name) {
  TablePtr found = find_table(name);
  if (found == nullptr) {
    fail(ErrorCode::kUnknownTable, "there is no table {}{}", name,
         suggestion_for(name, table_names()));
  }
  return found;
}

}  // namespace hermod::table
