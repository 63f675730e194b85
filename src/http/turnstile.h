#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>

namespace hermod::http {

/// Lets so many threads in at a time, in the order of their coming. After a turn its place rests
/// for twice as long, up to a limit, which leaves the cores to other work however short the turns
/// are. One that has waited long enough goes in regardless, so that those inside can never lock the
/// others out. Any thread may call.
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
    std::chrono::steady_clock::time_point entered_;
  };

  explicit Turnstile(std::size_t places) : places_(places) {}

 private:
  void wake_first();

  const std::size_t places_;
  std::mutex mutex_;
  std::size_t inside_ = 0;
  /// The next to come in takes it.
  std::chrono::nanoseconds rest_owed_{};
  std::list<std::condition_variable> waiting_;
};

}  // namespace hermod::http
