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
/// Of the time, the number and the id.
constexpr std::size_t kHeadBytes = 70;

std::string draw_word(Dice& dice) {
  std::string word(3 + dice() % 7, ' ');
  for (char& letter : word) {
    letter = static_cast<char>('a' + dice() % 26);
  }
  return word;
}

std::string draw_body(Dice& dice, std::size_t bytes, const std::vector<std::string>& vocabulary) {
  constexpr std::array kLevels = {"INFO", "DEBUG", "WARN", "ERROR"};
  constexpr std::array kStatuses = {200, 204, 304, 404, 429, 500, 503};
  std::string body = fmt::format(
      R"("level":"{}","service":"service-{}","host":"node-{}.internal","region":"region-{}",)"
      R"("path":"/api/{}/{}","status":{},"user_id":{},"bytes":{},"latency_ms":{}.{},"message":")",
      kLevels[skewed(dice, kLevels.size())], skewed(dice, 40), skewed(dice, 600), skewed(dice, 8),
      vocabulary[skewed(dice, 100)], skewed(dice, 50), kStatuses[skewed(dice, kStatuses.size())],
      skewed(dice, 1'000'000), skewed(dice, 500'000), skewed(dice, 2000), dice() % 100);
  while (body.size() < bytes) {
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

Documents::Documents(std::size_t bytes) : vocabulary_(50'000), bodies_(kBodies) {
  Dice dice(1);
  for (std::string& word : vocabulary_) {
    word = draw_word(dice);
  }
  for (std::string& body : bodies_) {
    body = draw_body(dice, bytes - kHeadBytes, vocabulary_);
  }
}

std::string Documents::id_of(std::uint64_t n) {
  return fmt::format("{:016x}{:016x}", hash_integer(n), hash_integer(~n));
}

void Documents::append(std::uint64_t n, std::string& out) const {
  fmt::format_to(std::back_inserter(out), R"({{"ts":{},"n":{},"id":"{:016x}{:016x}",)",
                 millisecond_of(n), n, hash_integer(n), hash_integer(~n));
  out += bodies_[n % bodies_.size()];
}

}  // namespace hermod::bench
