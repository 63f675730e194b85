#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/error.h"
#include "storage/file_system.h"
#include "storage/handle_cache.h"

namespace hermod::storage {
namespace {

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int number = errno) {
  const std::string reason = std::generic_category().message(number);
  if (number == ENOSPC || number == EDQUOT) {
    fail(ErrorCode::kDiskFull, "cannot {} {}: {}. Free some space, and writes resume by themselves",
         action, path, reason);
  }
  fail(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "cannot {} {}: {}", action, path,
       reason);
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : number_(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0644))) {
    if (number_ < 0) {
      fail_to("open", path);
    }
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

class LocalWriter final : public WritableFile {
 public:
  explicit LocalWriter(const std::string& path)
      : path_(path), descriptor_(path, O_WRONLY | O_CREAT | O_TRUNC) {}

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t written =
          TEMP_FAILURE_RETRY(::write(descriptor_.number(), bytes.data(), bytes.size()));
      if (written < 0) {
        fail_to("write", path_);
      }
      bytes.remove_prefix(written);
    }
  }

  void sync() override {
    if (::fdatasync(descriptor_.number()) != 0) {
      fail_to("sync", path_);
    }
  }

 private:
  std::string path_;
  Descriptor descriptor_;
};

class LocalReader final : public ReadableFile {
 public:
  LocalReader(std::string path, std::uint64_t size, HandleCache<Descriptor>& descriptors)
      : path_(std::move(path)), size_(size), descriptors_(descriptors) {}
  ~LocalReader() override { descriptors_.erase(this); }

  std::string name() const override { return path_; }
  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<char> target) const override {
    const auto descriptor =
        descriptors_.get(this, [&] { return std::make_shared<Descriptor>(path_, O_RDONLY); });
    while (!target.empty()) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(::pread(descriptor->number(), target.data(), target.size(), offset));
      if (count < 0) {
        fail_to("read", path_);
      }
      if (count == 0) {
        fail(ErrorCode::kDamagedData, "{} is damaged: it ends before offset {}", path_, offset + 1);
      }
      target = target.subspan(count);
      offset += count;
    }
  }

 private:
  std::string path_;
  std::uint64_t size_;
  HandleCache<Descriptor>& descriptors_;
};

struct LocalLock final : FileLock {
  explicit LocalLock(const std::string& directory) : descriptor(directory, O_RDONLY) {}

  Descriptor descriptor;
};

/// A quarter of what the process may open: connections need the rest.
std::size_t descriptors_to_cache() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 4, 16, 4096);
}

class LocalFileSystem final : public FileSystem {
 public:
  std::unique_ptr<WritableFile> create(const std::string& path) override {
    return std::make_unique<LocalWriter>(path);
  }

  std::shared_ptr<const ReadableFile> open(const std::string& path) override {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
      fail_to("open", path);
    }
    return std::make_shared<LocalReader>(path, status.st_size, descriptors_);
  }

  void truncate(const std::string& path, std::uint64_t size) override {
    const Descriptor file(path, O_WRONLY);
    if (::ftruncate(file.number(), static_cast<off_t>(size)) != 0 || ::fsync(file.number()) != 0) {
      fail_to("truncate", path);
    }
    // After a failed sync, Linux serves from its cache bytes that it will never write.
    ::posix_fadvise(file.number(), 0, 0, POSIX_FADV_DONTNEED);
  }

  Kind kind_of(const std::string& path) override {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0) {
      return S_ISDIR(status.st_mode) ? Kind::kDirectory : Kind::kFile;
    }
    if (errno != ENOENT) {
      fail_to("look at", path);
    }
    return Kind::kMissing;
  }

  std::vector<std::string> list(const std::string& directory) override {
    std::vector<std::string> names;
    try {
      for (const auto& entry : std::filesystem::directory_iterator(directory)) {
        names.push_back(entry.path().filename());
      }
    } catch (const std::filesystem::filesystem_error& error) {
      fail_to("list", directory, error.code().value());
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  void make_directory(const std::string& path) override {
    if (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) {
      fail_to("make the directory", path);
    }
  }

  void sync_directory(const std::string& path) override {
    // The data directory's parent may be closed to this user, or lie in a read-only image.
    if (::access(path.c_str(), R_OK) != 0 && errno == EACCES) {
      return;
    }
    const Descriptor directory(path, O_RDONLY | O_DIRECTORY);
    if (::fsync(directory.number()) != 0 && errno != EINVAL) {
      fail_to("sync", path);
    }
  }

  void remove(const std::string& path) override {
    if (std::remove(path.c_str()) != 0 && errno != ENOENT) {
      fail_to("remove", path);
    }
  }

  void rename(const std::string& from, const std::string& to) override {
    if (std::rename(from.c_str(), to.c_str()) != 0) {
      fail_to("rename", from);
    }
  }

  void link(const std::string& from, const std::string& to) override {
    if (::link(from.c_str(), to.c_str()) != 0) {
      fail_to("link", from);
    }
  }

  std::unique_ptr<FileLock> try_lock(const std::string& directory) override {
    auto lock = std::make_unique<LocalLock>(directory);
    if (::flock(lock->descriptor.number(), LOCK_EX | LOCK_NB) == 0) {
      return lock;
    }
    if (errno != EWOULDBLOCK) {
      fail_to("lock", directory);
    }
    return nullptr;
  }

 private:
  HandleCache<Descriptor> descriptors_{descriptors_to_cache()};
};

}  // namespace

FileSystem& local_file_system() {
  static LocalFileSystem files;
  return files;
}

}  // namespace hermod::storage
