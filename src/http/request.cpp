#include "http/request.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "http/url.h"

namespace hermod::http {
namespace {

/// A body holds memory while it arrives, so it must keep up 20 kB a second.
constexpr std::chrono::microseconds kTimePerBodyByte{50};

}  // namespace

Request::Request(Head head, MessageReader& reader, Socket& socket, Clock::duration patience)
    : head_(std::move(head)), reader_(reader), socket_(socket), patience_(patience) {
  const std::string_view target = head_.target;
  path_ = target.substr(0, target.find('?'));
  if (path_.size() < target.size()) {
    options_ = parse_query_string(target.substr(path_.size() + 1));
  }
}

std::optional<std::string_view> Request::option(std::string_view name) const {
  const auto found = std::find_if(options_.rbegin(), options_.rend(),
                                  [name](const auto& given) { return given.first == name; });
  return found == options_.rend() ? std::nullopt : std::optional<std::string_view>(found->second);
}

bool Request::has_content_type(std::string_view lower_case_type) const {
  const std::string type(header("content-type").value_or(""));
  return absl::AsciiStrToLower(type).starts_with(lower_case_type);
}

std::size_t Request::read_body(std::span<char> into) {
  if (body_is_read()) {
    return 0;
  }
  if (!allowance_) {
    allowance_ = patience_;
    if (head_.speaks_http_1_1 && header("expect")) {
      socket_.write({"HTTP/1.1 100 Continue\r\n\r\n"}, patience_);
    }
  }
  const Clock::time_point deadline = Clock::now() + *allowance_;
  const std::size_t count = reader_.read_body(into, deadline);
  const Clock::duration earned = kTimePerBodyByte * static_cast<std::int64_t>(count);
  allowance_ = std::min(patience_, deadline - Clock::now() + earned);
  return count;
}

}  // namespace hermod::http
