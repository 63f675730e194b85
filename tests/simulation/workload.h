#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "fakes/manual_clock.h"
#include "simulation/expectation.h"

namespace hermod::simulation {

/// Random writes, statements and jobs, each told to the expectation as it turns out. What the
/// database throws is thrown on.
class Workload {
 public:
  Workload(std::uint64_t seed, fakes::ManualClock& clock, Expectation& expectation)
      : random_(seed), clock_(clock), expectation_(expectation) {}

  void step(table::Database& database);
  /// Call when a job starts to write a segment. It may slip in a write and a commit, as another
  /// thread would.
  void race_with_job(table::Database& database);

 private:
  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  std::string any_table_name();

  void create(table::Database& database, const std::string& name);
  void write(table::Table& table);
  void resend(table::Database& database);
  void send(table::Table& table, const Batch& batch);
  void update(table::Table& table);
  void delete_some(table::Table& table);
  void toggle_view(table::Database& database);
  void run_job(const std::function<void()>& job);
  void run_statement(const std::function<void()>& statement, const Expectation::Effect& effect);

  std::mt19937_64 random_;
  fakes::ManualClock& clock_;
  Expectation& expectation_;
  std::vector<Batch> resendable_;
  bool is_in_job_ = false;
};

}  // namespace hermod::simulation
