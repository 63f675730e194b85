// What tiers give a product search, and what it costs to make them.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/embedded.h"
#include "programs/measure.h"
#include "table/arrange/grades.h"

namespace hermod::bench {
namespace {

constexpr std::uint64_t kProducts = 10'000'000;
constexpr std::uint64_t kCompanies = 50'000;
constexpr std::uint64_t kWords = 50'000;
constexpr int kTitleWords = 6;
constexpr std::uint32_t kShards = 19;
constexpr std::uint64_t kShardedProducts = 1'900'000;
constexpr std::string_view kColumns =
    "id BIGINT, company_id BIGINT, company VARCHAR, city VARCHAR, score DOUBLE, title TEXT";

/// Scores follow a power law. A title has its company's brand, and words by Zipf's law.
Embedded::RowMaker products() {
  return [dice = Dice(1), title = std::string()](std::uint64_t n, std::uint32_t row,
                                                 std::span<DocColumn> columns) mutable {
    const std::uint64_t company = dice() % kCompanies;
    const double score = std::pow(1 - std::uniform_real_distribution<double>()(dice), -1 / 1.2);
    title = fmt::format("brand{}", company);
    for (int word = 0; word < kTitleWords; ++word) {
      title.append(" w").append(fmt::format_int(skewed(dice, kWords)).c_str());
    }
    columns[0].add_slot(row, static_cast<std::int64_t>(n));
    columns[1].add_slot(row, static_cast<std::int64_t>(company));
    columns[2].add_string(row, fmt::format("Company {} Ltd", company));
    columns[3].add_string(row, fmt::format("City {}", company % 997));
    columns[4].add_slot(row, std::bit_cast<std::int64_t>(score));
    columns[5].add_string(row, title);
  };
}

struct Searches {
  double seconds_each = 0;
  std::vector<std::int64_t> found;
};

/// People search for words as often as titles have them.
Searches search(Embedded& database, std::string_view table) {
  constexpr int kSearches = 300;
  Searches searches;
  const double seconds = best_seconds(3, [&] {
    Dice dice(2);
    searches.found.clear();
    for (int count = 0; count < kSearches; ++count) {
      const std::string sql = fmt::format(
          "SELECT id, score FROM {} WHERE match(title, 'w{}') ORDER BY score DESC LIMIT 20", table,
          skewed(dice, kWords));
      database.query(sql, database.settings(), [&](const Batch& rows) {
        const auto* ids = rows.columns[0].values<std::int64_t>();
        searches.found.insert(searches.found.end(), ids, ids + rows.row_count);
      });
    }
  });
  searches.seconds_each = seconds / kSearches;
  return searches;
}

void report_searches(std::string_view what, const Searches& tiered, const Searches& untiered) {
  expect_equal("the equality of the answers", tiered.found == untiered.found, true);
  report(what, untiered.seconds_each / tiered.seconds_each,
         fmt::format("x ({:.3f} ms against {:.3f} ms)", tiered.seconds_each * 1000,
                     untiered.seconds_each * 1000));
}

double megabytes_of(Embedded& database, std::string_view table) {
  const table::SnapshotPtr snapshot = database.database().table(table)->snapshot();
  double bytes = 0;
  for (const table::SegmentEntry& entry : snapshot->segments) {
    bytes += static_cast<double>(entry.bytes);
  }
  return bytes / (1 << 20);
}

void measure_searches(Embedded& database) {
  database.execute(fmt::format("CREATE TABLE untiered ({})", kColumns));
  database.load("untiered", kProducts, products());
  const Searches untiered = search(database, "untiered");

  const double seconds = seconds_of([&] {
    database.execute("CREATE TABLE by_score TIER BY score DESC INTO 8 AS SELECT * FROM untiered");
  });
  report_searches("top 20 with a word: 8 tiers against none", search(database, "by_score"),
                  untiered);
  database.execute(R"(CREATE TABLE clustered TIER BY score DESC INTO 8 CLUSTER BY company_id
                      AS SELECT * FROM untiered)");
  report_searches("the same with CLUSTER BY", search(database, "clustered"), untiered);

  const double by_score = megabytes_of(database, "by_score");
  const double clustered = megabytes_of(database, "clustered");
  report("space that CLUSTER BY saves against the order of scores",
         100 * (1 - clustered / by_score),
         fmt::format("% ({:.0f} MiB against {:.0f} MiB)", clustered, by_score));
  report("refresh: query, sort and build", kProducts / seconds, "rows/s");
}

void report_sampling(const table::Snapshot& snapshot) {
  const table::TableDefinition& definition = *snapshot.definition;
  const auto cut_tiers = [&](std::span<const table::SegmentEntry> segments) {
    const auto boundaries = sort::Boundaries::of_sample(table::sample_grades(segments, definition),
                                                        definition.tiering->tiers);
    expect_equal<std::size_t>("the number of tiers", boundaries.range_count(),
                              definition.tiering->tiers);
  };
  std::vector<std::vector<table::SegmentEntry>> shards(kShards);
  for (const table::SegmentEntry& entry : snapshot.segments) {
    shards[entry.shard].push_back(entry);
  }
  const double once = best_seconds(3, [&] { cut_tiers(snapshot.segments); });
  const double each =
      best_seconds(3, [&] { std::for_each(shards.begin(), shards.end(), cut_tiers); });
  report("one sample against one for each shard", each / once,
         fmt::format("x ({:.1f} ms against {:.1f} ms)", once * 1000, each * 1000));
}

void measure_shards(Embedded& database) {
  database.execute(fmt::format(R"(CREATE TABLE sharded ({}, PRIMARY KEY (id))
                                  TIER BY score DESC INTO 8 CLUSTER BY company_id WITH (shards = {}))",
                               kColumns, kShards));
  database.load("sharded", kShardedProducts, products());
  const table::TablePtr table = database.database().table("sharded");
  report_sampling(*table->snapshot());
  const double seconds = seconds_of([&] { database.execute("REBUILD TABLE sharded"); });

  const table::SnapshotPtr rebuilt = table->snapshot();
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> tier_rows;
  for (const table::SegmentEntry& entry : rebuilt->segments) {
    tier_rows[{entry.shard, entry.tier.value()}] += entry.live_rows();
  }
  expect_equal<std::size_t>("the number of tiers in all shards", tier_rows.size(), kShards * 8);
  const auto [smallest, largest] = std::minmax_element(
      tier_rows.begin(), tier_rows.end(),
      [](const auto& left, const auto& right) { return left.second < right.second; });
  report("largest tier over smallest, in 19 shards with one random sample",
         largest->second / smallest->second, "");
  report("rebuild", kShardedProducts / seconds, "rows/s");
}

}  // namespace

void run_tiers() {
  Embedded database;
  measure_searches(database);
  measure_shards(database);
}

}  // namespace hermod::bench
