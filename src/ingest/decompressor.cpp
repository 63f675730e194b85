#include "ingest/decompressor.h"

#define ZLIB_CONST
#include <absl/strings/ascii.h>
#include <zlib.h>
#include <zstd.h>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::ingest {
namespace {

constexpr std::size_t kOutputBytes = 128 << 10;

class Identity final : public Decompressor {
 public:
  void feed(std::string_view input, const Sink& sink) override { sink(input); }
  void finish() override {}
};

class Gzip final : public Decompressor {
 public:
  Gzip() {
    constexpr int kGzipOrZlibHeader = 32;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOrZlibHeader) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Gzip() override { inflateEnd(&stream_); }

  void feed(std::string_view input, const Sink& sink) override {
    bool output_was_full = false;
    while (!input.empty() || (output_was_full && inside_member_)) {
      const auto offered = static_cast<uInt>(std::min(input.size(), kOutputBytes));
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = offered;
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = kOutputBytes;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        fail(ErrorCode::kBadRequest, "the gzip data is damaged: {}",
             stream_.msg != nullptr ? stream_.msg : zError(status));
      }
      input.remove_prefix(offered - stream_.avail_in);
      output_was_full = stream_.avail_out == 0;
      sink({output_.data(), kOutputBytes - stream_.avail_out});
      inside_member_ = status != Z_STREAM_END;
      if (!inside_member_) {
        inflateReset(&stream_);
      }
    }
  }

  void finish() override {
    if (inside_member_) {
      fail(ErrorCode::kBadRequest, "the gzip data is cut short");
    }
  }

 private:
  z_stream stream_{};
  Bytes output_{kOutputBytes};
  bool inside_member_ = false;
};

class Zstd final : public Decompressor {
 public:
  Zstd() {
    if (context_ == nullptr) {
      throw std::bad_alloc();
    }
  }

  void feed(std::string_view input, const Sink& sink) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    bool output_was_full = false;
    while (in.pos < in.size || (output_was_full && inside_frame_)) {
      ZSTD_outBuffer out{output_.data(), kOutputBytes, 0};
      const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_isError(status) != 0) {
        fail(ErrorCode::kBadRequest, "the zstd data is damaged: {}", ZSTD_getErrorName(status));
      }
      inside_frame_ = status != 0;
      output_was_full = out.pos == out.size;
      sink({output_.data(), out.pos});
    }
  }

  void finish() override {
    if (inside_frame_) {
      fail(ErrorCode::kBadRequest, "the zstd data is cut short");
    }
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  Bytes output_{kOutputBytes};
  bool inside_frame_ = false;
};

}  // namespace

Compression compression_of_header(std::string_view content_encoding) {
  const std::string name = absl::AsciiStrToLower(std::string(content_encoding));
  if (name.empty() || name == "identity") {
    return Compression::kNone;
  }
  if (name == "gzip" || name == "x-gzip" || name == "deflate") {
    return Compression::kGzip;
  }
  if (name == "zstd") {
    return Compression::kZstd;
  }
  fail(ErrorCode::kBadRequest, "Content-Encoding {} is not supported; use gzip or zstd",
       quoted_excerpt(content_encoding));
}

Compression compression_of_content(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) {
    return Compression::kGzip;
  }
  // pzstd puts a skippable frame first.
  const bool is_zstd = start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("P*M\x18");
  return is_zstd ? Compression::kZstd : Compression::kNone;
}

std::unique_ptr<Decompressor> Decompressor::create(Compression compression) {
  switch (compression) {
    case Compression::kGzip:
      return std::make_unique<Gzip>();
    case Compression::kZstd:
      return std::make_unique<Zstd>();
    case Compression::kNone:
      break;
  }
  return std::make_unique<Identity>();
}

}  // namespace hermod::ingest
