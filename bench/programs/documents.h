#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::bench {

using Dice = std::mt19937_64;

/// An integer below `limit`, with a chance that falls as 1/n: Zipf's law.
std::uint64_t skewed(Dice& dice, std::uint64_t limit);

/// JSON documents: a time, a unique id, a dozen labels and numbers, and a message of words from a
/// vocabulary of 50,000. Their bodies are drawn ahead, so that making one costs little.
class Documents {
 public:
  static constexpr std::string_view kColumns = R"((
      ts TIMESTAMP, n BIGINT, id VARCHAR, level VARCHAR, service VARCHAR, host VARCHAR,
      region VARCHAR, path VARCHAR, status BIGINT, user_id BIGINT, bytes BIGINT, latency_ms DOUBLE,
      message TEXT) PARTITION BY DAY(ts))";

  /// Sizes in bytes: with about 100 words, and with about 12.
  static constexpr std::size_t kLarge = 1000;
  static constexpr std::size_t kLogLine = 350;

  explicit Documents(std::size_t bytes = kLarge);

  /// The word of that rank in frequency.
  const std::string& word(std::size_t rank) const { return vocabulary_.at(rank); }
  static std::string id_of(std::uint64_t n);
  static std::uint64_t millisecond_of(std::uint64_t n) { return 1'772'323'200'000 + n; }

  /// Appends document number `n`, as a line.
  void append(std::uint64_t n, std::string& out) const;

 private:
  std::vector<std::string> vocabulary_;
  std::vector<std::string> bodies_;
};

}  // namespace hermod::bench
