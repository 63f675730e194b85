#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace hermod {

/// Unaligned bytes that stay where they are until the arena is cleared or destroyed. One thread.
class Arena {
 public:
  char* allocate(std::size_t size) {
    if (size > room_ || next_ == nullptr) [[unlikely]] {
      add_chunk(size);
    }
    room_ -= size;
    return std::exchange(next_, next_ + size);
  }

  std::string_view copy(std::string_view bytes) {
    char* target = allocate(bytes.size());
    bytes.copy(target, bytes.size());
    return {target, bytes.size()};
  }

  std::size_t allocated_bytes() const { return allocated_bytes_; }
  void clear() { *this = Arena(); }

 private:
  void add_chunk(std::size_t at_least);

  std::vector<Bytes> chunks_;
  char* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t allocated_bytes_ = 0;
};

}  // namespace hermod
