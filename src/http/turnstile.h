#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>

namespace hermod::http {

/// Lets so many threads in at a time, in the order of their coming. One that has waited long enough
/// goes in regardless, so that those inside can never lock the others out. Any thread may call.
class Turnstile {
 public:
  /// Inside for as long as it lives.
  class Turn {
   public:
    Turn(Turnstile& turnstile, std::chrono::milliseconds patience);
    Turn(const Turn&) = delete;
    ~Turn();

   private:
    Turnstile& turnstile_;
  };

  explicit Turnstile(std::size_t places) : places_(places) {}

 private:
  void wake_first();

  const std::size_t places_;
  std::mutex mutex_;
  std::size_t inside_ = 0;
  std::list<std::condition_variable> waiting_;
};

}  // namespace hermod::http
