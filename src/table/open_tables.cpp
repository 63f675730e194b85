#include "table/open_tables.h"

#include "table/journal/rejects.h"

namespace hermod::table {
namespace {

/// How many that cannot be closed each opening looks past.
constexpr int kMaxBusyTables = 4;

LocalTablePtr open_rejects(Environment& environment) {
  if (!environment.catalog.find_table(kRejectsTable)) {
    if (environment.catalog.add_table(rejects_definition()) != kRejectsId) {
      fail(ErrorCode::kDamagedData, "the catalog in {} has lost the table {}. Restore a backup",
           environment.layout.catalog(), kRejectsTable);
    }
  }
  return std::make_shared<LocalTable>(environment, kRejectsId,
                                      environment.catalog.manifest(kRejectsId).value(), nullptr);
}

}  // namespace

OpenTables::OpenTables(Environment& environment, std::size_t capacity)
    : environment_(environment), capacity_(capacity), rejects_(open_rejects(environment)) {
  environment.open_table = [this](TableId id) { return find(id); };
}

LocalTablePtr OpenTables::find(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto open = ids_.find(name);
  const std::optional<TableId> id =
      open != ids_.end() ? open->second : environment_.catalog.find_table(name);
  return id ? find_or_open(*id) : nullptr;
}

LocalTablePtr OpenTables::find(TableId id) {
  const std::lock_guard lock(mutex_);
  return find_or_open(id);
}

LocalTablePtr OpenTables::find_or_open(TableId id) {
  if (id == kRejectsId) {
    return rejects_;
  }
  if (const auto open = by_id_.find(id); open != by_id_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, open->second);
    return newest_first_.front();
  }
  if (hidden_.contains(id)) {
    return nullptr;
  }
  const std::optional<proto::Manifest> manifest = environment_.catalog.manifest(id);
  if (!manifest) {
    return nullptr;
  }
  auto table = std::make_shared<LocalTable>(environment_, id, *manifest, rejects_.get());
  newest_first_.push_front(table);
  by_id_[id] = newest_first_.begin();
  ids_[table->name()] = id;
  table->schedule_periodic_jobs();
  close_idle();
  return table;
}

void OpenTables::close(Order::iterator place) {
  ids_.erase((*place)->name());
  by_id_.erase((*place)->id());
  newest_first_.erase(place);
}

bool OpenTables::has_too_many() const {
  const MemoryBudget& footers = environment_.footers;
  return by_id_.size() > capacity_ || footers.used() > footers.limit();
}

void OpenTables::close_idle() {
  for (int busy = 0; busy < kMaxBusyTables && has_too_many();) {
    const auto oldest = std::prev(newest_first_.end());
    if (oldest->use_count() == 1 && (*oldest)->try_close()) {
      close(oldest);
    } else {
      newest_first_.splice(newest_first_.begin(), newest_first_, oldest);
      ++busy;
    }
  }
  if (by_id_.size() > capacity_) {
    environment_.pressure.hasten_flushes();
  }
}

std::vector<std::string> OpenTables::names() {
  std::unique_lock lock(mutex_);
  const std::set<TableId> hidden = hidden_;
  lock.unlock();
  std::vector<std::string> names;
  for (const auto& [name, id] : environment_.catalog.tables()) {
    if (!hidden.contains(id)) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<LocalTablePtr> OpenTables::all_open() {
  const std::lock_guard lock(mutex_);
  std::vector<LocalTablePtr> tables(newest_first_.begin(), newest_first_.end());
  tables.push_back(rejects_);
  return tables;
}

LocalTablePtr OpenTables::hide(TableId id) {
  const std::lock_guard lock(mutex_);
  hidden_.insert(id);
  const auto open = by_id_.find(id);
  if (open == by_id_.end()) {
    return nullptr;
  }
  LocalTablePtr table = *open->second;
  close(open->second);
  return table;
}

void OpenTables::forget(TableId id) {
  const std::lock_guard lock(mutex_);
  hidden_.erase(id);
}

}  // namespace hermod::table
