#include "app/load/tally.h"

#include <fmt/core.h>

#include "app/wording.h"
#include "base/conversion.h"
#include "base/printable.h"

namespace hermod::app {
namespace {

/// A screenful. `_rejects` has the rest.
constexpr std::size_t kMaxListed = 20;

}  // namespace

void Tally::add(std::uint64_t piece, std::string_view file, const ingest::WriteReply& reply) {
  warn(reply.warnings);
  const std::lock_guard lock(mutex_);
  accepted_ += reply.accepted;
  rejected_ += reply.rejected;
  for (const ingest::RowError& error : reply.errors) {
    first_errors_.emplace(std::pair(piece, error.line),
                          fmt::format("{}:{}: {}", file, error.line, error.message));
    if (first_errors_.size() > kMaxListed) {
      first_errors_.erase(std::prev(first_errors_.end()));
    }
  }
}

void Tally::warn(const std::vector<std::string>& warnings) {
  const std::lock_guard lock(mutex_);
  for (const std::string& warning : warnings) {
    if (warnings_.size() < kMaxListed) {
      warnings_.insert(warning);
    }
  }
}

std::uint64_t Tally::accepted() const {
  const std::lock_guard lock(mutex_);
  return accepted_;
}

std::uint64_t Tally::rejected() const {
  const std::lock_guard lock(mutex_);
  return rejected_;
}

std::string Tally::describe_problems(const std::string& table) const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const std::string& warning : warnings_) {
    text += fmt::format("warning: {}\n", printable(warning));
  }
  for (const auto& [place, error] : first_errors_) {
    text += printable(error) + '\n';
  }
  if (rejected_ > 0) {
    text += fmt::format("Rejected {}; see SELECT * FROM _rejects WHERE table_name = {}\n",
                        count_of(rejected_, "row"), to_literal(Value::string(table)));
  }
  return text;
}

}  // namespace hermod::app
