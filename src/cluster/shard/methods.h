#pragma once

#include "cluster/peers/peers.h"
#include "proto/calls.pb.h"
#include "proto/fragment.pb.h"

// What a node does for the others. Each may be called twice for the same thing.
namespace hermod::cluster::methods {

/// Keeps the shards as queries see them now, until they are unpinned.
inline constexpr Method<proto::PinRequest, proto::PinnedTotals> kPinForQuery{"pin-for-query"};
/// Runs part of a query on shards that are so pinned. It gives any number of replies.
inline constexpr Method<proto::FragmentRequest, proto::FragmentReply> kQuery{"query"};

/// Lists the segments that queries see now, and keeps them readable until they are unpinned.
inline constexpr Method<proto::PinRequest, proto::PinnedShards> kPin{"pin"};
inline constexpr Method<proto::ReadRequest, proto::ReadReply> kRead{"read"};
inline constexpr Method<proto::UnpinRequest, proto::Nothing> kUnpin{"unpin"};

/// Waits for a record that is in each shard's log to be applied.
inline constexpr Method<proto::OutcomeRequest, proto::OutcomeReply> kOutcome{"outcome"};
inline constexpr Method<proto::PositionsRequest, proto::PositionsReply> kPositions{"positions"};
inline constexpr Method<proto::MaintainRequest, proto::Nothing> kMaintain{"maintain"};
inline constexpr Method<proto::AttachRequest, proto::AttachReply> kAttach{"attach"};

/// Holds a shard still for an UPDATE or a DELETE, and pins it.
inline constexpr Method<proto::BeginEditRequest, proto::PinnedShards> kBeginEdit{"begin-edit"};
/// Makes the change, publishes it, and lets the shard go on. Only the first call does anything.
inline constexpr Method<proto::EndEditRequest, proto::EndEditReply> kEndEdit{"end-edit"};

inline constexpr Method<proto::Nothing, proto::Nothing> kFollowSources{"follow-sources"};
inline constexpr Method<proto::Nothing, proto::NodeStatus> kStatus{"status"};

}  // namespace hermod::cluster::methods
