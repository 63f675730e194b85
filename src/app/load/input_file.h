#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/splitter.h"

namespace hermod::app {

/// A file to load, or standard input for "-". Errors are kIo and say why, but not which file.
class InputFile {
 public:
  /// Throws if the file cannot be read, but does not open it yet.
  explicit InputFile(std::string path);

  std::string name() const { return path_ == "-" ? "standard input" : path_; }
  /// As stored. Nothing for a pipe.
  std::optional<std::uint64_t> size() const { return size_; }

  /// Gives the decompressed content to `consume`, a piece at a time, and each count of stored
  /// bytes to `progress`.
  void read(const std::function<void(std::string_view)>& consume,
            const std::function<void(std::size_t)>& progress) const;
  /// The same, as bodies of whole rows. The format comes from the name if `options` have none.
  void read_pieces(const ingest::Settings& options, const ingest::Splitter::Sink& consume,
                   const std::function<void(std::size_t)>& progress) const;

 private:
  std::string path_;
  std::optional<std::uint64_t> size_;
};

/// Errors name the file.
std::vector<InputFile> find_files(const std::vector<std::string>& paths);

}  // namespace hermod::app
