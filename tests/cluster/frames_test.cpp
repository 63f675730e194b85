#include "cluster/peers/frames.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace hermod::cluster {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Frames, AreFoundHoweverTheBodyIsCut) {
  const std::vector<std::string> replies = {"first", "", std::string(300, 'x'), "last"};
  const std::string body = early_frame(replies[0]) + early_frame(replies[1]) +
                           early_frame(replies[2]) + last_frame(replies[3]);
  for (std::size_t piece = 1; piece <= body.size(); ++piece) {
    std::vector<std::string> found;
    FrameReader reader([&](std::string_view reply) { found.emplace_back(reply); });
    for (std::size_t first = 0; first < body.size(); first += piece) {
      EXPECT_THAT([&] { reader.finish(); }, ThrowsMessage<Error>(HasSubstr("ends early")));
      reader.add(std::string_view(body).substr(first, piece));
    }
    reader.finish();
    ASSERT_EQ(found, replies);
  }
}

TEST(Frames, CarryAnErrorThatFollowsReplies) {
  FrameReader reader([](std::string_view /*reply*/) {});
  reader.add(early_frame("rows") + error_frame(Error(ErrorCode::kOverflow, "too much")));
  EXPECT_THAT([&] { reader.finish(); },
              testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::kOverflow)));
}

}  // namespace
}  // namespace hermod::cluster
