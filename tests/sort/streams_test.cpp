#include <gtest/gtest.h>

#include <deque>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "sort/prefix_sort.h"
#include "sort/random_rows.h"
#include "sort/run_merger.h"
#include "sort/sorter.h"
#include "sort/spill_file.h"
#include "sort/top_rows.h"

namespace hermod::sort {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

using Rows = std::vector<std::uint32_t>;

class TermList final : public Dictionary {
 public:
  explicit TermList(const std::set<std::string>& terms) : terms_(terms.begin(), terms.end()) {}
  std::uint32_t size() const override { return static_cast<std::uint32_t>(terms_.size()); }
  std::string_view term(Label label) const override { return terms_.at(label); }

 private:
  std::vector<std::string> terms_;
};

Vector with_labels(const Vector& flat) {
  std::set<std::string> terms;
  for (std::size_t row = 0; row < flat.size(); ++row) {
    terms.emplace(flat.string_at(row));
  }
  const std::vector<std::string> sorted(terms.begin(), terms.end());
  Vector labels = Vector::labelled(flat.type(), flat.size(), std::make_shared<TermList>(terms));
  for (std::size_t row = 0; row < flat.size(); ++row) {
    labels.mutable_values<Label>()[row] =
        std::lower_bound(sorted.begin(), sorted.end(), flat.string_at(row)) - sorted.begin();
    labels.mutable_nulls()[row] = flat.is_null(row) ? 1 : 0;
  }
  return labels;
}

/// In batches of any size; half of the time each has dictionaries of its own.
std::deque<Batch> split(const Batch& rows, RandomRows& random) {
  const bool use_labels = random.below(2) == 0;
  const std::size_t largest = random.below(2) == 0 ? 30 : 700;
  std::deque<Batch> batches;
  for (std::size_t first = 0; first < rows.row_count; first += batches.back().row_count) {
    batches.push_back(
        rows.slice(first, std::min(1 + random.below(largest), rows.row_count - first)));
    for (Vector& column : batches.back().columns) {
      column = use_labels && is_string(column.type()) ? with_labels(column) : column;
    }
  }
  return batches;
}

class ListedBatches final : public BatchStream {
 public:
  explicit ListedBatches(std::deque<Batch> batches) : batches_(std::move(batches)) {}

  std::vector<Batch> next(std::size_t /*rows*/) override {
    if (batches_.empty()) {
      return {};
    }
    std::vector<Batch> front{batches_.front()};
    batches_.pop_front();
    return front;
  }

 private:
  std::deque<Batch> batches_;
};

/// Checks that every value is that of the row which the last column names, and lists those rows.
void note_rows(const Batch& batch, const Batch& source, Rows& rows) {
  for (std::size_t row = 0; row < batch.row_count; ++row) {
    rows.push_back(static_cast<std::uint32_t>(batch.columns.back().slot_at(row)));
    for (std::size_t column = 0; column < source.columns.size(); ++column) {
      ASSERT_EQ(batch.columns[column].value_at(row), source.columns[column].value_at(rows.back()));
    }
  }
}

Rows read_rows(BatchStream& stream, const Batch& source) {
  Rows rows;
  PacedReader(stream, 64 * kMebibyte).for_each([&](const Batch& batch) {
    EXPECT_GT(batch.row_count, 0U);
    note_rows(batch, source, rows);
  });
  return rows;
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

class Streams : public testing::Test {
 protected:
  /// Makes rows, keys and ranks.
  RandomRows start(std::uint64_t seed, std::size_t row_count) {
    RandomRows random(seed);
    request.keys = random.keys(2 + random.below(2));
    rows = random.batch(row_count, request.keys.size());
    request.output_columns = rows.columns.size();
    request.wanted = random.ranks(row_count);
    request.workers = Workers(pool);
    return random;
  }

  Rows expected() const { return stable_order(rows, request.keys, request.wanted); }

  ThreadPool pool{3};
  MemoryBudget memory{64 * kMebibyte};
  SortResources resources{.memory = &memory, .spill_directory = testing::TempDir()};
  SortRequest request;
  Batch rows;
};

TEST_F(Streams, SorterAgreesWithStableSortInMemoryAndInSeveralPasses) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    RandomRows random = start(seed, seed * 20);
    resources.run_rows = seed % 2 == 0 ? kMaxOrderedRows : 1 + random.below(200);
    Sorter sorter(request, resources, seed % 3 == 0 ? KeySpread::kFewDistinct : KeySpread::kAny);
    for (const Batch& batch : split(rows, random)) {
      sorter.add(batch);
    }
    ASSERT_EQ(read_rows(*sorter.finish(), rows), expected()) << seed;
    ASSERT_EQ(memory.used(), 0U);
  }
}

TEST_F(Streams, CollectorKeepsEveryRowHoweverOftenItGrows) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomRows random = start(seed, 1 + seed * 200);
    RowCollector collector(std::size_t{100} << (seed % 16), Workers(pool));
    for (int round = 0; round < 2; ++round) {
      for (const Batch& batch : split(rows, random)) {
        collector.add(batch, batch.row_count * 50);
      }
      Rows collected;
      note_rows(collector.take(), rows, collected);
      ASSERT_EQ(collected, stable_order(rows, {})) << seed;
    }
  }
}

TEST_F(Streams, SorterStaysInsideItsBudgetAndClosesItsFiles) {
  constexpr std::int64_t kRows = 400'000;
  MemoryBudget small(kMebibyte);
  resources.memory = &small;
  const std::ptrdiff_t descriptors = open_descriptors();
  Sorter sorter({.keys = {{0}}, .output_columns = 1}, resources);
  for (std::int64_t first = 0; first < kRows; first += 1000) {
    Vector column(Type::kBigint, 1000);
    for (std::int64_t row = 0; row < 1000; ++row) {
      column.mutable_values<std::int64_t>()[row] = (first + row) * 7919 % kRows;
    }
    sorter.add({1000, {column}});
    ASSERT_LE(small.used(), small.limit());
  }
  BatchStreamPtr sorted = sorter.finish();
  EXPECT_GE(sorter.spilled_runs(), 10U);
  EXPECT_EQ(open_descriptors(), descriptors + 1);
  std::int64_t next = 0;
  PacedReader(*sorted, small.limit() / 16).for_each([&](const Batch& batch) {
    ASSERT_LE(small.used(), small.limit());
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      ASSERT_EQ(batch.columns[0].slot_at(row), next++);
    }
  });
  EXPECT_EQ(next, kRows);
  sorted = nullptr;
  EXPECT_EQ(open_descriptors(), descriptors);
}

TEST_F(Streams, SorterWithNowhereToSpillRefuses) {
  MemoryBudget small(kMebibyte);
  Sorter sorter({.keys = {{0}}, .output_columns = 1}, {.memory = &small});
  const Batch batch = RandomRows(0).batch(20'000, 0);
  sorter.add(batch);
  try {
    sorter.add(batch);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kMemoryLimit);
  }
}

TEST_F(Streams, MergedRunsAgreeWithStableSort) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    RandomRows random = start(seed, seed == 0 ? 40'000 : seed * 60);
    const bool overlapping = seed % 3 != 1;
    const Batch arranged = overlapping ? rows : rows.take(stable_order(rows, request.keys));
    std::vector<sort::Run> runs;
    for (std::size_t first = 0, count = 0; first < rows.row_count; first += count) {
      count = std::min(1 + random.below(rows.row_count / 3), rows.row_count - first);
      const Batch part = arranged.slice(first, count);
      const Batch run = part.take(stable_order(part, request.keys));
      runs.push_back({std::make_unique<ListedBatches>(split(run, random))});
      if (random.below(4) != 0) {
        runs.back().floor = run.columns[0].slice(0, 1);
      }
    }
    runs.push_back({std::make_unique<ListedBatches>(std::deque<Batch>())});
    ASSERT_EQ(read_rows(*merge_runs(std::move(runs), request), rows), expected()) << seed;
  }
}

TEST_F(Streams, SortWithinPrefixAgreesWithStableSort) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomRows random = start(seed, seed == 3 ? 40'000 : seed * 200);
    resources.run_rows = seed % 2 == 0 ? 500 : kMaxOrderedRows;
    const Batch by_prefix = rows.take(stable_order(rows, SortKeys(request.keys).first(1)));
    auto input = std::make_unique<ListedBatches>(split(by_prefix, random));
    const BatchStreamPtr sorted = sort_within_prefix(std::move(input), 1, request, resources);
    ASSERT_EQ(read_rows(*sorted, rows), expected()) << seed;
  }
}

TEST_F(Streams, TopRowsAgreeWithStableSort) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    RandomRows random = start(seed, seed * 6);
    request.keys.resize(1 + random.below(request.keys.size()));
    request.wanted = {0, 1 + random.below(40)};
    TopRows top(request.keys, request.wanted.end);
    for (const Batch& batch : split(rows, random)) {
      top.add(top.contenders(batch.take(top.screen(batch.columns[0]))));
    }
    Rows first;
    note_rows(top.sorted(), rows, first);
    ASSERT_EQ(first, expected()) << seed;
  }
}

TEST(SpillFile, ReadsBlocksBackInAnyOrder) {
  SpillFile file(testing::TempDir());
  const SpillBlock first = file.write("first");
  const SpillBlock no_columns = file.write_batch({.row_count = 7});
  const SpillBlock second = file.write("second");
  EXPECT_EQ(view_of(file.read(second)), "second");
  EXPECT_EQ(view_of(file.read(first)), "first");
  EXPECT_EQ(file.read_batch(no_columns).row_count, 7U);
}

TEST(SpillFile, NamesADirectoryThatIsMissing) {
  try {
    const SpillFile file("/no/such/directory");
    FAIL();
  } catch (const Error& error) {
    EXPECT_NE(std::string_view(error.what()).find("/no/such/directory"), std::string_view::npos);
  }
}

}  // namespace
}  // namespace hermod::sort
