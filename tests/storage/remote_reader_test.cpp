#include "storage/remote/remote_reader.h"

#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "storage/remote/directory_store.h"
#include "storage/remote/http_client.h"
#include "storage/scratch_folder.h"

namespace hermod::storage {
namespace {

constexpr std::uint64_t kPages = 400;

struct Sizes {
  std::size_t threads;
  std::uint64_t disk_pages;
  std::uint64_t memory_pages;
};

class RemoteReaderTest : public testing::Test {
 protected:
  void SetUp() override {
    std::mt19937_64 random(1);
    content_.resize(kPages * kPageBytes - 1000);
    for (std::size_t offset = 0; offset < content_.size(); offset += 500) {
      content_[offset] = static_cast<char>(random());
    }
    MemorySink sink;
    PagedWriter writer(sink);
    writer.append(content_);
    writer.finish();
    whole_ = view_of(sink.bytes);
    store_->upload("file", BytesFile(whole_));
  }

  void start(const Sizes& setup) {
    file_.reset();
    reader_.reset();
    cache_.reset();
    cache_.emplace(budget_.emplace(setup.memory_pages * kPageBytes));
    disk_.emplace(folder_.path + "/cache", setup.disk_pages * kPageBytes);
    reader_.emplace(*store_, *cache_, setup.disk_pages > 0 ? &*disk_ : nullptr, setup.threads);
    file_.emplace(reader_->open("file", whole_.size()), *cache_);
    requests_before_ = store_->traffic().requests;
    bytes_before_ = store_->traffic().bytes_received;
  }

  void read(std::uint64_t offset, std::uint64_t length) {
    length = std::min(length, content_.size() - offset);
    EXPECT_TRUE(PageCursor(*file_).read(offset, length) ==
                std::string_view(content_).substr(offset, length));
  }
  void scan(std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t page = first; page < end; ++page) {
      read(page * kPageBytes, kPageBytes);
    }
  }

  std::uint64_t requests() const { return store_->traffic().requests - requests_before_; }
  std::uint64_t bytes() const { return store_->traffic().bytes_received - bytes_before_; }

  ScratchFolder folder_;
  const std::unique_ptr<ObjectStore> store_ = open_directory(folder_.path + "/store");
  std::string content_;
  std::string whole_;
  std::optional<MemoryBudget> budget_;
  std::optional<BlockCache> cache_;
  std::optional<DiskCache> disk_;
  std::optional<RemoteReader> reader_;
  std::optional<PagedFile> file_;
  std::uint64_t requests_before_ = 0;
  std::uint64_t bytes_before_ = 0;
};

TEST_F(RemoteReaderTest, OpeningTakesOneRequestAndALookUpOnePage) {
  start({.threads = 4, .disk_pages = 1000, .memory_pages = 1000});
  read(content_.size() - 5000, 5000);
  EXPECT_EQ(requests(), 1);
  const std::uint64_t tail = bytes();
  for (const std::uint64_t page : {7, 300, 90, 91}) {
    read(page * kPageBytes + 5, 100);
  }
  EXPECT_EQ(requests(), 5);
  EXPECT_EQ(bytes(), tail + 4 * kPageBytes);
}

TEST_F(RemoteReaderTest, AScanIsJoinedAndFetchesEachByteOnce) {
  for (const std::size_t threads : {0, 4}) {
    start({.threads = threads, .disk_pages = 0, .memory_pages = 1000});
    scan(0, kPages);
    EXPECT_LT(requests(), kPages / 12) << threads;
    // With no disk, the tail comes once for the envelope and once for its content.
    EXPECT_LE(bytes(), whole_.size() + 2 * kPageBytes) << threads;
  }
}

TEST_F(RemoteReaderTest, RequestsRunAheadOfAScanButNotFar) {
  start({.threads = 4, .disk_pages = 1000, .memory_pages = 1000});
  scan(0, 40);
  while (bytes() < 80 * kPageBytes) {
    std::this_thread::yield();
  }
  file_.reset();
  reader_.reset();
  EXPECT_LE(bytes(), 125 * kPageBytes);
}

TEST_F(RemoteReaderTest, ThreadsThatWantTheSamePagesShareTheRequests) {
  start({.threads = 4, .disk_pages = 1000, .memory_pages = 1000});
  std::vector<std::jthread> threads;
  for (int count = 0; count < 4; ++count) {
    threads.emplace_back([&] { scan(0, kPages); });
  }
  threads.clear();
  EXPECT_EQ(bytes(), whole_.size());
}

TEST_F(RemoteReaderTest, TheDiskServesARestartUntilTheFileIsForgotten) {
  const Sizes setup{.threads = 2, .disk_pages = 1000, .memory_pages = 50};
  start(setup);
  scan(0, kPages);
  start(setup);
  scan(0, kPages);
  EXPECT_EQ(requests(), 0);
  reader_->forget("file", whole_.size());
  start(setup);
  scan(0, kPages);
  EXPECT_EQ(bytes(), whole_.size());
}

TEST_F(RemoteReaderTest, WrongBytesAreNotKeptOnceTheStorageHasTheRightOnes) {
  for (const std::size_t offset : {std::size_t{7}, whole_.size() - 30}) {
    std::string damaged = whole_;
    damaged[offset] ^= 1;
    store_->upload("file", BytesFile(damaged));
    const Sizes setup{.threads = 0, .disk_pages = 1000, .memory_pages = 50};
    start(setup);
    reader_->forget("file", whole_.size());
    EXPECT_THROW(read(0, 100), Error);
    store_->upload("file", BytesFile(whole_));
    start(setup);
    read(0, 100);
  }
}

TEST_F(RemoteReaderTest, AScanLargerThanTheMemoryLeavesTheHotPages) {
  start({.threads = 2, .disk_pages = 0, .memory_pages = 200});
  const auto look_up = [&] {
    const std::uint64_t before = bytes_read_by_thread();
    for (const std::uint64_t page : {0, 5, 10, 15}) {
      read(page * kPageBytes, 10);
    }
    return bytes_read_by_thread() - before;
  };
  ASSERT_GT(look_up(), 0);
  ASSERT_EQ(look_up(), 0);
  scan(20, kPages);
  EXPECT_EQ(look_up(), 0);
}

TEST_F(RemoteReaderTest, AnOutageFailsOnlyWhatIsNotCachedAndThenPasses) {
  start({.threads = 4, .disk_pages = 1000, .memory_pages = 1000});
  reader_->keep_tail("file", BytesFile(whole_));
  std::filesystem::rename(folder_.path + "/store", folder_.path + "/away");
  read(content_.size() - 5000, 5000);
  for (std::uint64_t page = 0; page < 10; ++page) {
    EXPECT_THROW(scan(page, page + 1), StorageError);
  }
  std::filesystem::rename(folder_.path + "/away", folder_.path + "/store");
  scan(0, kPages);
}

TEST_F(RemoteReaderTest, AnyReadsGiveTheFilesBytesThroughCachesOfAnySize) {
  for (const Sizes setup : {Sizes{0, 0, 0}, {4, 0, 8}, {4, 8, 8}, {2, 100, 1000}, {4, 1000, 30}}) {
    start(setup);
    std::vector<std::jthread> threads;
    for (int seed = 0; seed < 3; ++seed) {
      threads.emplace_back([&, seed] {
        std::mt19937_64 random(seed);
        for (int count = 0; count < 40; ++count) {
          read(random() % content_.size(), random() % (1 << (random() % 20)));
        }
      });
    }
  }
}

}  // namespace
}  // namespace hermod::storage
