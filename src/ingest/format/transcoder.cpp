#include "ingest/format/transcoder.h"

#include <simdjson.h>

#include <cerrno>
#include <cstdint>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::ingest {
namespace {

/// Room for a few characters.
constexpr std::size_t kSpareBytes = 16;

}  // namespace

Transcoder::Transcoder(std::string encoding)
    : encoding_(std::move(encoding)), descriptor_(iconv_open("UTF-8", encoding_.c_str())) {
  if (reinterpret_cast<std::intptr_t>(descriptor_) == -1) {
    fail(ErrorCode::kBadRequest, "unknown encoding {}; `iconv --list` shows the names",
         quoted_excerpt(encoding_));
  }
}

void Transcoder::feed(std::string_view input, Bytes& out) {
  pending_.append(input);
  char* next = pending_.data();
  std::size_t left = pending_.size();
  int failure = E2BIG;
  while (left > 0 && failure == E2BIG) {
    std::size_t room = left + kSpareBytes;
    char* target = out.extend(room);
    const std::size_t status = iconv(descriptor_, &next, &left, &target, &room);
    failure = status == static_cast<std::size_t>(-1) ? errno : 0;
    out.resize(out.size() - room);
  }
  bytes_read_ += pending_.size() - left;
  if (failure == EILSEQ) {
    fail(ErrorCode::kBadRequest, "byte {} of the input is not {}; check the encoding option",
         bytes_read_ + 1, encoding_);
  }
  pending_.erase(0, pending_.size() - left);
}

void Transcoder::finish(Bytes& out) {
  if (!pending_.empty()) {
    fail(ErrorCode::kBadRequest, "the input ends inside a character of {}", encoding_);
  }
  std::size_t room = kSpareBytes;
  char* target = out.extend(room);
  iconv(descriptor_, nullptr, nullptr, &target, &room);
  out.resize(out.size() - room);
}

void append_as_utf8(std::string_view input, const std::string& encoding, Bytes& out) {
  Transcoder transcoder(encoding);
  transcoder.feed(input, out);
  transcoder.finish(out);
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace hermod::ingest
