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

  /// From now on it also offloads. Call again for each new data directory.
  void use_storage(table::Database& database);
  void step(table::Database& database);
  /// Drops a table that a query still reads. Its files stay for as long as the result is held.
  table::SnapshotPtr drop_under_a_query(table::Database& database);
  /// Call when a job starts to write a segment. It may slip in a write and a commit, as another
  /// thread would.
  void race_with_job(table::Database& database);

 private:
  struct Target {
    table::Database& database;
    table::Table& table;
  };

  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  std::string any_table_name();

  void create(table::Database& database, const std::string& name);
  void send(const Target& target, const Batch& batch);
  /// For what must change no answer, whether it fails or not. Writes race with it.
  void run_job(const std::function<void()>& job);
  /// For what takes effect wholly or, if it fails, perhaps not at all.
  void run_statement(const std::function<void()>& statement, const Expectation::Effect& effect);

  // The actions, among which step() chooses by weight.
  void write(const Target& target);
  void resend(const Target& target);
  void update(const Target& target);
  void delete_some(const Target& target);
  void commit(const Target& target);
  void flush(const Target& target);
  void optimize(const Target& target);
  void offload(const Target& target);
  /// Runs every periodic job that becomes due.
  void let_time_pass(const Target& target);
  void add_column(const Target& target);
  void drop(const Target& target);
  void toggle_view(const Target& target);
  // arranging.cpp
  void rebuild(const Target& target);
  void toggle_index(const Target& target);
  /// Or rolls back.
  void refresh(const Target& target);

  std::mt19937_64 random_;
  fakes::ManualClock& clock_;
  Expectation& expectation_;
  std::vector<Batch> resendable_;
  bool is_in_job_ = false;
  bool has_storage_ = false;
};

}  // namespace hermod::simulation
