#include "index/format/lane_packing.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>
#include <random>
#include <vector>

namespace hermod::index {
namespace {

void check_width(std::uint32_t width, std::mt19937_64& dice) {
  const std::uint32_t count = 1 + dice() % kBlockRows;
  const std::uint32_t largest = (std::uint64_t{1} << width) - 1;
  const std::uint32_t low = dice() & largest;
  const std::uint32_t span = (largest - low) / 2;
  std::array<std::uint32_t, kBlockRows> values{};
  RowMask in_range;
  std::vector<std::uint32_t> expected;
  for (std::uint32_t row = 0; row < count; ++row) {
    values[row] = dice() & largest;
    if (values[row] - low <= span) {
      in_range.set(row);
      expected.push_back(values[row] + 7);
    }
  }
  Bytes bytes;
  pack_lanes(values.data(), count, width, bytes);
  const LanePacked packed{bytes.data(), count, width};

  RowMask selected = select_packed(packed, low, span);
  selected &= RowMask::first(count);
  EXPECT_EQ(selected.words, in_range.words);
  std::vector<std::uint32_t> unpacked(kBlockRows + kLanes);
  unpack_selected(packed, in_range, 7, unpacked.data());
  unpacked.resize(expected.size());
  EXPECT_EQ(unpacked, expected);
}

TEST(LanePacking, SelectsAndUnpacksAlikeWithEachInstructionSet) {
  std::mt19937_64 dice(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::uint32_t width = 1; width <= 32; ++width) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", width " << width);
      check_width(width, dice);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace hermod::index
