#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/thread_pool.h"
#include "proto/offline.pb.h"
#include "storage/remote/object_store.h"
#include "table/snapshot.h"

namespace hermod::table {

// An offline build in storage, format 1:
//   builds/NAME/PART/ATTEMPT.begun       a token; whoever creates it has the number
//   builds/NAME/PART/ATTEMPT-TOKEN-FILE  a segment or text file
//   builds/NAME/PART/ATTEMPT.part        a proto::BuiltPart, then its XXH3; written last
//
// A part is its finished attempt with the highest number. An attempt removes only what lies below
// a finished one, so attempts may fail, or run side by side, and the part is always one whole.

inline constexpr std::uint32_t kMaxParts = 100'000;

/// What one `hermod build` is told of its place in the whole.
struct PartPlace {
  std::string build;
  /// From 0.
  std::uint32_t number = 0;
  std::optional<std::uint32_t> count;
  /// Any text. Parts that differ in it are never attached together.
  std::string run;
  /// Of all the part's rows, from 1.
  std::optional<std::uint32_t> tier;
};

/// One attempt at a part. What the store throws is thrown on.
class PartWriter {
 public:
  /// From here on, the build is incomplete if the part has no finished attempt. Throws kBadRequest
  /// for a place that cannot be, or a table that takes no build.
  PartWriter(storage::ObjectStore& store, PartPlace place, const TableDefinition& definition);

  /// Makes the part of these segments, none of which is in RAM, and removes earlier attempts.
  void finish(const Snapshot& rows);

 private:
  std::uint64_t claim_attempt();
  proto::BuiltSegment upload(SegmentEntry entry, const TableDefinition& definition);
  void remove_superseded();

  storage::ObjectStore& store_;
  const PartPlace place_;
  const std::string folder_;
  const std::uint64_t token_;
  std::uint64_t attempt_ = 0;
};

/// Throws kNotFound if there is no such build, and kBadRequest, naming it, if it is incomplete or
/// was made for another definition than the table's.
proto::Build find_build(storage::ObjectStore& store, const Workers& workers, std::string_view name,
                        const TableDefinition& table);

[[noreturn]] void fail_already_attached(const proto::Build& build, std::string_view table_name);

}  // namespace hermod::table
