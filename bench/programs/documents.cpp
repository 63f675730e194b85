#include "programs/documents.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>

#include "base/hash.h"

namespace hermod::bench {
namespace {

/// More than fit in one commit, so that no segment or compressor sees a body twice.
constexpr std::size_t kBodies = 200'000;
constexpr std::size_t kBodyBytes = 930;

std::string draw_word(Dice& dice) {
  std::string word(3 + dice() % 7, ' ');
  for (char& letter : word) {
    letter = static_cast<char>('a' + dice() % 26);
  }
  return word;
}

std::string draw_body(Dice& dice, const std::vector<std::string>& vocabulary) {
  constexpr std::array kLevels = {"INFO", "DEBUG", "WARN", "ERROR"};
  constexpr std::array kStatuses = {200, 204, 304, 404, 429, 500, 503};
  std::string body = fmt::format(
      R"("level":"{}","service":"service-{}","host":"node-{}.internal","region":"region-{}",)"
      R"("path":"/api/{}/{}","status":{},"user_id":{},"bytes":{},"latency_ms":{}.{},"message":")",
      kLevels[skewed(dice, kLevels.size())], skewed(dice, 40), skewed(dice, 600), skewed(dice, 8),
      vocabulary[skewed(dice, 100)], skewed(dice, 50), kStatuses[skewed(dice, kStatuses.size())],
      skewed(dice, 1'000'000), skewed(dice, 500'000), skewed(dice, 2000), dice() % 100);
  while (body.size() < kBodyBytes) {
    body += vocabulary[skewed(dice, vocabulary.size())] + ' ';
  }
  return body + "\"}\n";
}

}  // namespace

std::uint64_t skewed(Dice& dice, std::uint64_t limit) {
  const double fraction = std::uniform_real_distribution<double>()(dice);
  const auto rank = static_cast<std::uint64_t>(std::pow(static_cast<double>(limit) + 1, fraction));
  return std::min(rank, limit) - 1;
}

Documents::Documents() : bodies_(kBodies) {
  Dice dice(1);
  std::vector<std::string> vocabulary(50'000);
  for (std::string& word : vocabulary) {
    word = draw_word(dice);
  }
  for (std::string& body : bodies_) {
    body = draw_body(dice, vocabulary);
  }
}

void Documents::append(std::uint64_t n, std::string& out) const {
  constexpr std::uint64_t kFirstMillisecond = 1'772'323'200'000;
  fmt::format_to(std::back_inserter(out), R"({{"ts":{},"n":{},"id":"{:016x}{:016x}",)",
                 kFirstMillisecond + n, n, hash_integer(n), hash_integer(~n));
  out += bodies_[n % bodies_.size()];
}

}  // namespace hermod::bench
