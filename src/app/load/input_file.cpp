#include "app/load/input_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "base/buffer.h"
#include "base/error.h"
#include "ingest/decompressor.h"

namespace hermod::app {
namespace {

/// Large enough to make a sync's cost small, and small enough for the least `--memory`.
constexpr std::size_t kPieceBytes = 4 << 20;
/// Stays in the processor's cache between the kernel's copy and the splitter's.
constexpr std::size_t kReadBytes = 128 << 10;

[[noreturn]] void fail_with(int error_number) {
  fail(ErrorCode::kIo, "{}", std::generic_category().message(error_number));
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  struct stat status {};
  if (path_ == "-") {
    fstat(STDIN_FILENO, &status);
  } else if (stat(path_.c_str(), &status) != 0 || access(path_.c_str(), R_OK) != 0) {
    fail_with(errno);
  }
  if (S_ISDIR(status.st_mode)) {
    fail_with(EISDIR);
  }
  if (S_ISREG(status.st_mode)) {
    size_ = status.st_size;
  }
}

void InputFile::read(const std::function<void(std::string_view)>& consume,
                     const std::function<void(std::size_t)>& progress) const {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      path_ == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path_.c_str(), "rb"),
      std::fclose);
  if (file == nullptr) {
    fail_with(errno);
  }
  std::unique_ptr<ingest::Decompressor> decompressor;
  Bytes stored(kReadBytes);
  while (std::feof(file.get()) == 0) {
    stored.resize(std::fread(stored.data(), 1, kReadBytes, file.get()));
    if (std::ferror(file.get()) != 0) {
      fail_with(errno);
    }
    if (decompressor == nullptr) {
      decompressor = ingest::Decompressor::create(ingest::compression_of_content(view_of(stored)));
    }
    decompressor->feed(view_of(stored), consume);
    progress(stored.size());
  }
  if (decompressor != nullptr) {
    decompressor->finish();
  }
}

void InputFile::read_pieces(const ingest::Settings& options, const ingest::Splitter::Sink& consume,
                            const std::function<void(std::size_t)>& progress) const {
  std::optional<ingest::Splitter> splitter;
  const auto feed = [&](std::string_view bytes) {
    if (!splitter) {
      auto settled = ingest::WriteOptions::parse(options, ingest::format_of_file(name(), bytes));
      if (settled.origin.empty()) {
        settled.origin = name();
      }
      splitter.emplace(std::move(settled), kPieceBytes, consume);
    }
    splitter->feed(bytes);
  };
  read(feed, progress);
  feed({});
  splitter->finish();
}

std::vector<InputFile> find_files(const std::vector<std::string>& paths) {
  std::vector<InputFile> files;
  for (const std::string& path : paths) {
    try {
      files.emplace_back(path);
    } catch (const Error& error) {
      fail(error.code(), "{}: {}", path, error.what());
    }
  }
  return files;
}

}  // namespace hermod::app
