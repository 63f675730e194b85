#include "app/load/resend.h"

#include <algorithm>
#include <thread>

namespace hermod::app {
namespace {

using namespace std::chrono_literals;

constexpr http::Clock::duration kPatience = 2min;

/// 502 and 504 are a proxy's way of saying that the server is out of reach.
bool may_pass(int status) {
  return status == 408 || status == 429 || (status >= 502 && status <= 504);
}

}  // namespace

WholeReply send_patiently(http::Client& client, const http::ClientRequest& request) {
  const http::Clock::time_point deadline = http::Clock::now() + kPatience;
  for (std::chrono::milliseconds pause = 50ms;; pause = std::min(pause * 2, 1000ms)) {
    const bool is_last_try = http::Clock::now() > deadline;
    try {
      WholeReply reply = {.status = client.send(request).status, .body = client.read_whole_body()};
      if (is_last_try || !may_pass(reply.status)) {
        return reply;
      }
    } catch (const http::ConnectionLost&) {
      if (is_last_try) {
        throw;
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace hermod::app
