#include "ingest/sources.h"

#include "base/error.h"
#include "base/suggestion.h"
#include "ingest/kafka/consumer.h"
#include "ingest/kafka/message_batch.h"
#include "ingest/kafka/stored_source.h"
#include "ingest/target.h"

namespace hermod::ingest {
namespace {

using table::ObjectKind;

/// Finds now what would otherwise show only in `_sources`.
void check_can_run(table::Store& database, const std::string& table, const SourceConfig& config) {
  const Target target(database, table);
  if (target.existing() == nullptr) {
    table::validate({.name = table});
  }
  if (config.write.format == Format::kDebezium && target.schema()->primary_key.empty()) {
    fail(ErrorCode::kBadRequest, "format = 'debezium' needs a table created with a PRIMARY KEY");
  }
  const MessageBatch decodable(config);
  Consumer::check_settings(config);
}

}  // namespace

Sources::Sources(table::Store& database) : Sources(database, make_local_readers(database)) {
  readers_->follow_catalog();
}

Sources::Sources(table::Store& database, std::unique_ptr<Readers> readers)
    : database_(database), readers_(std::move(readers)) {}

void Sources::create(const std::string& name, const std::string& table, const Settings& settings) {
  check_can_run(database_, table, SourceConfig::parse(settings));
  database_.create_object(ObjectKind::kSource, name, StoredSource{table, settings}.encode());
  readers_->follow_catalog();
}

void Sources::drop(std::string_view name) {
  if (!database_.drop_object(ObjectKind::kSource, name)) {
    fail_unknown(name);
  }
  readers_->follow_catalog();
}

void Sources::pause(std::string_view name) {
  set_paused(name, true);
}

void Sources::resume(std::string_view name) {
  set_paused(name, false);
}

void Sources::set_paused(std::string_view name, bool is_paused) {
  const std::lock_guard lock(changing_);
  const std::optional<table::StoredObject> object =
      database_.find_object(ObjectKind::kSource, name);
  if (!object) {
    fail_unknown(name);
  }
  StoredSource stored = StoredSource::decode(*object);
  stored.is_paused = is_paused;
  database_.replace_object(ObjectKind::kSource, name, stored.encode());
  readers_->follow_catalog();
}

void Sources::fail_unknown(std::string_view name) const {
  fail(ErrorCode::kNotFound, "there is no source \"{}\"{}", name, suggestion_for(name, names()));
}

std::vector<std::string> Sources::names() const {
  std::vector<std::string> names;
  for (const table::StoredObject& object : database_.objects(ObjectKind::kSource)) {
    names.push_back(object.name);
  }
  return names;
}

std::vector<std::string> Sources::names_writing_to(std::string_view table) const {
  std::vector<std::string> names;
  for (const table::StoredObject& object : database_.objects(ObjectKind::kSource)) {
    if (StoredSource::decode(object).table == table) {
      names.push_back(object.name);
    }
  }
  return names;
}

}  // namespace hermod::ingest
