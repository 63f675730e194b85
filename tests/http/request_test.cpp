#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "base/error.h"
#include "http/client.h"
#include "http/site_guard.h"
#include "http/statement_request.h"
#include "http/url.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(HasSubstr(text));
}

StatementRequest from_query_string(std::string_view query) {
  StatementRequest request;
  request.apply_options(parse_query_string(query));
  return request;
}

StatementRequest from_json(std::string_view json) {
  StatementRequest request;
  request.apply_json(Bytes(json));
  return request;
}

TEST(Url, TakesWhatPeopleType) {
  EXPECT_THAT(parse_query_string("q=a>1+AND+b='50%'%20%2B%2&&flag"),
              ElementsAre(Pair("q", "a>1 AND b='50%' +%2"), Pair("flag", "")));
}

TEST(Url, AnyBytesSurviveATarget) {
  std::mt19937 dice(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string value(dice() % 12, ' ');
    std::generate(value.begin(), value.end(), [&] { return static_cast<char>(dice()); });
    const Fields options = {{"a" + value, value}, {"b", value}};
    EXPECT_EQ(parse_query_string(make_target("", options).substr(1)), options);
  }
}

TEST(Address, IsAHostAndAPort) {
  EXPECT_EQ(Address::parse("[::1]:7440").host, "::1");
  EXPECT_EQ(Address::parse("localhost:65535").port, 65535);
  for (const char* bad :
       {"", "7440", ":7440", "host", "host:", "host:65536", "host:1x", "::1:80"}) {
    EXPECT_THAT([&] { Address::parse(bad); }, fails_with("HOST:PORT")) << bad;
  }
}

TEST(Address, KnowsLoopback) {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "::1", "LocalHost"}) {
    EXPECT_TRUE(is_loopback(host)) << host;
  }
  for (const char* host : {"0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example", "0"}) {
    EXPECT_FALSE(is_loopback(host)) << host;
  }
}

TEST(Endpoint, ReadsAUrl) {
  const Endpoint endpoint = Endpoint::parse("http://[::1]/hermod/", "");
  EXPECT_EQ(endpoint.address.to_string(), "[::1]:80");
  EXPECT_EQ(endpoint.path_prefix, "/hermod");
  EXPECT_THAT([] { Endpoint::parse("localhost:7440", ""); }, fails_with("http://"));
  EXPECT_THAT([] { Endpoint::parse("http://localhost", "a\r\nb: c"); }, fails_with("token"));
}

TEST(StatementRequest, ReadsOptions) {
  const StatementRequest request = from_query_string("timeout=2m&memory=64MB&threads=1&plan=plain");
  EXPECT_EQ(request.options.timeout, 120s);
  EXPECT_EQ(request.options.memory_bytes, 64'000'000);
  EXPECT_EQ(request.options.threads, 1);
  EXPECT_TRUE(request.options.plain_plan);
  EXPECT_EQ(from_query_string("timeout=0.5").options.timeout, 500ms);
  EXPECT_EQ(from_query_string("memory=1.5+GiB").options.memory_bytes, 3U << 29);
}

TEST(StatementRequest, NamesABadOption) {
  EXPECT_THAT([] { from_query_string("timout=1s"); }, fails_with("did you mean \"timeout\""));
  for (const std::string bad : {"timeout=soon", "timeout=-1s", "memory=lots", "memory=-1MB",
                                "memory=1e30", "memory=nan", "threads=0", "plan=clever"}) {
    EXPECT_THAT([&] { from_query_string(bad); }, fails_with(bad.substr(0, bad.find('=')))) << bad;
  }
}

TEST(StatementRequest, KeepsTheTypesOfParameters) {
  const StatementRequest request =
      from_json(R"({"params": [9007199254740993, 1.5, "';--", true, null], "sql": "SELECT ?"})");
  EXPECT_EQ(request.sql, "SELECT ?");
  EXPECT_EQ(
      request.options.parameters,
      (std::vector{Value::bigint(9'007'199'254'740'993), Value::real(1.5), Value::string("';--"),
                   Value::boolean(true), Value::null(Type::kVarchar)}));
  EXPECT_THAT([] { from_json("SELECT 1"); }, fails_with("text/plain"));
  EXPECT_THAT([] { from_json(R"({"query": "SELECT 1"})"); }, fails_with("query"));
  EXPECT_THAT([] { from_json(R"({"params": [1, [2]]})"); }, fails_with("parameter 2"));
  EXPECT_THAT([] { from_json(R"({"params": [9223372036854775808]})"); }, fails_with("BIGINT"));
}

TEST(SiteGuard, AdmitsToolsAndTheServersOwnPages) {
  const SiteGuard guard({"logs.example"});
  for (const Fields& headers : std::vector<Fields>{
           {},
           {{"host", "[::1]:7440"}},
           {{"host", "LOGS.example"}},
           {{"host", "localhost:7440"}, {"sec-fetch-site", "none"}},
           {{"host", "127.0.0.1:7440"}, {"origin", "http://127.0.0.1:7440"}},
           {{"host", "127.0.0.1"},
            {"origin", "https://logs.example"},
            {"sec-fetch-site", "same-origin"}},
       }) {
    EXPECT_NO_THROW(guard.check({.headers = headers})) << testing::PrintToString(headers);
  }
}

TEST(SiteGuard, RefusesOtherSites) {
  const SiteGuard guard({});
  for (const Fields& headers : std::vector<Fields>{
           {{"host", "localhost:7440"}, {"origin", "http://localhost:8080"}},
           {{"host", "localhost:7440"}, {"origin", "null"}},
           {{"host", "localhost:7440"}, {"sec-fetch-site", "cross-site"}},
           {{"host", "localhost:7440"}, {"sec-fetch-site", "same-site"}},
           {{"host", "other.example"}, {"origin", "http://other.example"}},
       }) {
    EXPECT_THROW(guard.check({.headers = headers}), Error) << testing::PrintToString(headers);
  }
}

}  // namespace
}  // namespace hermod::http
