#pragma once

#include <atomic>

#include "query/statement/statements.h"

// Tables that are made by a query.
namespace hermod::query {

/// CREATE TABLE AS, for a name that is free. If the query fails, no table is left.
void create_derived_table(const sql::CreateTable& create, Execution& execution);

/// REFRESH. The statement's time-out holds for the query, and not for building what it gives.
void refresh(table::Table& table, Execution& execution);

/// While it lives, it runs the queries of the refreshes that come by schedule.
class ScheduledRefreshes {
 public:
  /// Borrows the services. The queries get these settings, but no time-out.
  ScheduledRefreshes(const Services& services, QuerySettings settings);
  ScheduledRefreshes(const ScheduledRefreshes&) = delete;
  /// Cancels the one that is running, and waits for it.
  ~ScheduledRefreshes();

 private:
  void run(const table::TableDefinition& definition, const table::RowSink& sink,
           const table::CheckRunning& check) const;

  const Services& services_;
  const QuerySettings settings_;
  std::atomic<bool> is_ending_ = false;
};

}  // namespace hermod::query
