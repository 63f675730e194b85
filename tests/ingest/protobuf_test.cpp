#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSchema = R"(
  syntax = "proto3";
  package shop;
  import "google/protobuf/timestamp.proto";
  message Buyer { string name = 1; }
  message Order {
    enum State { NEW = 0; PAID = 1; }
    int64 id = 1;
    Buyer buyer = 2;
    State state = 3;
    float price = 4;
    repeated int32 items = 5;
    map<string, bool> flags = 6;
    bytes blob = 7;
    google.protobuf.Timestamp ts = 8;
    optional uint32 note = 9;
  })";

const std::string kOrder =
    "\x08\x81\x80\x80\x80\x80\x80\x80\x10"  // id: 2^53 + 1
    "\x12\x05\x0a\x03Zoe"                   // buyer
    "\x18\x01"                              // state
    "\x25\xcd\xcc\xcc\x3d"                  // price: 0.1
    "\x2a\x02\x01\x02"                      // items
    "\x32\x05\x0a\x01x\x10\x01"             // flags
    "\x3a\x02\xff\x00"                      // blob
    "\x42\x04\x08\x3c\x10\x07"s;            // ts

class ProtobufTest : public testing::Test {
 protected:
  WriteReply write(const std::string& bytes, const std::string& schema = kSchema,
                   const std::string& type = "shop.Order") {
    return database_.write("t", bytes, {{"schema", schema}, {"message", type}});
  }

  TestDatabase database_;
};

TEST_F(ProtobufTest, EachKindOfFieldWithOrWithoutConfluentsFrame) {
  write(kOrder);
  write("\0\0\0\0\x07\x02\x02"s + kOrder);
  write("\0\0\0\0\x07\0"s);
  EXPECT_EQ(database_.header("t"),
            "id BIGINT | buyer.name VARCHAR | state VARCHAR | price DOUBLE | items VARCHAR | "
            "flags.x BOOLEAN | blob VARCHAR | ts TIMESTAMP");
  const std::string whole =
      "9007199254740993 | Zoe | PAID | 0.1 | [1,2] | true | /wA= | 1970-01-01T00:01:00.000000007Z";
  EXPECT_THAT(
      database_.rows("t"),
      ElementsAre("0 | NULL | NEW | 0.0 | NULL | NULL | '' | 2023-11-14T22:13:20Z", whole, whole));
}

TEST_F(ProtobufTest, AFieldThatTheSchemaLacksIsPointedOut) {
  EXPECT_THAT(write(kOrder + "\x50\x01").warnings, ElementsAre(HasSubstr("shop.Order lacks")));
}

TEST_F(ProtobufTest, OtherBytesAreRejectedAndKept) {
  EXPECT_THAT(write("\x12\xff").errors.at(0).message, HasSubstr("of type shop.Order"));
  EXPECT_THAT(database_.values("_rejects", "raw"), ElementsAre("\x12\\xff"));
}

TEST_F(ProtobufTest, ASchemaThatCannotWorkSaysWhy) {
  EXPECT_THAT(failure_of([&] { write("", kSchema, "shop.Ordre"); }),
              HasSubstr(R"(did you mean "shop.Order")"));
  EXPECT_THAT(failure_of([&] { write("", "syntax = \"proto3\";\nmessage {"); }),
              HasSubstr("line 2"));
  EXPECT_THAT(failure_of([&] { write("", R"(syntax = "proto3"; import "other.proto";)"); }),
              HasSubstr("other.proto"));
  EXPECT_THAT(failure_of([&] { write("", std::string(5000, '{')); }), HasSubstr("100 levels"));
}

}  // namespace
}  // namespace hermod::ingest::test
