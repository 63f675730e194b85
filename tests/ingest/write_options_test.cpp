#include "ingest/write_options.h"

#include <gtest/gtest.h>

namespace hermod::ingest {
namespace {

TEST(WriteOptions, AFilesNameSuggestsItsFormat) {
  for (const char* name : {"a.csv", "A.TSV.gz", "day.1.csv.zst"}) {
    EXPECT_EQ(format_of_file(name), Format::kCsv) << name;
  }
  for (const char* name : {"a.txt", "access.log.2.gz", "access.log-20260301", "/var/log/syslog"}) {
    EXPECT_EQ(format_of_file(name), Format::kText) << name;
  }
  for (const char* name : {"a.ndjson", "a.log.json", "2026", "standard input"}) {
    EXPECT_EQ(format_of_file(name), Format::kJson) << name;
  }
  EXPECT_EQ(format_of_file("app.log", R"({"level": "info"})"), Format::kJson);
  EXPECT_EQ(format_of_file("app.log", "\xef\xbb\xbf{\"n\": 1}"), Format::kJson);
  EXPECT_EQ(format_of_file("a.logfmt"), Format::kLogfmt);
}

TEST(WriteOptions, WhatIsSaidOutranksTheDefault) {
  EXPECT_EQ(WriteOptions::parse({}, Format::kText).format, Format::kText);
  EXPECT_EQ(WriteOptions::parse({{"separator", "tab"}}, Format::kText).format, Format::kCsv);
  EXPECT_EQ(WriteOptions::parse({{"format", "json"}}, Format::kText).format, Format::kJson);
}

}  // namespace
}  // namespace hermod::ingest
