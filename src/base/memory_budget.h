#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <utility>

namespace hermod {

/// A ceiling on bytes, counted before they are taken. Bytes count against every ancestor too.
/// Any thread may call.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t limit, MemoryBudget* parent = nullptr)
      : limit_(limit), parent_(parent) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }

  /// Takes nothing and returns false if this budget or an ancestor has no room.
  [[nodiscard]] bool try_take(std::size_t bytes);
  /// For memory that already exists and cannot be refused. May pass the limit.
  void force_take(std::size_t bytes);
  void give_back(std::size_t bytes);

  /// Asked to free about so many bytes before a request is refused. Set before any use.
  void set_reclaimer(std::function<void(std::size_t bytes)> reclaim) {
    reclaim_ = std::move(reclaim);
  }

 private:
  bool try_take_here(std::size_t bytes);

  const std::size_t limit_;
  MemoryBudget* const parent_;
  std::atomic<std::size_t> used_ = 0;
  std::function<void(std::size_t)> reclaim_;
};

/// Bytes held from a budget until destruction. One thread at a time.
class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(MemoryBudget& budget) : budget_(&budget) {}
  Reservation(Reservation&& other) noexcept
      : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation() { force_resize(0); }

  std::size_t bytes() const { return bytes_; }
  /// Keeps its size and returns false if there is no room. Shrinking always works.
  [[nodiscard]] bool try_resize(std::size_t bytes);
  [[nodiscard]] bool try_grow(std::size_t bytes) { return try_resize(bytes_ + bytes); }
  void force_resize(std::size_t bytes);

 private:
  MemoryBudget* budget_ = nullptr;
  std::size_t bytes_ = 0;
};

/// How a server divides `--memory`. The shares overlap, so an idle use lends its room to a busy
/// one, but none can starve another: the cache is evicted for the rest, and those fit together.
struct MemoryPlan {
  explicit MemoryPlan(std::size_t ceiling);

  /// The ceiling, less a margin for code, stacks and the allocator's slack.
  MemoryBudget total;
  /// Pages of files and decompressed text.
  MemoryBudget cache;
  /// Request bodies, doclists, buffers and segments in RAM.
  MemoryBudget ingest;
  /// The parent of each query's own budget.
  MemoryBudget queries;
  /// Merges and other periodic jobs.
  MemoryBudget jobs;
};

}  // namespace hermod
