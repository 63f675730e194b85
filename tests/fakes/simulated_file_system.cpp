#include "fakes/simulated_file_system.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/hash.h"

namespace hermod::fakes {
namespace {

std::string parent_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

std::string name_in_parent(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

[[noreturn]] void fail_injected(const std::string& path) {
  fail(ErrorCode::kIo, "injected failure on {}", path);
}

}  // namespace

struct SimulatedFileSystem::Node {
  using Entries = std::map<std::string, NodePtr>;

  /// A null node removes a name.
  static void apply(const Entries& change, Entries& target) {
    for (const auto& [name, node] : change) {
      if (node == nullptr) {
        target.erase(name);
      } else {
        target[name] = node;
      }
    }
  }

  void change(const Entries& atomic_change) {
    apply(atomic_change, entries);
    unsynced_changes.push_back(atomic_change);
  }

  void sync_bytes() {
    durable.resize(clean_size, '\0');
    durable.append(bytes, clean_size);
    clean_size = bytes.size();
  }

  std::uint64_t bytes_in_use() const {
    std::uint64_t total = bytes.size();
    for (const auto& [name, node] : entries) {
      total += node->bytes_in_use();
    }
    return total;
  }

  void lose_unsynced(std::uint64_t seed, Loss loss) {
    std::minstd_rand random(hash_integer(seed));
    if (loss == Loss::kAllUnsynced) {
      clean_size = bytes.size();
      unsynced_changes.clear();
    }
    lose_unsynced_bytes(random);
    for (const Entries& unsynced : std::exchange(unsynced_changes, {})) {
      if (random() % 2 == 0) {
        apply(unsynced, durable_entries);
      }
    }
    entries = durable_entries;
    for (const auto& [name, node] : entries) {
      node->lose_unsynced(random(), loss);
    }
  }

  void lose_unsynced_bytes(std::minstd_rand& random) {
    const std::uint64_t fate = random() % 4;
    const std::uint64_t first = random();
    const std::uint64_t second = random();
    if (const std::size_t dirty = bytes.size() - clean_size; dirty > 0 && fate > 0) {
      const std::size_t spot = clean_size + first % dirty;
      sync_bytes();
      if (fate == 1) {
        durable.resize(spot);
      } else if (fate == 2) {
        std::fill_n(durable.begin() + spot, 1 + second % (durable.size() - spot), '\0');
      }
    }
    bytes = durable;
    clean_size = bytes.size();
  }

  bool is_directory = false;
  bool is_locked = false;

  std::string bytes;
  std::string durable;
  /// The bytes from here on are still to be written. Those of a failed sync no longer are.
  std::size_t clean_size = 0;

  Entries entries;
  Entries durable_entries;
  std::vector<Entries> unsynced_changes;
};

class SimulatedFileSystem::Writer final : public storage::WritableFile {
 public:
  Writer(SimulatedFileSystem& disk, std::string path, NodePtr node)
      : disk_(disk), path_(std::move(path)), node_(std::move(node)) {}

  void append(std::string_view bytes) override {
    const Verdict verdict = disk_.ask(Operation::kAppend, path_);
    const std::lock_guard lock(disk_.mutex_);
    const std::uint64_t used = disk_.capacity_ == kUnlimited ? 0 : disk_.root_->bytes_in_use();
    const std::uint64_t room = disk_.capacity_ - std::min(used, disk_.capacity_);
    if (bytes.size() > room) {
      node_->bytes.append(bytes.substr(0, room));
      fail(ErrorCode::kDiskFull, "no space for {}", path_);
    }
    if (verdict == Verdict::kFail) {
      node_->bytes.append(bytes.substr(0, disk_.random_() % (bytes.size() + 1)));
      fail_injected(path_);
    }
    node_->bytes.append(bytes);
  }

  void sync() override {
    const Verdict verdict = disk_.ask(Operation::kSync, path_);
    const std::lock_guard lock(disk_.mutex_);
    if (verdict == Verdict::kProceed) {
      node_->sync_bytes();
    } else if (verdict == Verdict::kFail) {
      // It may have got that far, or the kernel may have given up on the bytes.
      if (disk_.random_() % 2 == 0) {
        node_->sync_bytes();
      }
      node_->clean_size = node_->bytes.size();
      fail_injected(path_);
    }
  }

 private:
  SimulatedFileSystem& disk_;
  std::string path_;
  NodePtr node_;
};

class SimulatedFileSystem::Reader final : public storage::ReadableFile {
 public:
  Reader(SimulatedFileSystem& disk, std::string path, std::uint64_t size)
      : disk_(disk), path_(std::move(path)), size_(size) {}

  std::string name() const override { return path_; }
  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<char> target) const override {
    disk_.begin(Operation::kRead, path_);
    const std::lock_guard lock(disk_.mutex_);
    const NodePtr node = disk_.get(path_);
    if (offset + target.size() > node->bytes.size()) {
      fail(ErrorCode::kDamagedData, "{} ends early", path_);
    }
    node->bytes.copy(target.data(), target.size(), offset);
  }

 private:
  SimulatedFileSystem& disk_;
  std::string path_;
  std::uint64_t size_;
};

SimulatedFileSystem::SimulatedFileSystem(std::uint64_t seed)
    : random_(seed), root_(std::make_shared<Node>(Node{.is_directory = true})) {}

SimulatedFileSystem::~SimulatedFileSystem() = default;

SimulatedFileSystem::Verdict SimulatedFileSystem::ask(Operation operation,
                                                      const std::string& path) const {
  return interceptor_ ? interceptor_(operation, path) : Verdict::kProceed;
}

bool SimulatedFileSystem::begin(Operation operation, const std::string& path) const {
  const Verdict verdict = ask(operation, path);
  if (verdict == Verdict::kFail) {
    fail_injected(path);
  }
  return verdict == Verdict::kProceed;
}

SimulatedFileSystem::NodePtr SimulatedFileSystem::find(const std::string& path) const {
  NodePtr node = root_;
  for (const auto name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    const auto entry = node->entries.find(std::string(name));
    if (entry == node->entries.end()) {
      return nullptr;
    }
    node = entry->second;
  }
  return node;
}

SimulatedFileSystem::NodePtr SimulatedFileSystem::get(const std::string& path) const {
  NodePtr node = find(path);
  if (node == nullptr) {
    fail(ErrorCode::kNotFound, "there is no {}", path);
  }
  return node;
}

void SimulatedFileSystem::set_entry(const std::string& path, NodePtr node) {
  get(parent_of(path))->change({{name_in_parent(path), std::move(node)}});
}

void SimulatedFileSystem::set_free_bytes(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  capacity_ = bytes == kUnlimited ? kUnlimited : root_->bytes_in_use() + bytes;
}

void SimulatedFileSystem::cut_power(Loss loss) {
  const std::lock_guard lock(mutex_);
  root_->lose_unsynced(random_(), loss);
}

std::vector<std::string> SimulatedFileSystem::files_under(const std::string& directory) {
  std::vector<std::string> paths;
  for (const std::string& name : list(directory)) {
    const std::string path = directory + "/" + name;
    const auto found = kind_of(path) == Kind::kFile ? std::vector{path} : files_under(path);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::string SimulatedFileSystem::content(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return get(path)->bytes;
}

void SimulatedFileSystem::flip_bit(const std::string& path, std::uint64_t offset) {
  const std::lock_guard lock(mutex_);
  const NodePtr node = get(path);
  node->bytes.at(offset) ^= 1;
  node->durable = node->bytes;
}

std::unique_ptr<storage::WritableFile> SimulatedFileSystem::create(const std::string& path) {
  begin(Operation::kCreate, path);
  const std::lock_guard lock(mutex_);
  NodePtr node = find(path);
  if (node == nullptr) {
    node = std::make_shared<Node>();
    set_entry(path, node);
  }
  node->bytes.clear();
  node->clean_size = 0;
  return std::make_unique<Writer>(*this, path, node);
}

std::shared_ptr<const storage::ReadableFile> SimulatedFileSystem::open(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return std::make_shared<Reader>(*this, path, get(path)->bytes.size());
}

void SimulatedFileSystem::truncate(const std::string& path, std::uint64_t size) {
  const bool syncs = begin(Operation::kTruncate, path);
  const std::lock_guard lock(mutex_);
  const NodePtr node = get(path);
  node->bytes.resize(size);
  node->clean_size = std::min<std::size_t>(node->clean_size, size);
  if (syncs) {
    node->sync_bytes();
    node->bytes = node->durable;
  }
}

storage::FileSystem::Kind SimulatedFileSystem::kind_of(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const NodePtr node = find(path);
  if (node == nullptr) {
    return Kind::kMissing;
  }
  return node->is_directory ? Kind::kDirectory : Kind::kFile;
}

std::vector<std::string> SimulatedFileSystem::list(const std::string& directory) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, node] : get(directory)->entries) {
    names.push_back(name);
  }
  return names;
}

void SimulatedFileSystem::make_directory(const std::string& path) {
  begin(Operation::kChangeDirectory, path);
  const std::lock_guard lock(mutex_);
  if (find(path) == nullptr) {
    set_entry(path, std::make_shared<Node>(Node{.is_directory = true}));
  }
}

void SimulatedFileSystem::sync_directory(const std::string& path) {
  if (begin(Operation::kSyncDirectory, path)) {
    const std::lock_guard lock(mutex_);
    const NodePtr directory = get(path);
    directory->durable_entries = directory->entries;
    directory->unsynced_changes.clear();
  }
}

void SimulatedFileSystem::remove(const std::string& path) {
  begin(Operation::kChangeDirectory, path);
  const std::lock_guard lock(mutex_);
  if (const NodePtr node = find(path)) {
    if (!node->entries.empty()) {
      fail(ErrorCode::kIo, "{} is not empty", path);
    }
    set_entry(path, nullptr);
  }
}

void SimulatedFileSystem::rename(const std::string& from, const std::string& to) {
  begin(Operation::kChangeDirectory, to);
  const std::lock_guard lock(mutex_);
  const NodePtr node = get(from);
  if (parent_of(from) == parent_of(to)) {
    get(parent_of(to))->change({{name_in_parent(from), nullptr}, {name_in_parent(to), node}});
  } else {
    set_entry(to, node);
    set_entry(from, nullptr);
  }
}

void SimulatedFileSystem::link(const std::string& from, const std::string& to) {
  begin(Operation::kChangeDirectory, to);
  const std::lock_guard lock(mutex_);
  if (find(to) != nullptr) {
    fail(ErrorCode::kIo, "cannot link {}: {} exists", from, to);
  }
  set_entry(to, get(from));
}

std::unique_ptr<storage::FileLock> SimulatedFileSystem::try_lock(const std::string& directory) {
  struct Held final : storage::FileLock {
    explicit Held(NodePtr locked) : node(std::move(locked)) { node->is_locked = true; }
    ~Held() override { node->is_locked = false; }
    NodePtr node;
  };
  const std::lock_guard lock(mutex_);
  const NodePtr node = get(directory);
  return node->is_locked ? nullptr : std::make_unique<Held>(node);
}

}  // namespace hermod::fakes
