#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/readers.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// The Kafka sources of one database. Any thread may call. Changes are durable on return, and an
/// unknown name is a kNotFound error.
class Sources {
 public:
  /// Starts the stored sources, without waiting for their brokers. The database must outlive this.
  explicit Sources(table::Store& database);
  /// With readers that run elsewhere too.
  Sources(table::Store& database, std::unique_ptr<Readers> readers);

  /// `settings` are those of CREATE SOURCE. Throws kAlreadyExists, or kBadRequest for a bad
  /// setting. The table is created by the first messages if need be.
  void create(const std::string& name, const std::string& table, const Settings& settings);
  /// After `drop` or `pause` returns, the source writes nothing more.
  void drop(std::string_view name);
  void pause(std::string_view name);
  void resume(std::string_view name);

  std::vector<std::string> names() const;
  /// The sources that write to a table, which should not be dropped before them.
  std::vector<std::string> names_writing_to(std::string_view table) const;
  /// By name and partition.
  std::vector<SourceStatus> status() const { return readers_->status(); }

  /// Ends every source after its write in progress; for shutting down.
  void stop() { readers_->stop(); }

 private:
  void set_paused(std::string_view name, bool is_paused);
  [[noreturn]] void fail_unknown(std::string_view name) const;

  table::Store& database_;
  const std::unique_ptr<Readers> readers_;
  /// Held from reading a source to replacing it.
  std::mutex changing_;
};

}  // namespace hermod::ingest
