#include "metrics/metrics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

namespace hermod::metrics {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t count_series(const std::string& name) {
  const std::string text = scrape();
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find("\n" + name + "{", at + 1)) != std::string::npos;) {
    ++count;
  }
  return count;
}

TEST(Metrics, TablesPastTheBoundAreCountedTogether) {
  count_ingested_rows("say \"hi\"\n", 7);
  for (int table = 0; table < 1000; ++table) {
    count_ingested_rows("t" + std::to_string(table), 1);
  }
  count_ingested_rows("t0", 2);

  EXPECT_EQ(count_series("hermod_ingested_rows_total"), kMaxTableLabels);
  EXPECT_THAT(scrape(), HasSubstr(R"(hermod_ingested_rows_total{table="say \"hi\"\n"} 7)"));
  EXPECT_THAT(scrape(), HasSubstr("hermod_ingested_rows_total{table=\"t0\"} 3\n"));
  EXPECT_THAT(scrape(), HasSubstr("hermod_ingested_rows_total{table=\"_other\"} 802\n"));
}

TEST(Metrics, LevelsAreSummedAndGoWithTheirSampler) {
  const Sampler lasting([](Levels& levels) { levels.add_phase_rows(Phase::kRam, 3); });
  std::optional<Sampler> passing(std::in_place, [](Levels& levels) {
    levels.add_phase_rows(Phase::kRam, 4);
    for (int partition = 0; partition < 600; ++partition) {
      levels.add_source_lag("web", partition, 2);
    }
  });
  EXPECT_THAT(scrape(), HasSubstr("hermod_phase_rows{phase=\"ram\"} 7\n"));
  EXPECT_THAT(scrape(),
              HasSubstr("hermod_source_lag{partition=\"_other\",source=\"_other\"} 200\n"));
  EXPECT_EQ(count_series("hermod_source_lag"), kMaxPartitionLabels + 1);

  passing.reset();
  EXPECT_THAT(scrape(), HasSubstr("hermod_phase_rows{phase=\"ram\"} 3\n"));
  EXPECT_THAT(scrape(), Not(HasSubstr("source=\"web\"")));
}

}  // namespace
}  // namespace hermod::metrics
