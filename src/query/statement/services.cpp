#include "query/statement/services.h"

namespace hermod::query {

std::vector<std::string> Services::table_names() const {
  std::vector<std::string> names = database.table_names();
  std::erase_if(names, [this](const std::string& name) { return !scope.contains(name); });
  return names;
}

std::vector<table::StoredObject> Services::views() const {
  std::vector<table::StoredObject> views = database.objects(table::ObjectKind::kView);
  std::erase_if(views, [this](const auto& view) { return !scope.contains(view.name); });
  return views;
}

}  // namespace hermod::query
