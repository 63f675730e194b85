#include "query/statement/running_statements.h"

#include <algorithm>
#include <chrono>

namespace hermod::query {

RunningStatements::Listing::Listing(RunningStatements& all, std::string_view text,
                                    Timestamp started, QueryContext& context)
    : all_(all) {
  const std::lock_guard lock(all.mutex_);
  entry_ = all.entries_.insert(all.entries_.end(), {++all.last_id_, text, started, &context});
}

RunningStatements::Listing::~Listing() {
  const std::lock_guard lock(all_.mutex_);
  all_.entries_.erase(entry_);
}

std::vector<RunningStatement> RunningStatements::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<RunningStatement> statements;
  for (const Entry& entry : entries_) {
    statements.push_back({.id = entry.id,
                          .text = std::string(statement_excerpt(entry.text)),
                          .started = entry.started,
                          .elapsed_ms = elapsed_ms_of(*entry.context),
                          .rows_scanned = entry.context->stats().rows_scanned,
                          .memory_bytes = entry.context->memory().used()});
  }
  return statements;
}

bool RunningStatements::cancel(std::int64_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.id == id; });
  if (found == entries_.end()) {
    return false;
  }
  found->context->cancel();
  return true;
}

void RunningStatements::cancel_all() {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    entry.context->cancel();
  }
}

std::string_view statement_excerpt(std::string_view text) {
  constexpr std::size_t kExcerptBytes = 1000;
  std::size_t end = std::min(text.size(), kExcerptBytes);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) {
    --end;
  }
  return text.substr(0, end);
}

double elapsed_ms_of(const QueryContext& context) {
  const auto elapsed = QueryContext::Clock::now() - context.started();
  return std::chrono::duration<double, std::milli>(elapsed).count();
}

}  // namespace hermod::query
