#include "http/body.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/byte_size.h"
#include "base/error.h"
#include "ingest/decompressor.h"
#include "ingest/limits.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;

/// Long enough for a flush to free memory, and shorter than shippers' time-outs.
constexpr Clock::duration kMaxWaitForMemory = 5s;
/// A body up to this size is part of what a connection costs, so a full budget never keeps out a
/// short statement, such as the one that would free it.
constexpr std::size_t kAlwaysAdmittedBytes = 16 << 10;
constexpr std::size_t kPieceBytes = 64 << 10;

/// Counts a request among those of the process that wait for memory. Behind so many others it would
/// wait in vain, and it is better told at once.
class Waiter {
 public:
  Waiter() : has_place_(++count_ <= kMaxWaiters) {}
  Waiter(const Waiter&) = delete;
  ~Waiter() { --count_; }

  bool has_place() const { return has_place_; }
  static bool any() { return count_ > 0; }

 private:
  static constexpr int kMaxWaiters = 32;
  static inline std::atomic<int> count_ = 0;

  const bool has_place_;
};

class BodyReader {
 public:
  BodyReader(Request& request, const BodyLimit& limit, MemoryBudget& budget)
      : request_(request), limit_(limit), budget_(budget), body_{.memory = Reservation(budget)} {}

  Body read() {
    const ingest::Compression compression =
        ingest::compression_of_header(request_.header("content-encoding").value_or("identity"));
    const std::optional<std::uint64_t> size = request_.head().body_bytes;
    check_size(size.value_or(0));
    if (size && compression == ingest::Compression::kNone) {
      read_in_place(*size);
    } else {
      read_in_pieces(*ingest::Decompressor::create(compression));
    }
    return std::move(body_);
  }

 private:
  void read_in_place(std::size_t size) {
    reserve(size);
    body_.bytes.resize(size);
    for (std::span<char> rest(body_.bytes.data(), size); !rest.empty();) {
      rest = rest.subspan(request_.read_body(rest));
    }
  }

  void read_in_pieces(ingest::Decompressor& decompressor) {
    const ingest::Decompressor::Sink keep = [this](std::string_view bytes) { append(bytes); };
    Bytes piece(kPieceBytes);
    std::uint64_t received = 0;
    while (const std::size_t count = request_.read_body({piece.data(), piece.size()})) {
      received += count;
      check_size(received);
      decompressor.feed({piece.data(), count}, keep);
    }
    decompressor.finish();
  }

  void append(std::string_view bytes) {
    const std::size_t size = body_.bytes.size() + bytes.size();
    check_size(size);
    if (size > body_.memory.bytes()) {
      reserve(std::min({size * 2, limit_.bytes, budget_.limit()}));
    }
    body_.bytes.append(bytes);
  }

  void check_size(std::uint64_t size) const {
    if (size > limit_.bytes) {
      fail(ErrorCode::kTooLarge, "{} may have {} MiB at most; {}", limit_.subject,
           limit_.bytes >> 20, limit_.cure);
    }
    if (size > budget_.limit()) {
      fail(ErrorCode::kTooLarge,
           "{} may have {} at most with this server's memory; {}, or raise --memory",
           limit_.subject, format_byte_size(budget_.limit()), limit_.cure);
    }
  }

  void reserve(std::size_t size) {
    if (size <= kAlwaysAdmittedBytes) {
      body_.memory.force_resize(size);
    } else {
      wait_for_memory(size);
    }
    body_.bytes.reserve(size);
  }

  void wait_for_memory(std::size_t size) {
    const Clock::time_point deadline = Clock::now() + kMaxWaitForMemory;
    std::optional<Waiter> waiter;
    while (!body_.memory.try_resize(size)) {
      if (!waiter) {
        waiter.emplace();
      }
      if (!waiter->has_place() || Clock::now() > deadline || request_.client_has_gone()) {
        fail(ErrorCode::kOverloaded,
             "the server has no memory free for this request; send it again in a moment");
      }
      std::this_thread::sleep_for(10ms);
    }
  }

  Request& request_;
  const BodyLimit& limit_;
  MemoryBudget& budget_;
  Body body_;
};

}  // namespace

bool bodies_wait_for_memory() {
  return Waiter::any();
}

Body read_body(Request& request, const BodyLimit& limit, MemoryBudget& budget) {
  return BodyReader(request, limit, budget).read();
}

Body read_rows(Request& request, MemoryBudget& budget) {
  constexpr BodyLimit kLimit = {.bytes = ingest::kMaxBodyBytes,
                                .subject = "a body, once decompressed,",
                                .cure = "send the rows in several requests, as hermod load does"};
  return read_body(request, kLimit, budget);
}

}  // namespace hermod::http
