#include "wal/frame.h"

#include "base/encoding.h"

namespace hermod::wal {
namespace {

constexpr std::string_view kMagic = "HRB";
constexpr std::uint8_t kFormatVersion = 1;
constexpr std::size_t kHashedBytes = kFramePrefixBytes - sizeof(std::uint64_t);

struct Prefix {
  std::uint32_t header_size;
  std::uint64_t payload_size;
  Position position;
  Position synced;
  std::uint64_t header_hash;
  std::uint64_t payload_hash;
};

std::optional<Prefix> parse_prefix(std::string_view bytes, Position position) {
  if (bytes.size() < kFramePrefixBytes || !bytes.starts_with(kMagic) ||
      hash_bytes(bytes.substr(0, kHashedBytes)) != load<std::uint64_t>(&bytes[kHashedBytes])) {
    return std::nullopt;
  }
  ByteReader reader(bytes.substr(kMagic.size()));
  const auto version = reader.fixed<std::uint8_t>();
  const Prefix prefix{.header_size = reader.fixed<std::uint32_t>(),
                      .payload_size = reader.fixed<std::uint64_t>(),
                      .position = reader.fixed<Position>(),
                      .synced = reader.fixed<Position>(),
                      .header_hash = reader.fixed<std::uint64_t>(),
                      .payload_hash = reader.fixed<std::uint64_t>()};
  if (prefix.position != position) {
    return std::nullopt;
  }
  if (version != kFormatVersion) {
    fail(ErrorCode::kDamagedData, "the binlog has format {}, and this Hermod reads format {}",
         version, kFormatVersion);
  }
  return prefix;
}

}  // namespace

Bytes frame_start(const Frame& frame, std::uint64_t payload_hash) {
  Bytes out;
  out.reserve(kFramePrefixBytes + frame.header.size());
  out.append(kMagic);
  put_fixed(out, kFormatVersion);
  put_fixed(out, static_cast<std::uint32_t>(frame.header.size()));
  put_fixed<std::uint64_t>(out, frame.payload.size());
  put_fixed(out, frame.position);
  put_fixed(out, frame.synced);
  put_fixed(out, hash_bytes(frame.header));
  put_fixed(out, payload_hash);
  put_fixed(out, hash_bytes(view_of(out)));
  out.append(frame.header);
  return out;
}

std::optional<Frame> parse_frame(std::string_view bytes, Position position) {
  const std::optional<Prefix> prefix = parse_prefix(bytes, position);
  if (!prefix || prefix->header_size + prefix->payload_size > bytes.size() - kFramePrefixBytes) {
    return std::nullopt;
  }
  const Frame frame{
      .position = position,
      .synced = prefix->synced,
      .header = bytes.substr(kFramePrefixBytes, prefix->header_size),
      .payload = bytes.substr(kFramePrefixBytes + prefix->header_size, prefix->payload_size)};
  if (hash_bytes(frame.header) != prefix->header_hash ||
      hash_bytes(frame.payload) != prefix->payload_hash) {
    return std::nullopt;
  }
  return frame;
}

bool was_synced(std::string_view bytes, Position position) {
  for (std::size_t offset = bytes.find(kMagic); offset != std::string_view::npos;
       offset = bytes.find(kMagic, offset + 1)) {
    const std::optional<Prefix> prefix = parse_prefix(bytes.substr(offset), position + offset);
    if (prefix && prefix->synced > position) {
      return true;
    }
  }
  return false;
}

}  // namespace hermod::wal
