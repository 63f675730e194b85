#include "storage/file_system.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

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

TEST(MakeDirectories, TakesAnEmptyOneWhoseParentCannotBeRead) {
  namespace fs = std::filesystem;
  const fs::path parent = fs::path(testing::TempDir()) / ("closed-" + std::to_string(::getpid()));
  fs::create_directories(parent / "data");
  fs::permissions(parent / "data", fs::perms::all);
  fs::permissions(parent, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec);
  const auto make_as_a_plain_user = [&] {
    constexpr uid_t kNobody = 65534;
    std::ignore = ::setuid(kNobody);
    make_directories(local_file_system(), parent / "data");
    std::_Exit(0);
  };
  EXPECT_EXIT(make_as_a_plain_user(), testing::ExitedWithCode(0), "");
  fs::permissions(parent, fs::perms::owner_all);
  fs::remove_all(parent);
}

}  // namespace
}  // namespace hermod::storage
