#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <utility>

#include "storage/file.h"

namespace hermod::storage {

/// A file whose readers can be sent to a copy of it without knowing.
class MovableFile final : public ReadableFile {
 public:
  explicit MovableFile(std::shared_ptr<const ReadableFile> file)
      : size_(file->size()), file_(std::move(file)) {}

  /// When this returns, nothing reads the original.
  void move_to(std::shared_ptr<const ReadableFile> copy) {
    const std::lock_guard lock(mutex_);
    file_ = std::move(copy);
  }

  std::string name() const override {
    const std::shared_lock lock(mutex_);
    return file_->name();
  }
  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, std::span<char> target) const override {
    const std::shared_lock lock(mutex_);
    file_->read(offset, target);
  }

 private:
  const std::uint64_t size_;
  mutable std::shared_mutex mutex_;
  std::shared_ptr<const ReadableFile> file_;
};

}  // namespace hermod::storage
