#include "query/aggregate/zeroed_array.h"

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <new>

namespace hermod::query {
namespace {

constexpr std::size_t kHugePageBytes = 2 << 20;
constexpr std::size_t kMaxHeapBytes = 4 << 20;

}  // namespace

ZeroedMemory::ZeroedMemory(std::size_t bytes) {
  if (bytes <= kMaxHeapBytes) {
    // calloc would give recycled pages back to the kernel to have them cleared, which is slower.
    data_ = std::memset(::operator new(bytes), 0, bytes);
    return;
  }
  // The spare page lets the data start on a huge page's boundary, and is never touched.
  mapped_bytes_ = bytes + kHugePageBytes;
  mapping_ =
      mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw std::bad_alloc();
  }
  data_ = mapping_;
  std::size_t room = mapped_bytes_;
  std::align(kHugePageBytes, bytes, data_, room);
  // Only advice: small pages work too.
  madvise(data_, bytes, MADV_HUGEPAGE);
}

ZeroedMemory& ZeroedMemory::operator=(ZeroedMemory&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(mapping_, other.mapping_);
  std::swap(mapped_bytes_, other.mapped_bytes_);
  return *this;
}

ZeroedMemory::~ZeroedMemory() {
  if (mapping_ != nullptr) {
    munmap(mapping_, mapped_bytes_);
  } else {
    ::operator delete(data_);
  }
}

}  // namespace hermod::query
