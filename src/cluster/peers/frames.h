#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

// The body of the answer to a call is a row of frames:
//   1 byte   'M' for a reply that more follow, 'R' for the last reply, 'E' for a proto::CallError
//   4 bytes  the size of the message, little-endian
//            the message
namespace hermod::cluster {

std::string early_frame(std::string_view reply);
std::string last_frame(std::string_view reply);
std::string error_frame(const Error& error);

/// Finds the replies in a body that comes in pieces.
class FrameReader {
 public:
  explicit FrameReader(std::function<void(std::string_view reply)> take) : take_(std::move(take)) {}

  void add(std::string_view bytes);
  /// Throws the error that the body ended in, or kNotReady if it was cut short.
  void finish() const;

 private:
  const std::function<void(std::string_view)> take_;
  std::string unread_;
  bool is_complete_ = false;
  std::optional<Error> failure_;
};

}  // namespace hermod::cluster
