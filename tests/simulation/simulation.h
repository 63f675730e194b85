#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fakes/simulated_file_system.h"

namespace hermod::simulation {

using Operation = fakes::SimulatedFileSystem::Operation;

/// A call that makes something durable.
struct Sync {
  Operation operation;
  const std::string& path;
  /// "start", the kind of the job that is running, or nothing.
  std::string_view during;
  /// The operation just before.
  Operation after;
};

struct Settings {
  std::uint64_t seed = 0;
  int crashes = 0;
  /// Tables are also offloaded, to a disk with the same faults, and the machine is sometimes lost.
  bool has_storage = false;
  /// Picks syncs for the disk to leave out.
  std::function<bool(const Sync&)> skips;
};

struct Report {
  /// What was lost, doubled or damaged.
  std::optional<std::string> violation;
  int acknowledged_steps = 0;
  int failed_steps = 0;
  /// Of every operation on the disk, but for RocksDB's reads.
  std::uint64_t trace_hash = 0;
};

/// Runs the real tables, RocksDB included, on a disk that fails, fills up and loses power, and
/// holds them against a model after every recovery. The same settings give the same run.
Report simulate(const Settings& settings);

}  // namespace hermod::simulation
