#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace hermod::query {

/// Bytes that start as zeros. A large block lies in huge pages, so that random access is not slowed
/// by the TLB.
class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  explicit ZeroedMemory(std::size_t bytes);
  ZeroedMemory(ZeroedMemory&& other) noexcept { *this = std::move(other); }
  ZeroedMemory& operator=(ZeroedMemory&& other) noexcept;
  ~ZeroedMemory();

  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The capacity to which an array of `current` elements grows when it must hold `wanted`.
constexpr std::size_t grown_capacity(std::size_t current, std::size_t wanted) {
  return wanted <= current ? current : std::max(wanted, current * 2);
}

/// The elements that exist at once while it does so.
constexpr std::size_t peak_capacity(std::size_t current, std::size_t wanted) {
  return wanted <= current ? current : current + grown_capacity(current, wanted);
}

/// An array whose elements are all zero bits until they are written.
template <typename T>
class ZeroedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t capacity) : memory_(capacity * sizeof(T)), capacity_(capacity) {}

  std::size_t capacity() const { return capacity_; }
  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  /// The most that it holds during reserve(count).
  std::size_t bytes_for(std::size_t count) const {
    return peak_capacity(capacity_, count) * sizeof(T);
  }

  void reserve(std::size_t count) {
    if (count > capacity_) {
      ZeroedArray grown(grown_capacity(capacity_, count));
      std::copy_n(data(), capacity_, grown.data());
      *this = std::move(grown);
    }
  }

 private:
  ZeroedMemory memory_;
  std::size_t capacity_ = 0;
};

}  // namespace hermod::query
