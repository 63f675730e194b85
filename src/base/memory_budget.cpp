#include "base/memory_budget.h"

namespace hermod {

bool MemoryBudget::try_take_here(std::size_t bytes) {
  std::size_t before = used();
  while (before <= limit_ && bytes <= limit_ - before) {
    if (used_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed)) {
      return true;
    }
  }
  return false;
}

bool MemoryBudget::try_take(std::size_t bytes) {
  if (!try_take_here(bytes)) {
    if (!reclaim_ || bytes > limit_) {
      return false;
    }
    reclaim_(bytes + (used() > limit_ ? used() - limit_ : 0));
    if (!try_take_here(bytes)) {
      return false;
    }
  }
  if (parent_ != nullptr && !parent_->try_take(bytes)) {
    used_.fetch_sub(bytes, std::memory_order_relaxed);
    return false;
  }
  return true;
}

void MemoryBudget::force_take(std::size_t bytes) {
  const std::size_t after = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  if (after > limit_ && reclaim_) {
    reclaim_(after - limit_);
  }
  if (parent_ != nullptr) {
    parent_->force_take(bytes);
  }
}

void MemoryBudget::give_back(std::size_t bytes) {
  for (MemoryBudget* budget = this; budget != nullptr; budget = budget->parent_) {
    budget->used_.fetch_sub(bytes, std::memory_order_relaxed);
  }
}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  if (this != &other) {
    force_resize(0);
    budget_ = other.budget_;
    bytes_ = std::exchange(other.bytes_, 0);
  }
  return *this;
}

bool Reservation::try_resize(std::size_t bytes) {
  if (bytes <= bytes_) {
    force_resize(bytes);
    return true;
  }
  if (!budget_->try_take(bytes - bytes_)) {
    return false;
  }
  bytes_ = bytes;
  return true;
}

void Reservation::force_resize(std::size_t bytes) {
  if (bytes > bytes_) {
    budget_->force_take(bytes - bytes_);
  } else if (bytes < bytes_) {
    budget_->give_back(bytes_ - bytes);
  }
  bytes_ = bytes;
}

MemoryPlan::MemoryPlan(std::size_t ceiling)
    : total(ceiling / 100 * 75),
      cache(ceiling / 100 * 50, &total),
      ingest(ceiling / 100 * 30, &total),
      queries(ceiling / 100 * 30, &total),
      jobs(ceiling / 100 * 15, &total) {}

}  // namespace hermod
