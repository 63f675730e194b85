#include "base/suggestion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace hermod {
namespace {

constexpr std::size_t kLongestNameCompared = 128;

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view first, std::string_view second) {
  const std::string from = absl::AsciiStrToLower(std::string(first));
  const std::string to = absl::AsciiStrToLower(std::string(second));
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> current(to.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      current[j] = std::min({replaced, previous[j] + 1, current[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

/// Such as `http.status` for `status`.
const std::string* shortest_containing(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t kShortestPart = 3;
  const std::string part = absl::AsciiStrToLower(std::string(name));
  const std::string* shortest = nullptr;
  for (const std::string& candidate : known) {
    const bool is_shorter = shortest == nullptr || candidate.size() < shortest->size();
    if (part.size() >= kShortestPart && is_shorter &&
        absl::StrContains(absl::AsciiStrToLower(candidate), part)) {
      shortest = &candidate;
    }
  }
  return shortest;
}

}  // namespace

std::string suggestion_for(std::string_view name, std::span<const std::string> known) {
  name = name.substr(0, kLongestNameCompared);
  const std::string* nearest = nullptr;
  std::size_t to_beat = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance =
        edit_distance(name, std::string_view(candidate).substr(0, kLongestNameCompared));
    if (distance < to_beat) {
      to_beat = distance;
      nearest = &candidate;
    }
  }
  nearest = nearest != nullptr ? nearest : shortest_containing(name, known);
  return nearest == nullptr ? "" : fmt::format("; did you mean \"{}\"?", *nearest);
}

}  // namespace hermod
