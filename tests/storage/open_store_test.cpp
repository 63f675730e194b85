#include "storage/remote/open_store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "storage/remote/s3_store.h"
#include "storage/scratch_folder.h"

// Opening a store makes no request, so these reach no server.

namespace hermod::storage {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Values = std::map<std::string, std::string>;

/// The store's URL, or why there is none.
std::string opened(const std::string& url, Values values = {}) {
  values.insert({{"AWS_ACCESS_KEY_ID", "key"}, {"AWS_SECRET_ACCESS_KEY", "hush"}});
  try {
    return open_store(url, [&](const char* name) { return values[name]; })->url();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kBadRequest);
    return error.what();
  }
}

TEST(OpenStore, TakesEachKindOfUrl) {
  for (const char* url : {"s3://bucket", "s3://my.bucket/a b/c+d", "webhdfs://localhost:9870/a",
                          "swebhdfs://localhost:1,[::1]:2"}) {
    EXPECT_EQ(opened(url), url);
    EXPECT_EQ(opened(fmt::format("{}/", url)), url);
  }
  const ScratchFolder folder;
  const std::string url = fmt::format("file://{}/new/a@b", folder.path);
  EXPECT_EQ(opened(url), url);
  check_access(*open_store(url));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path + "/new/a@b"));
}

TEST(OpenStore, NamesWhatIsWrongAndQuotesNoSecret) {
  const std::vector<std::tuple<std::string, Values, std::string>> cases = {
      {"/a/path", {}, "is none of s3://"},
      {"hdfs://localhost:8020/a", {}, "is none of s3://"},
      {"file://relative/path", {}, "is none of s3://"},
      {"s3:///path", {}, "names no bucket"},
      {"s3://localhost:9000/bucket", {}, "AWS_ENDPOINT_URL"},
      {"s3://bucket/a/../b", {}, "'..'"},
      {"s3://bucket/a//b", {}, "'//'"},
      {"s3://key:hush/more@bucket/path", {}, "may hold no '@'"},
      {"webhdfs://localhost:9870/a?delegation=hush", {}, "may hold no '@' or '?'"},
      {"webhdfs://localhost/a", {}, "each NameNode's HTTP address"},
      {"webhdfs://localhost:9870,/a", {}, "each NameNode's HTTP address"},
      {"webhdfs://localhost:99999/a", {}, "each NameNode's HTTP address"},
      {"webhdfs://localhost:9870/100%", {}, "'%'"},
      {"s3://bucket", {{"AWS_ACCESS_KEY_ID", ""}}, "needs AWS_ACCESS_KEY_ID"},
      {"s3://bucket", {{"AWS_REGION", "a/b"}}, "AWS_REGION"},
      {"s3://bucket", {{"AWS_ENDPOINT_URL", "localhost:9000"}}, "AWS_ENDPOINT_URL"},
      {"s3://bucket", {{"AWS_ENDPOINT_URL", "http://key:hush@localhost"}}, "no credentials"},
      {"s3://bucket", {{"AWS_SESSION_TOKEN", "hush\n"}}, "AWS_SESSION_TOKEN holds a line end"},
  };
  for (const auto& [url, values, words] : cases) {
    EXPECT_THAT(opened(url, values), AllOf(HasSubstr(words), Not(HasSubstr("hush"))));
  }
}

TEST(OpenStore, AmazonsBucketsAreHostsUnlessTheirNamesHaveDots) {
  EXPECT_EQ(bucket_url({.bucket = "logs", .region = "eu-west-1"}),
            "https://logs.s3.eu-west-1.amazonaws.com");
  EXPECT_EQ(bucket_url({.bucket = "my.logs", .region = "eu-west-1"}),
            "https://s3.eu-west-1.amazonaws.com/my.logs");
  EXPECT_EQ(bucket_url({.bucket = "logs", .endpoint = "http://localhost:9000"}),
            "http://localhost:9000/logs");
}

}  // namespace
}  // namespace hermod::storage
