#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/schema.h"
#include "base/value.h"
#include "index/covering_index.h"
#include "sort/sampler.h"

namespace hermod::table {

/// How rows are divided so that queries can skip, and retention can drop, whole segments.
struct Partitioning {
  /// The numbers are stored. Times are cut in UTC.
  enum class Unit : std::uint8_t {
    kNone = 0,
    kHour = 1,
    kDay = 2,
    kMonth = 3,
    kYear = 4,
    kValue = 5,
  };

  Unit unit = Unit::kNone;
  ColumnId column = 0;

  bool by_time() const { return unit != Unit::kNone && unit != Unit::kValue; }
  bool operator==(const Partitioning&) const = default;
};

inline constexpr std::uint32_t kMaxTiers = 256;

/// How a rebuild divides rows by rank, so that a search can stop after the best of them.
struct Tiering {
  /// The first tier has the rows that come first in this order.
  SortColumn score;
  std::uint32_t tiers = 0;
  /// Leads the order of the rows within a segment.
  std::optional<ColumnId> cluster_column;

  bool operator==(const Tiering&) const = default;
};

/// What ALTER TABLE SET may change.
struct TableOptions {
  /// How long a synced row may wait for the commit that makes it visible.
  std::chrono::nanoseconds commit_interval = std::chrono::milliseconds(200);
  /// How long a change may wait to be published to storage, and a segment lies on the local disk.
  std::optional<std::chrono::nanoseconds> offload_after;
  /// A partition is dropped so long after its end.
  std::optional<std::chrono::nanoseconds> retention;
  /// How a tiered table's boundaries are found.
  sort::Sampler sampler = sort::Sampler::kRandom;
  /// For a tiered table, and for one made by a query. 0 leaves the job to statements.
  std::chrono::nanoseconds rebuild_every = std::chrono::hours(1);
  std::chrono::nanoseconds refresh_every{0};

  bool operator==(const TableOptions&) const = default;
};

inline constexpr std::uint32_t kMaxShards = 1024;
inline constexpr std::size_t kMaxIndexes = 16;

/// A table may start with no columns at all. The first write that gives it some then also
/// partitions it by day, and orders it, on that write's time column.
struct TableDefinition {
  std::string name;
  SchemaPtr schema = std::make_shared<const Schema>();
  Partitioning partitioning;
  /// The order of rows within each segment. Left empty, it becomes the cluster column and the
  /// score of a tiered table, else the schema's time column, or stays empty: the order of arrival.
  std::vector<SortColumn> order;
  std::uint32_t shards = 1;
  TableOptions options;
  std::optional<Tiering> tiering;
  std::vector<index::CoveringIndex> indexes;
  /// The SELECT whose rows a refresh puts in the table, if there is one.
  std::string query;

  bool has_key() const { return !schema->primary_key.empty(); }
  bool rebuilds_periodically() const { return tiering && options.rebuild_every.count() > 0; }
  bool refreshes_periodically() const { return options.refresh_every.count() > 0; }
  /// Whether it has work to do even while nobody uses it.
  bool has_periodic_jobs() const { return rebuilds_periodically() || refreshes_periodically(); }
};

using DefinitionPtr = std::shared_ptr<const TableDefinition>;

/// Throws kBadRequest or kTypeMismatch, naming what cannot work.
void validate(const TableDefinition& definition);

/// The definition with a schema that extends its own, and with the defaults described above.
TableDefinition with_schema(TableDefinition definition, SchemaPtr schema);

/// A partition as `_segments` shows it: "2026-03-01" for a day, "" if the table has none.
std::string partition_name(const Partitioning& partitioning, const Value& partition);

}  // namespace hermod::table
