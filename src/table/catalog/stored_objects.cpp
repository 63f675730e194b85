#include "table/catalog/stored_objects.h"

namespace hermod::table {

void StoredObjects::load() {
  const std::lock_guard lock(mutex_);
  for (const ObjectKind kind : {ObjectKind::kView, ObjectKind::kSource}) {
    auto& by_name = objects_[kind];
    for (const StoredObject& object : catalog_.objects(kind)) {
      by_name[object.name] = object;
    }
  }
}

std::optional<StoredObject> StoredObjects::find(ObjectKind kind, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto& by_name = objects_.at(kind);
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

std::vector<StoredObject> StoredObjects::list(ObjectKind kind) const {
  const std::lock_guard lock(mutex_);
  std::vector<StoredObject> listed;
  for (const auto& [name, object] : objects_.at(kind)) {
    listed.push_back(object);
  }
  return listed;
}

StoredObject StoredObjects::save(ObjectKind kind, StoredObject object) {
  catalog_.save_object(kind, object);
  const std::lock_guard lock(mutex_);
  objects_.at(kind)[object.name] = object;
  return object;
}

void StoredObjects::remove(ObjectKind kind, std::string_view name) {
  catalog_.remove_object(kind, name);
  const std::lock_guard lock(mutex_);
  objects_.at(kind).erase(std::string(name));
}

}  // namespace hermod::table
