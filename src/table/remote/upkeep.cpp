#include "table/remote/upkeep.h"

#include <algorithm>

#include "table/catalog/records.h"
#include "table/journal/piece.h"

namespace hermod::table {
namespace {

Due later_by(Due time, std::int64_t length) {
  std::int64_t sum = 0;
  return time && !__builtin_add_overflow(*time, length, &sum) ? Due(sum) : std::nullopt;
}

Due eviction_due(const proto::TableDefinition& definition, const proto::StoredSegment& segment) {
  if (!segment.has_made_at()) {
    return kAtOnce;
  }
  return definition.has_offload_after_nanoseconds()
             ? later_by(segment.made_at(), definition.offload_after_nanoseconds())
             : std::nullopt;
}

/// Calls visit(name, due) for each published file that has a local copy.
void for_each_eviction(const proto::Manifest& manifest,
                       const std::function<void(const std::string&, Due)>& visit) {
  FileNames local;
  for (const proto::RemoteFile& file : manifest.remote().files()) {
    if (file.is_local()) {
      local.insert(file.name());
    }
  }
  if (local.empty()) {
    return;
  }
  for (const proto::StoredSegment* segment : segments_named_by(manifest)) {
    for (const std::string& name : files_named_by(*segment)) {
      if (local.contains(name)) {
        visit(name, eviction_due(manifest.definition(), *segment));
      }
    }
  }
}

}  // namespace

Due earliest(Due one, Due other) {
  if (one && other) {
    return std::min(one, other);
  }
  return one ? one : other;
}

Due publication_due(const proto::Manifest& manifest) {
  const proto::TableDefinition& definition = manifest.definition();
  const proto::RemoteState& state = manifest.remote();
  if (!state.has_changed_at()) {
    return std::nullopt;
  }
  if (state.number() > 0) {
    const auto is_published = [&](const proto::StoredSegment& segment) {
      return std::ranges::binary_search(state.files(), segment_file_name(segment.id()), {},
                                        &proto::RemoteFile::name);
    };
    for (const proto::StoredSegment& segment : manifest.segments()) {
      if (!segment.has_made_at() && !is_published(segment)) {
        return kAtOnce;
      }
    }
  }
  return definition.has_offload_after_nanoseconds()
             ? later_by(state.changed_at(), definition.offload_after_nanoseconds())
             : std::nullopt;
}

FileNames files_to_release(const proto::Manifest& manifest) {
  FileNames names;
  if (manifest.remote().files().empty()) {
    return names;
  }
  const FileNames named = files_named_by(manifest);
  // Young segments are merged all the time, and their copies can wait for the next publication.
  const bool publishes_anyway =
      manifest.definition().has_offload_after_nanoseconds() && manifest.remote().has_changed_at();
  for (const proto::RemoteFile& file : manifest.remote().files()) {
    if (!named.contains(file.name()) && !(file.is_local() && publishes_anyway)) {
      names.insert(file.name());
    }
  }
  return names;
}

FileNames files_to_evict(const proto::Manifest& manifest, std::int64_t time) {
  FileNames names;
  for_each_eviction(manifest, [&](const std::string& name, Due due) {
    if (due.value_or(kEndOfTime) <= time) {
      names.insert(name);
    }
  });
  return names;
}

Due offload_due(const proto::Manifest& manifest) {
  if (manifest.remote().has_garbage() || !files_to_release(manifest).empty()) {
    return kAtOnce;
  }
  Due first = publication_due(manifest);
  for_each_eviction(manifest, [&](const std::string&, Due due) { first = earliest(first, due); });
  return first;
}

Due expiry_of(const TableDefinition& definition, const Value& partition) {
  if (!definition.options.retention || !definition.partitioning.by_time() || partition.is_null()) {
    return std::nullopt;
  }
  const Interval length = Interval::of(time_unit_of(definition.partitioning.unit));
  return later_by(add_interval(partition.slot(), length), definition.options.retention->count());
}

Due retention_due(const proto::Manifest& manifest) {
  if (!manifest.definition().has_retention_nanoseconds()) {
    return std::nullopt;
  }
  const DefinitionPtr definition = from_proto(manifest.definition());
  Due first;
  for (const proto::StoredSegment& segment : manifest.segments()) {
    first = earliest(first, expiry_of(*definition, partition_of(segment)));
  }
  return first;
}

}  // namespace hermod::table
