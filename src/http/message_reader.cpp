#include "http/message_reader.h"

#include <absl/strings/ascii.h>
#include <boost/beast/http/basic_parser.hpp>

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/buffer.h"
#include "base/error.h"

namespace hermod::http {
namespace {

namespace beast = boost::beast;

constexpr std::size_t kFirstInputBytes = 8 << 10;

/// Beast's parser of one message, with its output in our types.
template <bool kIsRequest>
class Parser final : public beast::http::basic_parser<kIsRequest> {
 public:
  Parser() {
    this->header_limit(kMaxHeadBytes);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  Head head;
  /// Where the next bytes of the body go. Shrinks as it fills.
  std::span<char> room;

 private:
  using Text = beast::string_view;
  using Failure = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       Failure&) override {
    head.method = method;
    head.target = target;
    head.speaks_http_1_1 = version == 11;
  }
  void on_response_impl(int status, Text, int, Failure&) override { head.status = status; }
  void on_field_impl(beast::http::field, Text name, Text value, Failure&) override {
    absl::AsciiStrToLower(&head.headers.emplace_back(name, value).first);
  }
  std::size_t on_body_impl(Text bytes, Failure&) override {
    const std::size_t count = std::min(bytes.size(), room.size());
    std::memcpy(room.data(), bytes.data(), count);
    room = room.subspan(count);
    return count;
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Failure& failure) override {
    return on_body_impl(bytes, failure);
  }
  void on_header_impl(Failure&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Failure&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Failure&) override {}
  void on_finish_impl(Failure&) override {}
};

[[noreturn]] void fail_head_too_large() {
  fail(ErrorCode::kTooLarge,
       "the URL and headers pass the limit of {} KiB; send a long statement as the body of a POST",
       kMaxHeadBytes >> 10);
}

template <bool kIsRequest>
class BeastReader final : public MessageReader {
 public:
  explicit BeastReader(Socket& socket) : socket_(socket) {}

  Arrival await(Clock::time_point deadline) override {
    if (begin_ < end_) {
      return Arrival::kMessage;
    }
    const std::optional<std::size_t> count = socket_.read({input_.data(), input_.size()}, deadline);
    begin_ = 0;
    end_ = count.value_or(0);
    if (!count) {
      return Arrival::kNothingYet;
    }
    return *count > 0 ? Arrival::kMessage : Arrival::kClosed;
  }

  Head read_head(Clock::time_point deadline) override {
    parser_.emplace();
    while (!parser_->is_header_done()) {
      if (!parse_input() && !fill_input(deadline)) {
        throw ConnectionLost("the connection was closed");
      }
    }
    unread_body_bytes_.reset();
    if (parser_->is_done()) {
      unread_body_bytes_ = 0;
    } else if (const auto length = parser_->content_length()) {
      unread_body_bytes_ = *length;
    }
    parser_->head.body_bytes = unread_body_bytes_;
    parser_->head.keep_alive = parser_->keep_alive();
    return std::move(parser_->head);
  }

  std::size_t read_body(std::span<char> into, Clock::time_point deadline) override {
    if (body_is_read()) {
      return 0;
    }
    return unread_body_bytes_ ? read_sized_body(into, deadline) : read_framed_body(into, deadline);
  }

  bool body_is_read() const override {
    return unread_body_bytes_ ? *unread_body_bytes_ == 0 : parser_->is_done();
  }

 private:
  std::size_t read_sized_body(std::span<char> into, Clock::time_point deadline) {
    into = into.first(std::min<std::uint64_t>(into.size(), *unread_body_bytes_));
    std::size_t count = std::min(into.size(), end_ - begin_);
    std::memcpy(into.data(), input_.data() + begin_, count);
    begin_ += count;
    if (count == 0) {
      count = receive(into, deadline);
    }
    if (count == 0) {
      throw ConnectionLost("the connection was closed in the middle of a body");
    }
    *unread_body_bytes_ -= count;
    return count;
  }

  /// A body in chunks, or one that ends with the connection.
  std::size_t read_framed_body(std::span<char> into, Clock::time_point deadline) {
    parser_->room = into;
    while (parser_->room.size() == into.size() && !parser_->is_done()) {
      if (!parse_input() && !fill_input(deadline)) {
        beast::error_code failure;
        parser_->put_eof(failure);
        if (failure) {
          throw ConnectionLost("the connection was closed in the middle of a body");
        }
      }
    }
    return into.size() - parser_->room.size();
  }

  /// Returns false if the parser needs more input to go on.
  bool parse_input() {
    if (begin_ == end_) {
      return false;
    }
    beast::error_code failure;
    begin_ += parser_->put(boost::asio::buffer(input_.data() + begin_, end_ - begin_), failure);
    if (failure == beast::http::error::header_limit) {
      fail_head_too_large();
    }
    if (failure && failure != beast::http::error::need_more) {
      fail(ErrorCode::kBadRequest, "this is not HTTP/1.1: {}", failure.message());
    }
    return !failure;
  }

  /// Returns false if the peer has closed.
  bool fill_input(Clock::time_point deadline) {
    if (end_ == input_.size() && input_.size() < kMaxHeadBytes) {
      input_.resize(kMaxHeadBytes);
    }
    std::memmove(input_.data(), input_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (end_ == input_.size()) {
      fail_head_too_large();
    }
    const std::size_t count = receive({input_.data() + end_, input_.size() - end_}, deadline);
    end_ += count;
    return count > 0;
  }

  std::size_t receive(std::span<char> into, Clock::time_point deadline) {
    const std::optional<std::size_t> count = socket_.read(into, deadline);
    if (!count) {
      fail(ErrorCode::kTimeout, "the {} arrived too slowly", kIsRequest ? "request" : "reply");
    }
    return *count;
  }

  Socket& socket_;
  /// Bytes [begin_, end_) are received and not yet parsed.
  Bytes input_{kFirstInputBytes};
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::optional<Parser<kIsRequest>> parser_;
  /// Set for a body of known size, which the parser does not see.
  std::optional<std::uint64_t> unread_body_bytes_ = 0;
};

}  // namespace

std::optional<std::string_view> Head::header(std::string_view lower_case_name) const {
  for (const auto& [name, value] : headers) {
    if (name == lower_case_name) {
      return value;
    }
  }
  return std::nullopt;
}

std::unique_ptr<MessageReader> MessageReader::of_requests(Socket& socket) {
  return std::make_unique<BeastReader<true>>(socket);
}

std::unique_ptr<MessageReader> MessageReader::of_replies(Socket& socket) {
  return std::make_unique<BeastReader<false>>(socket);
}

}  // namespace hermod::http
