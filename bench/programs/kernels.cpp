#include <array>
#include <cstring>

#include "index/format/lane_packing.h"
#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/embedded.h"
#include "programs/measure.h"

namespace hermod::bench {
namespace {

using index::kBlockRows;

/// Far more than the processor's caches hold.
constexpr std::size_t kScannedBytes = 1 << 30;
constexpr int kScans = 3;

/// In GB a second, calling `scan` on each block of the bytes.
template <typename Scan>
double speed_of(const std::vector<char>& bytes, std::size_t block_bytes, const Scan& scan) {
  const double seconds = best_seconds(kScans, [&] {
    for (std::size_t at = 0; at + block_bytes <= bytes.size(); at += block_bytes) {
      scan(bytes.data() + at);
    }
  });
  return static_cast<double>(bytes.size()) / seconds / 1e9;
}

}  // namespace

void run_kernels() {
  Dice dice(1);
  std::vector<char> bytes(kScannedBytes);
  for (char& byte : bytes) {
    byte = static_cast<char>(dice() | 1);
  }
  const double bandwidth = speed_of(bytes, kScannedBytes, [](const char* all) {
    expect_equal("a zero's presence", std::memchr(all, 0, kScannedBytes) != nullptr, false);
  });
  report("one core reading memory, by memchr", bandwidth, "GB/s");

  const auto measure = [&](const std::string& name, std::size_t block_bytes, const auto& scan) {
    const double speed = speed_of(bytes, block_bytes, scan);
    report(name, speed * kBlockRows / static_cast<double>(block_bytes), "billion values/s");
    report("  of the memory's bandwidth", 100 * speed / bandwidth, "%");
  };
  std::array<std::uint32_t, kBlockRows> unpacked{};
  std::array<std::int64_t, kBlockRows> widened{};
  for (const std::uint32_t width : {4, 12, 24}) {
    const std::size_t block_bytes = index::lane_packed_bytes(kBlockRows, width);
    measure(fmt::format("select a range of {}-bit values", width), block_bytes,
            [&](const char* block) {
              index::select_packed({block, kBlockRows, width}, 3, 5);
            });
    measure(fmt::format("unpack {}-bit labels", width), block_bytes, [&](const char* block) {
      index::unpack_lanes({block, kBlockRows, width}, 0, unpacked.data());
    });
    measure(fmt::format("unpack {}-bit values to 64 bits", width), block_bytes,
            [&](const char* block) {
              index::unpack_lanes({block, kBlockRows, width}, 0, unpacked.data());
              index::widen(unpacked.data(), kBlockRows, 7, 0, 1, widened.data());
            });
  }
  measure("select a range of 64-bit values", kBlockRows * sizeof(OrderedKey),
          [](const char* block) {
            index::select_keys(reinterpret_cast<const OrderedKey*>(block), {3, 8});
          });
}

}  // namespace hermod::bench
