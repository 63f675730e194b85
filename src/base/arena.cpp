#include "base/arena.h"

#include <algorithm>

namespace hermod {

void Arena::add_chunk(std::size_t at_least) {
  constexpr std::size_t kFirstChunkBytes = 1024;
  constexpr std::size_t kLargestChunkBytes = 256 * 1024;
  room_ = std::max(at_least, std::clamp(allocated_bytes_, kFirstChunkBytes, kLargestChunkBytes));
  next_ = chunks_.emplace_back(room_).data();
  allocated_bytes_ += room_;
}

}  // namespace hermod
