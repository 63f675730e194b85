#include "ingest/readers.h"

#include <map>
#include <mutex>
#include <tuple>

#include "ingest/kafka/source.h"
#include "ingest/kafka/stored_source.h"
#include "metrics/metrics.h"

namespace hermod::ingest {
namespace {

/// How long CREATE SOURCE waits to learn where 'latest' is, so that what is sent next is read.
constexpr std::chrono::seconds kWaitForLatest{5};

class LocalReaders final : public Readers {
 public:
  LocalReaders(table::Store& store, ShareChooser choose)
      : store_(store), choose_(std::move(choose)) {}
  ~LocalReaders() override { stop(); }

  void follow_catalog() override {
    const std::lock_guard lock(changing_);
    if (is_stopped_) {
      return;
    }
    const std::map<Key, StoredSource> wanted = wanted_readers();
    for (const auto& [key, source] : all()) {
      if (!wanted.contains(key)) {
        source->stop();
        const std::lock_guard listing(listing_);
        sources_.erase(key);
      }
    }
    std::vector<SourcePtr> choosing_start;
    for (const auto& [key, stored] : wanted) {
      const bool is_new = !sources_.contains(key);
      const SourcePtr source = is_new ? open(key, stored) : sources_.at(key);
      if (stored.is_paused) {
        source->stop();
        continue;
      }
      source->start();
      if (is_new && source->definition().config.starts_at_latest) {
        choosing_start.push_back(source);
      }
    }
    if (std::exchange(has_started_, true)) {
      for (const SourcePtr& source : choosing_start) {
        source->monitor().wait_for_connection(kWaitForLatest);
      }
    }
  }

  std::vector<SourceStatus> status() const override {
    std::vector<SourceStatus> rows;
    for (const auto& [key, source] : all()) {
      const std::vector<SourceStatus> own = source->monitor().status();
      rows.insert(rows.end(), own.begin(), own.end());
    }
    return rows;
  }

  void stop() override {
    const std::lock_guard lock(changing_);
    is_stopped_ = true;
    for (const auto& [key, source] : sources_) {
      source->monitor().set_stopping(true);
    }
    for (const auto& [key, source] : sources_) {
      source->stop();
    }
  }

 private:
  using SourcePtr = std::shared_ptr<Source>;
  /// The source's name and id.
  using Key = std::tuple<std::string, std::uint64_t, Share>;

  std::map<Key, StoredSource> wanted_readers() const {
    std::map<Key, StoredSource> wanted;
    for (const table::StoredObject& object : store_.objects(table::ObjectKind::kSource)) {
      const StoredSource stored = StoredSource::decode(object);
      for (const Share share : choose_ ? choose_(stored.table) : std::vector<Share>(1)) {
        wanted[{object.name, object.id, share}] = stored;
      }
    }
    return wanted;
  }

  SourcePtr open(const Key& key, const StoredSource& stored) {
    const auto& [name, id, share] = key;
    SourcePtr source = std::make_shared<Source>(
        store_,
        SourceDefinition{id, name, stored.table, SourceConfig::parse(stored.settings), share});
    const std::lock_guard lock(listing_);
    sources_[key] = source;
    return source;
  }

  std::map<Key, SourcePtr> all() const {
    const std::lock_guard lock(listing_);
    return sources_;
  }

  void report_lag(metrics::Levels& levels) const {
    for (const SourceStatus& row : status()) {
      if (row.lag) {
        levels.add_source_lag(row.name, static_cast<int>(*row.partition), *row.lag);
      }
    }
  }

  table::Store& store_;
  const ShareChooser choose_;
  /// Held through each change, which may wait for a thread. Taken before `listing_`.
  std::mutex changing_;
  bool has_started_ = false;
  bool is_stopped_ = false;
  mutable std::mutex listing_;
  std::map<Key, SourcePtr> sources_;
  metrics::Sampler sampler_{[this](metrics::Levels& levels) { report_lag(levels); }};
};

}  // namespace

std::unique_ptr<Readers> make_local_readers(table::Store& store, ShareChooser choose) {
  return std::make_unique<LocalReaders>(store, std::move(choose));
}

}  // namespace hermod::ingest
