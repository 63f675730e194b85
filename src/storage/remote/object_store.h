#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "storage/file.h"

namespace hermod::storage {

/// A failure of the storage, not of the data in it. Its message names the storage and no secret.
class StorageError : public Error {
 public:
  enum class Cause {
    /// It may pass by itself.
    kUnreachable,
    /// The URL, a credential or a permission is wrong.
    kRefused,
  };

  StorageError(Cause cause, const std::string& message)
      : Error(ErrorCode::kUnavailable, message), cause_(cause) {}

  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// Totals since the start. Each try of a request counts.
struct Traffic {
  std::atomic<std::uint64_t> requests = 0;
  std::atomic<std::uint64_t> bytes_received = 0;
  std::atomic<std::uint64_t> bytes_sent = 0;
};

/// Immutable objects on HDFS, on S3 or in a directory. A key is names joined by '/', each of
/// letters, digits, '.', '-' and '_'. No key may be the folder of another, since some S3 servers
/// then hide the second. An object is there whole or not at all, and is durable once it can be
/// seen. A broken write may leave a stray beside it, whose name starts with the object's.
///
/// Calls end in bounded time, and throw StorageError once their retries are used up. Any thread
/// may call.
class ObjectStore {
 public:
  explicit ObjectStore(std::string url) : url_(std::move(url)) {}
  virtual ~ObjectStore() = default;

  const std::string& url() const { return url_; }
  std::string url_of(std::string_view key) const { return fmt::format("{}/{}", url_, key); }
  const Traffic& traffic() const { return traffic_; }

  /// Makes no request. Reading an object that is missing, or shorter, is kDamagedData. The result
  /// must not outlive the store.
  virtual std::shared_ptr<const ReadableFile> open(const std::string& key, std::uint64_t size) = 0;
  /// The whole of a small object, or none if it is missing.
  virtual std::optional<std::string> get(const std::string& key) = 0;
  /// The names of the objects and folders in a folder, sorted. A missing folder is empty.
  virtual std::vector<std::string> list(const std::string& folder) = 0;

  /// Copies a file, and verifies the copy. The key must never be given other bytes. What `source`
  /// throws is thrown on.
  virtual void upload(const std::string& key, const ReadableFile& source) = 0;
  /// Writes a small object if the key is free. Returns whether the key now has these bytes, so of
  /// several writers with different bytes, exactly one is told so.
  virtual bool create(const std::string& key, std::string_view bytes) = 0;
  /// An object or an empty folder. It is no error if there is none.
  virtual void remove(const std::string& key) = 0;

 protected:
  Traffic traffic_;

 private:
  const std::string url_;
};

/// Writes, reads and removes an object. Throws StorageError if the store cannot serve Hermod.
void check_access(ObjectStore& store);

// For the stores.

[[noreturn]] void fail_missing(const std::string& url);
[[noreturn]] void fail_cut_short(const std::string& url, std::uint64_t wanted_size);
/// A name beside `key` that no other writer chooses.
std::string temporary_key(const std::string& key);

}  // namespace hermod::storage
