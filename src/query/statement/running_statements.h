#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "query/context.h"

namespace hermod::query {

/// A row of `_queries`.
struct RunningStatement {
  std::int64_t id = 0;
  std::string text;
  Timestamp started = 0;
  double elapsed_ms = 0;
  std::uint64_t rows_scanned = 0;
  std::uint64_t memory_bytes = 0;
};

/// The statements that are running, for `_queries` and KILL QUERY. Any thread may call.
class RunningStatements {
 private:
  struct Entry {
    std::int64_t id = 0;
    std::string_view text;
    Timestamp started = 0;
    QueryContext* context = nullptr;
  };

 public:
  /// Lists a statement for as long as it lives. Borrows the text and the context.
  class Listing {
   public:
    Listing(RunningStatements& all, std::string_view text, Timestamp started,
            QueryContext& context);
    Listing(const Listing&) = delete;
    ~Listing();

   private:
    RunningStatements& all_;
    std::list<Entry>::iterator entry_;
  };

  /// Oldest first.
  std::vector<RunningStatement> list() const;
  /// False if no such statement is running.
  bool cancel(std::int64_t id);
  void cancel_all();

 private:
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  std::int64_t last_id_ = 0;
};

/// The start of a statement, short enough to list or log, cut between characters.
std::string_view statement_excerpt(std::string_view text);

double elapsed_ms_of(const QueryContext& context);

}  // namespace hermod::query
