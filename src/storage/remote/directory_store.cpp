#include "storage/remote/directory_store.h"

#include <algorithm>
#include <functional>

#include "storage/remote/http_client.h"

namespace hermod::storage {
namespace {

using Kind = FileSystem::Kind;

constexpr std::uint64_t kCopiedAtOnceBytes = 1 << 20;

std::string parent_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

class DirectoryStore final : public ObjectStore {
 public:
  DirectoryStore(const std::string& root, FileSystem& files)
      : ObjectStore("file://" + root), root_(root), files_(files) {}

  std::shared_ptr<const ReadableFile> open(const std::string& key, std::uint64_t size) override {
    return std::make_shared<File>(*this, key, size);
  }

  std::optional<std::string> get(const std::string& key) override {
    std::optional<std::string> bytes;
    run([&] {
      if (exists(key)) {
        const std::shared_ptr<const ReadableFile> file = files_.open(path_of(key));
        file->read(0, bytes.emplace(file->size(), '\0'));
        traffic_.bytes_received += file->size();
      }
    });
    return bytes;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    run([&] {
      if (exists(folder)) {
        names = files_.list(path_of(folder));
        // Their writer may have died before it synced them.
        files_.sync_directory(path_of(folder));
      }
    });
    return names;
  }

  void upload(const std::string& key, const ReadableFile& source) override {
    run([&] {
      files_.rename(write_beside(key, source), path_of(key));
      files_.sync_directory(parent_of(path_of(key)));
    });
  }

  bool create(const std::string& key, std::string_view bytes) override {
    run([&] {
      const std::string temporary = write_beside(key, BytesFile(bytes));
      try {
        files_.link(temporary, path_of(key));
      } catch (const Error&) {
        if (!exists(key)) {
          throw;
        }
      }
      files_.remove(temporary);
      files_.sync_directory(parent_of(temporary));
    });
    return get(key) == bytes;
  }

  void remove(const std::string& key) override {
    run([&] {
      const std::string path = path_of(key);
      const Kind kind = files_.kind_of(path);
      if (kind == Kind::kFile || (kind == Kind::kDirectory && files_.list(path).empty())) {
        files_.remove(path);
        files_.sync_directory(parent_of(path));
      }
    });
  }

 private:
  class File final : public ReadableFile {
   public:
    File(DirectoryStore& store, std::string key, std::uint64_t size)
        : store_(store), key_(std::move(key)), size_(size) {}

    std::string name() const override { return store_.url_of(key_); }
    std::uint64_t size() const override { return size_; }

    void read(std::uint64_t offset, std::span<char> target) const override {
      store_.run([&] {
        if (!store_.exists(key_)) {
          fail_missing(name());
        }
        store_.files_.open(store_.path_of(key_))->read(offset, target);
        store_.traffic_.bytes_received += target.size();
      });
    }

   private:
    DirectoryStore& store_;
    const std::string key_;
    const std::uint64_t size_;
  };

  std::string path_of(const std::string& key) const { return root_ + "/" + key; }
  bool exists(const std::string& key) { return files_.kind_of(path_of(key)) != Kind::kMissing; }

  /// The faults of this disk are the storage's, not those of the data directory.
  void run(const std::function<void()>& operation) {
    ++traffic_.requests;
    try {
      if (files_.kind_of(root_) != Kind::kDirectory) {
        fail(ErrorCode::kNotFound, "there is no such directory");
      }
      operation();
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      if (code != ErrorCode::kIo && code != ErrorCode::kDiskFull && code != ErrorCode::kNotFound) {
        throw;
      }
      throw StorageError(StorageError::Cause::kUnreachable,
                         fmt::format("the storage {} is out of reach: {}", url(), error.what()));
    }
  }

  /// Returns the path of the copy, whose bytes are durable.
  std::string write_beside(const std::string& key, const ReadableFile& source) {
    for (auto end = key.find('/'); end != std::string::npos; end = key.find('/', end + 1)) {
      const std::string folder = path_of(key.substr(0, end));
      files_.make_directory(folder);
      files_.sync_directory(parent_of(folder));
    }
    std::string path = path_of(temporary_key(key));
    const std::unique_ptr<WritableFile> copy = files_.create(path);
    Bytes piece;
    for (std::uint64_t offset = 0; offset < source.size(); offset += piece.size()) {
      piece.resize(std::min(kCopiedAtOnceBytes, source.size() - offset));
      source.read(offset, piece);
      copy->append(view_of(piece));
    }
    copy->sync();
    traffic_.bytes_sent += source.size();
    return path;
  }

  const std::string root_;
  FileSystem& files_;
};

}  // namespace

std::unique_ptr<ObjectStore> open_directory(const std::string& root, FileSystem& files) {
  make_directories(files, root);
  return std::make_unique<DirectoryStore>(root, files);
}

}  // namespace hermod::storage
