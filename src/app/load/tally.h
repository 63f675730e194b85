#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ingest/write.h"

namespace hermod::app {

/// What the server has said about a load so far, in bounded memory. Any thread may call.
class Tally {
 public:
  /// `piece` numbers the requests in the order of the input.
  void add(std::uint64_t piece, std::string_view file, const ingest::WriteReply& reply);
  void warn(const std::vector<std::string>& warnings);

  std::uint64_t accepted() const;
  std::uint64_t rejected() const;

  /// Warnings, and the first rejected rows as `file:line: why`, a line each.
  std::string describe_problems(const std::string& table) const;

 private:
  mutable std::mutex mutex_;
  std::uint64_t accepted_ = 0;
  std::uint64_t rejected_ = 0;
  /// By piece and line.
  std::multimap<std::pair<std::uint64_t, std::uint64_t>, std::string> first_errors_;
  std::set<std::string> warnings_;
};

}  // namespace hermod::app
