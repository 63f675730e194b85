#include "storage/file_system.h"

#include <gtest/gtest.h>

#include "fakes/simulated_file_system.h"

namespace hermod::storage {
namespace {

TEST(MakeDirectories, FinishesWhatAKilledProcessBegan) {
  for (const char* wanted : {"/begun", "/begun/inner"}) {
    fakes::SimulatedFileSystem disk(1);
    disk.make_directory("/begun");
    make_directories(disk, wanted);
    disk.cut_power(fakes::SimulatedFileSystem::Loss::kAllUnsynced);
    EXPECT_EQ(disk.kind_of(wanted), FileSystem::Kind::kDirectory) << wanted;
  }
}

}  // namespace
}  // namespace hermod::storage
