#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "app/load/tally.h"
#include "http/client.h"
#include "ingest/splitter.h"

namespace hermod::app {

/// A whole request was refused, or never answered. The message names the file and the line.
class UploadFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sends the pieces of a load on connections of its own. Each has an idempotency key, so it is
/// written once however often it must be sent. One thread calls.
class Uploader {
 public:
  Uploader(const http::Endpoint& server, std::string_view table, std::size_t connections,
           Tally& tally);
  /// Waits for the requests in flight.
  ~Uploader();

  /// Waits for a free connection. This and drain() throw UploadFailed for an earlier piece.
  void send(ingest::Piece piece);
  /// Waits until every piece has been answered.
  void drain();

 private:
  void work(const http::Endpoint& server);
  void upload(http::Client& client, std::uint64_t number, const ingest::Piece& piece) const;
  void wait_until_in_flight(std::size_t at_most, std::unique_lock<std::mutex>& lock);

  const std::string path_;
  const std::string key_prefix_;
  Tally& tally_;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// Handed over, and not yet picked up by a worker.
  std::optional<ingest::Piece> offered_;
  std::uint64_t taken_ = 0;
  std::size_t in_flight_ = 0;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace hermod::app
