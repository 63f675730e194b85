#pragma once

#include <string_view>

#include "base/error.h"
#include "proto/table.pb.h"
#include "table/definition.h"
#include "table/snapshot.h"
#include "table/write.h"

// Between the table layer's types and the Protobuf messages that store them.

namespace hermod::table {

proto::TableDefinition to_proto(const TableDefinition& definition);
DefinitionPtr from_proto(const proto::TableDefinition& stored);

/// Of a table that has never had a row.
proto::Manifest empty_manifest(const TableDefinition& definition);

proto::SourcePosition to_proto(const SourcePosition& position);
SourcePosition from_proto(const proto::SourcePosition& stored);

proto::StoredSegment to_proto(const SegmentEntry& entry);
Value partition_of(const proto::StoredSegment& stored);
/// With no segment: that needs its files.
SegmentEntry from_proto(const proto::StoredSegment& stored);

template <typename Message>
Message parse_stored(std::string_view bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    fail(ErrorCode::kDamagedData, "a stored {} cannot be read", message.GetTypeName());
  }
  return message;
}

}  // namespace hermod::table
