#include "app/serve/config.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "app/serve/machine.h"
#include "app/serve/temporary_directory.h"
#include "base/byte_size.h"
#include "base/error.h"

namespace hermod::app {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class ConfigTest : public testing::Test {
 protected:
  ~ConfigTest() override { unsetenv("HERMOD_MEMORY"); }

  std::string write(const std::string& name, std::string_view text) const {
    const std::filesystem::path file = root_.path() + "/" + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
    return file;
  }

  TemporaryDirectory root_;
};

TEST_F(ConfigTest, FlagsBeatVariablesWhichBeatTheFile) {
  const std::string file = write("a.toml", R"(
    memory = "1GB"
    threads = 3
    listen = "0.0.0.0:80"
    no_auth = true
    allow_host = ["a.example", "b.example"])");
  const Config config = read_config(file, {});
  EXPECT_EQ(config.memory_bytes, 1'000'000'000);
  EXPECT_EQ(config.threads, 3);
  EXPECT_THAT(config.allowed_hosts, testing::ElementsAre("a.example", "b.example"));

  setenv("HERMOD_MEMORY", "2GB", 1);
  EXPECT_EQ(read_config(file, {}).memory_bytes, 2'000'000'000);
  EXPECT_EQ(read_config(file, {{"memory", "3GB"}}).memory_bytes, 3'000'000'000);
}

TEST_F(ConfigTest, AMistakeIsPlacedAndNamed) {
  for (const auto& [text, message] : {
           std::pair{"\nmemroy = '1GB'",
                     "a.toml:2: there is no setting 'memroy'; did you mean \"memory\""},
           std::pair{"memory = 512", "a.toml:1: memory: '512' is not a size from 64MB"},
           std::pair{"demo = 'maybe'", "true or false"},
           std::pair{"[data]", "a directory"},
           std::pair{"\n\nmemory = 1GB", "a.toml:3"},
           std::pair{"listen = '0.0.0.0:7440'", "--no-auth"},
       }) {
    const std::string file = write("a.toml", text);
    EXPECT_THAT([&] { read_config(file, {}); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
  EXPECT_THAT([&] { read_config(root_.path() + "/none.toml", {}); },
              ThrowsMessage<Error>(HasSubstr("none.toml")));
}

TEST_F(ConfigTest, TheTightestCgroupV2LimitHolds) {
  write("proc/self/cgroup", "0::/pod/container\n");
  write("sys/fs/cgroup/pod/memory.max", "300000000\n");
  write("sys/fs/cgroup/pod/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pod/container/memory.max", "max\n");
  write("sys/fs/cgroup/pod/container/cpu.max", "50000 100000\n");
  const Machine machine = Machine::measure(root_.path());
  EXPECT_EQ(machine.memory_bytes, 300'000'000);
  EXPECT_EQ(machine.cores, 1);
}

TEST_F(ConfigTest, AContainerSeesItsCgroupV1AtTheRoot) {
  const Machine whole = Machine::measure(root_.path());
  write("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "200000000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const Machine machine = Machine::measure(root_.path());
  EXPECT_EQ(machine.memory_bytes, 200'000'000);
  EXPECT_EQ(machine.cores, whole.cores);
}

TEST(ByteSize, ReadsWhatItWrites) {
  for (const char* text : {"0 B", "999 B", "1 KB", "1.5 MB", "512 MB", "2 TB"}) {
    EXPECT_EQ(format_byte_size(parse_byte_size(text).value()), text);
  }
  EXPECT_EQ(format_byte_size(999'999), "1 MB");
  EXPECT_EQ(parse_byte_size("2g"), 2ULL << 30);
}

}  // namespace
}  // namespace hermod::app
