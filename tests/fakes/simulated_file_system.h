#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "storage/file_system.h"

namespace hermod::fakes {

/// A disk in memory that promises no more than POSIX does. At a power cut, bytes that were not
/// synced are lost, cut short or torn, and each unsynced change of a directory is kept or lost on
/// its own. Bytes whose sync failed never reach the disk. Paths are absolute. Any thread may call.
class SimulatedFileSystem final : public storage::FileSystem {
 public:
  enum class Operation {
    kCreate,
    kAppend,
    kSync,
    kRead,
    kTruncate,
    kSyncDirectory,
    kChangeDirectory,
  };

  enum class Verdict {
    kProceed,
    /// An append writes a part of its bytes first.
    kFail,
    /// For a sync: it reports success and does nothing.
    kPretend,
  };

  enum class Loss { kRandom, kAllUnsynced };

  /// Asked before each operation, with no lock held.
  using Interceptor = std::function<Verdict(Operation, const std::string& path)>;

  static constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

  explicit SimulatedFileSystem(std::uint64_t seed = 0);
  ~SimulatedFileSystem() override;

  /// Set it while no other thread is calling.
  void intercept(Interceptor interceptor) { interceptor_ = std::move(interceptor); }
  /// Appends fail with kDiskFull once so many more bytes are in use than now.
  void set_free_bytes(std::uint64_t bytes);
  /// No file may be open for writing.
  void cut_power(Loss loss = Loss::kRandom);

  /// Every file under a directory, with its path.
  std::vector<std::string> files_under(const std::string& directory);
  std::string content(const std::string& path);
  void flip_bit(const std::string& path, std::uint64_t offset);

  std::unique_ptr<storage::WritableFile> create(const std::string& path) override;
  std::shared_ptr<const storage::ReadableFile> open(const std::string& path) override;
  void truncate(const std::string& path, std::uint64_t size) override;
  Kind kind_of(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;
  void make_directory(const std::string& path) override;
  void sync_directory(const std::string& path) override;
  void remove(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void link(const std::string& from, const std::string& to) override;
  std::unique_ptr<storage::FileLock> try_lock(const std::string& directory) override;

 private:
  struct Node;
  class Writer;
  class Reader;
  using NodePtr = std::shared_ptr<Node>;

  Verdict ask(Operation operation, const std::string& path) const;
  /// False if the operation is only to be pretended.
  bool begin(Operation operation, const std::string& path) const;
  NodePtr find(const std::string& path) const;
  NodePtr get(const std::string& path) const;
  void set_entry(const std::string& path, NodePtr node);

  Interceptor interceptor_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  const NodePtr root_;
  std::uint64_t capacity_ = kUnlimited;
};

}  // namespace hermod::fakes
