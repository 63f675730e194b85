#include "storage/remote/disk_cache.h"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "storage/scratch_folder.h"

namespace hermod::storage {
namespace {

using Kind = DiskCache::Kind;

constexpr std::uint64_t kSlots = 40;

std::string block_of(DiskCache::Key key) {
  return fmt::format("the block of key {} ends here", key);
}

class DiskCacheTest : public testing::Test {
 protected:
  void SetUp() override { reopen(kSlots); }

  void reopen(std::uint64_t slots) { cache_.emplace(folder_.path, slots * kPageBytes); }

  void write(DiskCache::Key first, DiskCache::Key last, Kind kind = Kind::kBody) {
    for (DiskCache::Key key = first; key <= last; ++key) {
      cache_->write(key, kind, block_of(key));
    }
  }

  /// A hit must have the right bytes.
  int hits(DiskCache::Key first, DiskCache::Key last) {
    int count = 0;
    for (DiskCache::Key key = first; key <= last; ++key) {
      std::string bytes(block_of(key).size(), '\0');
      if (cache_->read(key, bytes)) {
        EXPECT_EQ(bytes, block_of(key));
        ++count;
      }
    }
    return count;
  }

  ScratchFolder folder_;
  const std::string blocks_ = folder_.path + "/blocks.1";
  std::optional<DiskCache> cache_;
};

TEST_F(DiskCacheTest, KeepsTheNewestWithinItsSize) {
  write(1, 100);
  EXPECT_EQ(hits(1, 60), 0);
  EXPECT_EQ(hits(61, 100), kSlots);
  EXPECT_LE(std::filesystem::file_size(blocks_), kSlots * kPageBytes);
}

TEST_F(DiskCacheTest, AScanEvictsNeitherHotBlocksNorTails) {
  write(1, 10);
  ASSERT_EQ(hits(1, 10), 10);
  write(11, 15, Kind::kTail);
  write(100, 1000);
  EXPECT_EQ(hits(1, 15), 15);
}

TEST_F(DiskCacheTest, TailsTakeAboutAQuarterOfAFullCache) {
  write(1, kSlots);
  write(101, 200, Kind::kTail);
  EXPECT_EQ(hits(101, 200), kSlots / 4 + 1);
}

TEST_F(DiskCacheTest, OutlastsARestartAndAChangeOfSize) {
  write(1, 5, Kind::kTail);
  write(6, 30);
  reopen(kSlots);
  EXPECT_EQ(hits(1, 30), 30);
  reopen(20);
  EXPECT_EQ(hits(1, 30), 20);
  EXPECT_LE(std::filesystem::file_size(blocks_), 20 * kPageBytes);
  write(100, 200);
  EXPECT_EQ(hits(1, 5), 5);
}

TEST_F(DiskCacheTest, ADamagedOrLostBlockIsAMissAndCanBeWrittenAgain) {
  write(1, 3);
  std::fstream(blocks_).put('?');
  std::filesystem::resize_file(blocks_, 2 * kPageBytes);
  reopen(kSlots);
  EXPECT_EQ(hits(1, 3), 1);
  write(1, 3);
  EXPECT_EQ(hits(1, 3), 3);
}

TEST_F(DiskCacheTest, AnErasedBlockLeavesNoBytes) {
  write(1, 2);
  cache_->erase(1);
  reopen(kSlots);
  EXPECT_FALSE(cache_->contains(1));
  const std::string bytes = (std::ostringstream() << std::ifstream(blocks_).rdbuf()).str();
  EXPECT_EQ(bytes.find(block_of(1)), std::string::npos);
  EXPECT_NE(bytes.find(block_of(2)), std::string::npos);
}

}  // namespace
}  // namespace hermod::storage
