#include "app/serve/demo.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <numbers>
#include <random>

#include "base/log.h"
#include "base/time.h"

namespace hermod::app {
namespace {

constexpr const char* kName = "demo_logs";
constexpr int kPartitions = 4;
/// Between lines, on average. The past hour is filled in, and must fit in what the broker keeps.
constexpr std::int64_t kUsualPause = 60 * kOneMillisecond;
/// Traffic rises and falls, and now and then errors are far likelier: something to look into.
constexpr std::int64_t kWaveLength = 37 * kOneMinute;
constexpr std::int64_t kOutageEvery = 25 * kOneMinute;
constexpr std::int64_t kOutageLength = 3 * kOneMinute;
constexpr double kOutageErrorFactor = 25;

struct Event {
  std::string_view service;
  std::string_view level;
  int status;
  double usual_latency_ms;
  /// Followed by a number.
  std::string_view message;
  double weight;
};

constexpr std::array kEvents = {
    Event{"search", "info", 200, 12, "served results from cache for user", 400},
    Event{"search", "info", 200, 85, "cache miss, ranked products for user", 120},
    Event{"cart", "info", 200, 9, "added an item to cart", 220},
    Event{"auth", "info", 200, 30, "login succeeded for user", 110},
    Event{"checkout", "info", 201, 240, "payment accepted for order", 70},
    Event{"auth", "warn", 401, 28, "login failed, wrong password for user", 25},
    Event{"cart", "warn", 404, 4, "no such product", 20},
    Event{"checkout", "warn", 402, 310, "card declined for order", 12},
    Event{"search", "warn", 429, 1, "rate limit reached, retry later for user", 10},
    Event{"checkout", "error", 504, 3000, "timeout waiting for the payment gateway on order", 8},
    Event{"cart", "error", 503, 15, "connection refused by the database for cart", 4},
    Event{"search", "error", 504, 1000, "timeout reading the product index for user", 1},
};

std::discrete_distribution<std::size_t> event_picker(double error_factor) {
  std::vector<double> weights;
  for (const Event& event : kEvents) {
    weights.push_back(event.weight * (event.level == "error" ? error_factor : 1));
  }
  return {weights.begin(), weights.end()};
}

class ShopLog {
 public:
  std::int64_t pause_after(Timestamp time) {
    const double phase = static_cast<double>(time % kWaveLength) / kWaveLength;
    const double traffic = 1 + 0.3 * std::sin(2 * std::numbers::pi * phase);
    return std::llround(kUsualPause * std::exponential_distribution(traffic)(dice_));
  }

  std::string line_at(Timestamp time) {
    auto& pick_event = time % kOutageEvery < kOutageLength ? pick_in_outage_ : pick_usually_;
    const Event& event = kEvents[pick_event(dice_)];
    return fmt::format(
        R"({{"ts":"{0}","service":"{1}","host":"{1}-{2}","level":"{3}","status":{4},)"
        R"("latency_ms":{5:.1f},"trace_id":"{6:016x}","message":"{7} {8}"}})",
        format_time(time - time % kOneMillisecond), event.service, 1 + dice_() % 4, event.level,
        event.status, event.usual_latency_ms * spread_(dice_), dice_(), event.message,
        dice_() % 50'000);
  }

 private:
  std::mt19937_64 dice_{std::random_device()()};
  std::discrete_distribution<std::size_t> pick_usually_ = event_picker(1);
  std::discrete_distribution<std::size_t> pick_in_outage_ = event_picker(kOutageErrorFactor);
  std::lognormal_distribution<double> spread_{0, 0.4};
};

void drop_source(ingest::Sources& sources) {
  for (const std::string& source : sources.names_writing_to(kName)) {
    if (source == kName) {
      sources.drop(source);
    }
  }
}

}  // namespace

Demo::Demo(Node& node) : node_(node) {
  broker_.create_topic(kName, kPartitions);
  // A demo that was killed has left its source behind, with a broker that is no more.
  drop_source(node_.sources());
  node_.sources().create(kName, kName, {{"brokers", broker_.address()}, {"topic", kName}});
  producer_ = std::jthread([this](const std::stop_token& stop) { produce(stop); });
}

Demo::~Demo() {
  try {
    drop_source(node_.sources());
  } catch (const std::exception& error) {
    log::warn("the demo's source was not dropped: {}", error.what());
  }
}

void Demo::produce(const std::stop_token& stop) const {
  try {
    ingest::Producer producer(broker_.address(), kName);
    ShopLog shop;
    Timestamp next = current_time() - kOneHour;
    while (!stop.stop_requested()) {
      const Timestamp now = current_time();
      for (; next < now; next += shop.pause_after(next)) {
        producer.send({.value = shop.line_at(next)});
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  } catch (const std::exception& error) {
    log::error("the demo's logs have stopped: {}", error.what());
  }
}

void print_demo_guide(std::string_view url) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  fmt::print(R"(
Logs are flowing through Kafka into the table demo_logs. Search them in a browser:

  {0}

Or paste this in another terminal:

  curl '{0}/v1/sql?format=csv' -d "
    SELECT service, count(*) AS errors, max(ts) AS latest FROM demo_logs
    WHERE match(message, 'timeout OR refused') GROUP BY service ORDER BY errors DESC"

Or open a shell, and try SELECT * FROM demo_logs ORDER BY ts DESC LIMIT 5;

  {1} sql --url {0}

Ctrl-C stops the demo.
)",
             url, program);
  std::fflush(stdout);
}

}  // namespace hermod::app
