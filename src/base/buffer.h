#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hermod {

/// Bytes that may be read, but mean nothing, past the end of any non-empty Buffer. They let
/// parsers and kernels load whole words and vectors without a loop for the tail.
inline constexpr std::size_t kBufferPadding = 64;

/// A growable array for hot paths. Unlike std::vector it leaves new elements uninitialised, is
/// padded, and is never copied by accident.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }
  Buffer(std::size_t size, T fill) { resize(size, fill); }
  explicit Buffer(std::span<const T> values) { append(values); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { std::free(static_cast<void*>(data_)); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t allocated_bytes() const { return capacity_ * sizeof(T); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void reserve(std::size_t capacity) {
    if (capacity > capacity_) {
      reallocate(capacity);
    }
  }
  void resize(std::size_t size) {
    make_room(size);
    size_ = size;
  }
  void resize(std::size_t size, T fill) {
    const std::size_t kept = std::min(size_, size);
    resize(size);
    std::fill(data_ + kept, data_ + size, fill);
  }
  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T value) { *extend(1) = value; }

  /// Adds `count` uninitialised elements and returns the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return data_ + size_ - count;
  }
  void append(std::span<const T> values) {
    if (!values.empty()) {
      std::memcpy(static_cast<void*>(extend(values.size())), values.data(), values.size_bytes());
    }
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void make_room(std::size_t size) {
    if (size > capacity_) [[unlikely]] {
      reallocate(std::max(size, capacity_ * 2));
    }
  }

  [[gnu::noinline]] void reallocate(std::size_t capacity) {
    void* grown = std::realloc(static_cast<void*>(data_), capacity * sizeof(T) + kBufferPadding);
    if (grown == nullptr) {
      throw std::bad_alloc();
    }
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

using Bytes = Buffer<char>;

inline std::string_view view_of(const Bytes& bytes) {
  return {bytes.data(), bytes.size()};
}

/// The memory of an array, for writing it out as it is.
template <typename T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace hermod
