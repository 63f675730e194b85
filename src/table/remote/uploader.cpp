#include "table/remote/uploader.h"

#include <algorithm>

namespace hermod::table {
namespace {

/// What a store holds of one upload at a time.
constexpr std::size_t kUploadBytes = 8 << 20;
constexpr std::size_t kMaxParallelUploads = 4;

/// Ends an upload when its job is told to stop.
class StoppableFile final : public storage::ReadableFile {
 public:
  StoppableFile(std::shared_ptr<const ReadableFile> file, const CheckRunning& check)
      : file_(std::move(file)), check_(check) {}

  std::string name() const override { return file_->name(); }
  std::uint64_t size() const override { return file_->size(); }
  void read(std::uint64_t offset, std::span<char> target) const override {
    check_();
    file_->read(offset, target);
  }

 private:
  const std::shared_ptr<const ReadableFile> file_;
  const CheckRunning& check_;
};

}  // namespace

std::vector<proto::RemoteFile> Uploader::upload(TableFolder& folder, std::uint64_t number,
                                                const FileNames& names, const CheckRunning& check) {
  if (std::exchange(number_, number) != number) {
    uploaded_.clear();
  }
  std::vector<proto::RemoteFile*> missing;
  for (const std::string& name : names) {
    if (proto::RemoteFile& file = uploaded_[name]; file.key().empty()) {
      file.set_name(name);
      missing.push_back(&file);
    }
  }
  Remote& remote = *environment_.remote;
  MemoryBudget& budget = environment_.memory.jobs;
  const Workers workers =
      remote.workers().at_most(std::min(kMaxParallelUploads, budget.limit() / 4 / kUploadBytes));
  workers.for_each(missing.size(), [&](std::size_t task, std::size_t /*worker*/) {
    proto::RemoteFile& file = *missing[task];
    const StoppableFile source(files_.open_local_copy(file.name()), check);
    Reservation memory(budget);
    memory.force_resize(std::min<std::uint64_t>(source.size(), kUploadBytes));
    files_.open(file.name())->verify();
    const std::string key = folder.new_key(number, file.name());
    remote.store().upload(key, source);
    file.set_key(key);
    file.set_bytes(source.size());
  });

  std::vector<proto::RemoteFile> files;
  for (const std::string& name : names) {
    files.push_back(uploaded_[name]);
  }
  return files;
}

}  // namespace hermod::table
