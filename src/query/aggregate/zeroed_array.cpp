#include "query/aggregate/zeroed_array.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace hermod::query {
namespace {

constexpr std::size_t kHugePageBytes = 2 << 20;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes < kHugePageBytes ? alignof(std::max_align_t) : kHugePageBytes};
}

/// Only advice: small pages work too.
void advise(void* data, std::size_t bytes, int advice) {
  if (bytes >= kHugePageBytes) {
    madvise(data, bytes / kHugePageBytes * kHugePageBytes, advice);
  }
}

}  // namespace

ZeroedMemory::ZeroedMemory(std::size_t bytes)
    : data_(::operator new(bytes, alignment_for(bytes))), bytes_(bytes) {
  advise(data_, bytes, MADV_HUGEPAGE);
  // calloc would give recycled pages back to the kernel to have them cleared, which is far slower.
  std::memset(data_, 0, bytes);
}

ZeroedMemory& ZeroedMemory::operator=(ZeroedMemory&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

ZeroedMemory::~ZeroedMemory() {
  // A small object that comes to lie here must not hold a whole huge page.
  advise(data_, bytes_, MADV_NOHUGEPAGE);
  ::operator delete(data_, alignment_for(bytes_));
}

}  // namespace hermod::query
