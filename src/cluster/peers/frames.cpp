#include "cluster/peers/frames.h"

#include "base/encoding.h"
#include "proto/calls.pb.h"
#include "table/catalog/records.h"

namespace hermod::cluster {
namespace {

constexpr char kEarlyReply = 'M';
constexpr char kLastReply = 'R';
constexpr char kError = 'E';
constexpr std::size_t kFrameHeadBytes = 5;

std::string frame_of(char kind, std::string_view message) {
  std::string frame(kFrameHeadBytes, kind);
  store(&frame[1], static_cast<std::uint32_t>(message.size()));
  frame += message;
  return frame;
}

Error error_in(std::string_view message) {
  const auto sent = table::parse_stored<proto::CallError>(message);
  for (int code = 0; code <= static_cast<int>(ErrorCode::kDiskFull); ++code) {
    if (name_of(static_cast<ErrorCode>(code)) == sent.code()) {
      return {static_cast<ErrorCode>(code), sent.message()};
    }
  }
  return {ErrorCode::kUnavailable, sent.message()};
}

}  // namespace

std::string early_frame(std::string_view reply) {
  return frame_of(kEarlyReply, reply);
}

std::string last_frame(std::string_view reply) {
  return frame_of(kLastReply, reply);
}

std::string error_frame(const Error& error) {
  proto::CallError sent;
  // Whoever cancels a call is its caller, who has stopped listening, or the node that is called.
  const bool is_cancelled = error.code() == ErrorCode::kCancelled;
  sent.set_code(std::string(name_of(is_cancelled ? ErrorCode::kNotReady : error.code())));
  sent.set_message(error.what());
  return frame_of(kError, sent.SerializeAsString());
}

void FrameReader::add(std::string_view bytes) {
  unread_ += bytes;
  std::string_view rest = unread_;
  while (!is_complete_ && rest.size() >= kFrameHeadBytes) {
    const auto size = load<std::uint32_t>(&rest[1]);
    if (rest.size() - kFrameHeadBytes < size) {
      break;
    }
    const std::string_view message = rest.substr(kFrameHeadBytes, size);
    if (rest[0] == kEarlyReply || rest[0] == kLastReply) {
      take_(message);
    } else {
      failure_ = error_in(message);
    }
    is_complete_ = rest[0] != kEarlyReply;
    rest.remove_prefix(kFrameHeadBytes + size);
  }
  unread_.erase(0, unread_.size() - rest.size());
}

void FrameReader::finish() const {
  if (failure_) {
    throw Error(*failure_);
  }
  if (!is_complete_) {
    fail(ErrorCode::kNotReady, "its node's answer ends early");
  }
}

}  // namespace hermod::cluster
