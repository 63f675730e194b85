#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace hermod::table {
class Store;
}

namespace hermod::ingest {

/// A row of `_sources`: one partition, or a source that knows no partition yet. Never a secret.
struct SourceStatus {
  std::string name;
  std::string table;
  std::string brokers;
  std::string topic;
  std::optional<std::int64_t> partition;
  std::optional<std::int64_t> next_offset;
  std::optional<std::int64_t> lag;
  /// "connecting", "running", "throttled", "paused" or "failing".
  std::string state;
  /// What stops the source now, else the last gap or re-creation of its topic, else empty.
  std::string error;
  /// Messages with no value that were skipped since the server started.
  std::int64_t skipped = 0;
};

/// Every so-manyth partition of a topic. By default, all.
struct Share {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  bool has(std::int32_t partition) const {
    return static_cast<std::uint32_t>(partition) % count == index;
  }
  auto operator<=>(const Share&) const = default;
};

/// The threads that read the sources in a catalog, wherever they run. Any thread may call.
class Readers {
 public:
  virtual ~Readers() = default;

  /// Starts and stops readers to match the catalog. Those that it stops write nothing more.
  virtual void follow_catalog() = 0;
  /// By name and partition.
  virtual std::vector<SourceStatus> status() const = 0;
  /// Ends this process's readers for good, each after its write in progress.
  virtual void stop() = 0;
};

/// Says what this process is to read of the sources that write to a table.
using ShareChooser = std::function<std::vector<Share>(const std::string& table)>;

/// Readers in this process, of everything unless told otherwise. They start at follow_catalog(),
/// without waiting for their brokers. The store must outlive them.
std::unique_ptr<Readers> make_local_readers(table::Store& store, ShareChooser choose = {});

}  // namespace hermod::ingest
