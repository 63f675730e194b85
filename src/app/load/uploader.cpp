#include "app/load/uploader.h"

#include <random>
#include <utility>

#include "app/load/resend.h"
#include "app/replies.h"
#include "http/url.h"

namespace hermod::app {
namespace {

std::string random_key_prefix() {
  std::random_device entropy;
  return fmt::format("load-{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

}  // namespace

Uploader::Uploader(const http::Endpoint& server, std::string_view table, std::size_t connections,
                   Tally& tally)
    : path_(fmt::format("/v1/tables/{}/rows", http::percent_encode(table))),
      key_prefix_(random_key_prefix()),
      tally_(tally) {
  while (workers_.size() < connections) {
    workers_.emplace_back([this, server] { work(server); });
  }
}

Uploader::~Uploader() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void Uploader::send(ingest::Piece piece) {
  std::unique_lock lock(mutex_);
  wait_until_in_flight(workers_.size() - 1, lock);
  offered_ = std::move(piece);
  ++in_flight_;
  changed_.notify_all();
}

void Uploader::drain() {
  std::unique_lock lock(mutex_);
  wait_until_in_flight(0, lock);
}

void Uploader::wait_until_in_flight(std::size_t at_most, std::unique_lock<std::mutex>& lock) {
  // After a failure the other requests are seen through, so that the tally is the whole truth.
  changed_.wait(lock, [&] { return !offered_ && in_flight_ <= (failure_ ? 0 : at_most); });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void Uploader::work(const http::Endpoint& server) {
  http::Client client(server);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return offered_ || stopping_; });
    if (!offered_) {
      return;
    }
    const ingest::Piece piece = *std::exchange(offered_, std::nullopt);
    const std::uint64_t number = taken_++;
    changed_.notify_all();
    lock.unlock();
    std::exception_ptr failure;
    try {
      upload(client, number, piece);
    } catch (const std::exception& error) {
      failure = std::make_exception_ptr(
          UploadFailed(fmt::format("{}, in the request from line {}: {}", piece.options.origin,
                                   piece.options.first_line, error.what())));
    }
    lock.lock();
    failure_ = failure_ ? failure_ : failure;
    --in_flight_;
    changed_.notify_all();
  }
}

void Uploader::upload(http::Client& client, std::uint64_t number,
                      const ingest::Piece& piece) const {
  const WholeReply reply = send_patiently(
      client, {.target = http::make_target(path_, piece.options.to_settings()),
               .headers = {{"Idempotency-Key", fmt::format("{}-{}", key_prefix_, number)}},
               .body = view_of(piece.body)});
  const std::optional<ingest::WriteReply> written = parse_write_reply(reply.body);
  if (!written) {
    fail_with_reply(reply.status, reply.body);
  }
  tally_.add(number, piece.options.origin, *written);
}

}  // namespace hermod::app
