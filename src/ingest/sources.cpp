#include "ingest/sources.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "base/suggestion.h"
#include "ingest/kafka/consumer.h"
#include "ingest/kafka/message_batch.h"
#include "ingest/kafka/source.h"
#include "ingest/target.h"
#include "metrics/metrics.h"
#include "proto/ingest.pb.h"

namespace hermod::ingest {
namespace {

using table::ObjectKind;

constexpr std::uint32_t kSourceVersion = 1;
/// How long CREATE SOURCE waits to learn where 'latest' is, so that what is sent next is read.
constexpr std::chrono::seconds kWaitForLatest{5};

proto::Source parse_stored(const table::StoredObject& object) {
  proto::Source stored;
  if (!stored.ParseFromString(object.text) || stored.version() != kSourceVersion) {
    fail(ErrorCode::kDamagedData, "the definition of source \"{}\" is damaged, or of a newer version",
         object.name);
  }
  return stored;
}

SourceDefinition definition_of(const table::StoredObject& object) {
  const proto::Source stored = parse_stored(object);
  Settings settings;
  for (const proto::Source::Setting& setting : stored.settings()) {
    settings.emplace_back(setting.name(), setting.value());
  }
  return {object.id, object.name, stored.table(), SourceConfig::parse(settings)};
}

/// Finds now what would otherwise show only in `_sources`.
void check_can_run(table::Database& database, const std::string& table, const SourceConfig& config) {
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

struct Sources::State {
  using SourcePtr = std::shared_ptr<Source>;

  explicit State(table::Database& owner) : database(owner) {}

  std::vector<SourcePtr> all() const {
    const std::lock_guard lock(listing);
    std::vector<SourcePtr> list;
    for (const auto& [name, source] : sources) {
      list.push_back(source);
    }
    return list;
  }

  SourcePtr find(std::string_view name) const {
    std::vector<std::string> known;
    for (const SourcePtr& source : all()) {
      if (source->definition().name == name) {
        return source;
      }
      known.push_back(source->definition().name);
    }
    fail(ErrorCode::kNotFound, "there is no source \"{}\"{}", name, suggestion_for(name, known));
  }

  SourcePtr open(const table::StoredObject& object) {
    SourcePtr source = std::make_shared<Source>(database, definition_of(object));
    if (!parse_stored(object).paused() && !is_stopped) {
      source->start();
    }
    const std::lock_guard lock(listing);
    sources.emplace(object.name, source);
    return source;
  }

  template <typename Change>
  void change_stored(std::string_view name, const Change& change) {
    proto::Source stored = parse_stored(*database.find_object(ObjectKind::kSource, name));
    change(stored);
    database.replace_object(ObjectKind::kSource, name, stored.SerializeAsString());
  }

  void report_lag(metrics::Levels& levels) const {
    for (const SourcePtr& source : all()) {
      for (const SourceStatus& row : source->monitor().status()) {
        if (row.lag) {
          levels.add_source_lag(row.name, static_cast<int>(*row.partition), *row.lag);
        }
      }
    }
  }

  table::Database& database;
  /// Held through each change, which may wait for a thread. Taken before `listing`.
  std::mutex changing;
  bool is_stopped = false;
  mutable std::mutex listing;
  std::map<std::string, SourcePtr, std::less<>> sources;
  metrics::Sampler sampler{[this](metrics::Levels& levels) { report_lag(levels); }};
};

Sources::Sources(table::Database& database) : state_(std::make_unique<State>(database)) {
  for (const table::StoredObject& object : database.objects(ObjectKind::kSource)) {
    state_->open(object);
  }
}

Sources::~Sources() {
  stop();
}

void Sources::create(const std::string& name, const std::string& table, const Settings& settings) {
  const SourceConfig config = SourceConfig::parse(settings);
  check_can_run(state_->database, table, config);
  proto::Source stored;
  stored.set_version(kSourceVersion);
  stored.set_table(table);
  for (const auto& [setting, value] : settings) {
    proto::Source::Setting& entry = *stored.add_settings();
    entry.set_name(setting);
    entry.set_value(value);
  }
  const std::lock_guard lock(state_->changing);
  const State::SourcePtr source = state_->open(
      state_->database.create_object(ObjectKind::kSource, name, stored.SerializeAsString()));
  if (config.starts_at_latest) {
    source->monitor().wait_for_connection(kWaitForLatest);
  }
}

void Sources::drop(std::string_view name) {
  const std::lock_guard lock(state_->changing);
  const State::SourcePtr source = state_->find(name);
  state_->database.drop_object(ObjectKind::kSource, name);
  source->stop();
  const std::lock_guard listing(state_->listing);
  state_->sources.erase(source->definition().name);
}

void Sources::pause(std::string_view name) {
  const std::lock_guard lock(state_->changing);
  const State::SourcePtr source = state_->find(name);
  state_->change_stored(name, [](proto::Source& stored) { stored.set_paused(true); });
  source->stop();
}

void Sources::resume(std::string_view name) {
  const std::lock_guard lock(state_->changing);
  const State::SourcePtr source = state_->find(name);
  state_->change_stored(name, [](proto::Source& stored) { stored.set_paused(false); });
  if (!state_->is_stopped) {
    source->start();
  }
}

std::vector<std::string> Sources::names() const {
  std::vector<std::string> names;
  for (const State::SourcePtr& source : state_->all()) {
    names.push_back(source->definition().name);
  }
  return names;
}

std::vector<std::string> Sources::names_writing_to(std::string_view table) const {
  std::vector<std::string> names;
  for (const State::SourcePtr& source : state_->all()) {
    if (source->definition().table == table) {
      names.push_back(source->definition().name);
    }
  }
  return names;
}

std::vector<SourceStatus> Sources::status() const {
  std::vector<SourceStatus> rows;
  for (const State::SourcePtr& source : state_->all()) {
    const std::vector<SourceStatus> own = source->monitor().status();
    rows.insert(rows.end(), own.begin(), own.end());
  }
  return rows;
}

void Sources::stop() {
  const std::lock_guard lock(state_->changing);
  state_->is_stopped = true;
  const std::vector<State::SourcePtr> sources = state_->all();
  for (const State::SourcePtr& source : sources) {
    source->monitor().set_stopping(true);
  }
  for (const State::SourcePtr& source : sources) {
    source->stop();
  }
}

}  // namespace hermod::ingest
