#include "table/remote/reply_files.h"

#include "base/hash.h"
#include "table/catalog/records.h"

namespace hermod::table {
namespace {

/// No merge makes a larger one.
constexpr std::uint64_t kLargeFileBytes = 4 << 20;

std::string read(storage::ObjectStore& store, const proto::ReplyFile& file) {
  std::optional<std::string> bytes = store.get(file.key());
  if (!bytes || hash_bytes(*bytes) != file.checksum()) {
    fail(ErrorCode::kDamagedData, "{} is missing or damaged", store.url_of(file.key()));
  }
  return std::move(*bytes);
}

}  // namespace

void publish_replies(Environment& environment, TableFolder& folder, const Replies& replies,
                     proto::PublishedManifest& manifest) {
  auto& files = *manifest.mutable_replies();
  while (!files.empty() && environment.catalog.has_expired({.time = files[0].newest_time()})) {
    files.erase(files.begin());
  }
  if (replies.empty()) {
    return;
  }
  proto::ReplyBatch batch;
  proto::ReplyFile added;
  for (const auto& [key, reply] : replies) {
    proto::ReplyBatch::Entry& entry = *batch.add_entries();
    entry.set_key(key);
    entry.mutable_reply()->set_time(reply.time);
    entry.mutable_reply()->set_reply(reply.text);
    added.set_newest_time(std::max(added.newest_time(), reply.time));
  }
  storage::ObjectStore& store = environment.remote->store();
  std::string bytes = batch.SerializeAsString();
  while (!files.empty() && files.rbegin()->bytes() <= 2 * bytes.size() &&
         files.rbegin()->bytes() + bytes.size() <= kLargeFileBytes) {
    // Protobuf reads two messages, back to back, as one.
    bytes.insert(0, read(store, *files.rbegin()));
    files.RemoveLast();
  }
  added.set_key(folder.new_key(manifest.number(), "replies"));
  added.set_bytes(bytes.size());
  added.set_checksum(hash_bytes(bytes));
  store.create(added.key(), bytes);
  *files.Add() = std::move(added);
}

void restore_replies(Environment& environment, TableId table,
                     const proto::PublishedManifest& manifest) {
  for (const proto::ReplyFile& file : manifest.replies()) {
    const auto batch = parse_stored<proto::ReplyBatch>(read(environment.remote->store(), file));
    Replies replies;
    for (const proto::ReplyBatch::Entry& entry : batch.entries()) {
      replies[entry.key()] = {entry.reply().time(), entry.reply().reply()};
    }
    environment.catalog.save_replies(table, replies);
  }
}

}  // namespace hermod::table
