#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/table.pb.h"
#include "table/remote/remote.h"

namespace hermod::table {

// A table in storage, format 1:
//   tables/NAME-TOKEN/manifests/NUMBER.manifest  a proto::PublishedManifest, then its XXH3
//   tables/NAME-TOKEN/files/NUMBER-TOKEN-FILE    a segment or text file, as on the local disk;
//                                                or a shard's replies, as a proto::ReplyBatch
//
// The table is what the manifest with the highest number says, and belongs to its writer. Two rules
// keep servers from harming each other, however long one of them is frozen:
// - A manifest is created only if its number is free, and counts only if it is then the newest
//   and the one before it is still there.
// - It names only files of the one before, and files that carry its own number. So a file that a
//   manifest leaves out, and whose number is not above the manifest's, is never needed again.

/// The folders of all tables in a store.
std::vector<std::string> table_folders(storage::ObjectStore& store);
std::string new_table_folder(Remote& remote, std::string_view table_name);

/// Holds no state. What the store throws is thrown on.
class TableFolder {
 public:
  /// What the storage shows a node that knows some RemoteState.
  struct Standing {
    enum class Kind {
      kCurrent,
      /// One of its pending attempts has been published.
      kAdvanced,
      /// Another server has published.
      kOvertaken,
      /// Its manifest is not there.
      kGone,
    };

    Kind kind = Kind::kCurrent;
    /// If it has advanced or is overtaken.
    proto::PublishedManifest newest;
  };

  TableFolder(Remote& remote, std::string path) : remote_(remote), path_(std::move(path)) {}

  std::string url() const { return remote_.store().url_of(path_); }
  /// A new key for a file that manifest `number` is to name.
  std::string new_key(std::uint64_t number, std::string_view file_name);

  bool is_unpublished() { return numbers().empty(); }
  /// Only standing() tells whether it counts.
  void offer(proto::PublishedManifest manifest);
  Standing standing(const proto::RemoteState& state);
  /// Takes the table from its owner by publishing its newest manifest again, in the next epoch or
  /// the given one. Returns that; none if nothing was ever published; and for a dropped table,
  /// what says so. Throws kForbidden if the given epoch is already past.
  std::optional<proto::PublishedManifest> claim(std::optional<std::uint64_t> epoch = {});

  /// Removes the manifests before a current state's, and the files that it will never need.
  void collect_garbage(const proto::RemoteState& state);
  /// For a table whose newest manifest says that it is dropped, or that never had one.
  void erase();

 private:
  struct Newest {
    proto::PublishedManifest manifest;
    bool has_predecessor = false;
  };

  std::string manifests() const { return path_ + "/manifests"; }
  std::string files() const { return path_ + "/files"; }
  std::string manifest_key(std::uint64_t number) const;
  /// Rising.
  std::vector<std::uint64_t> numbers();
  std::optional<proto::PublishedManifest> read(std::uint64_t number);
  std::optional<Newest> read_newest();
  void remove_all(const std::vector<std::string>& keys);

  Remote& remote_;
  const std::string path_;
};

}  // namespace hermod::table
