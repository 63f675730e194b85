#include "table/journal/journal.h"

#include <algorithm>

namespace hermod::table {
namespace {

using Fate = wal::Ticket::Fate;

// A table is flushed at any of these. They bound what a restart must replay and index.
constexpr std::uint64_t kFlushLogBytes = 48 << 20;
constexpr std::uint64_t kFlushRows = 2'000'000;
constexpr std::size_t kFlushKeys = 800'000;
constexpr std::size_t kFlushReplies = 100'000;
/// Or the commit interval, if that is longer. So an idle table never holds the binlog.
constexpr std::chrono::nanoseconds kFlushAge = std::chrono::seconds(30);
/// A table cannot be closed until it is flushed, so writes to very many must wait for flushes.
constexpr std::size_t kOpenTableBytes = 16 << 10;

std::size_t bytes_of_reply(const Record& record) {
  return sizeof(Replies::value_type) + record.idempotency_key.size() + record.reply.text.size();
}

template <typename T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

Journal::Journal(Environment& environment, TableId table, Checkpoint stored)
    : environment_(environment),
      table_(table),
      latest_definition_(stored.definition),
      keys_(environment.catalog, table, stored.next_row_id, environment.pressure.unflushed()),
      synced_(std::move(stored)),
      buffer_memory_(environment.pressure.unflushed()) {}

DefinitionPtr Journal::definition() const {
  const std::lock_guard lock(definition_mutex_);
  return latest_definition_;
}

void Journal::set_definition(DefinitionPtr definition) {
  const std::lock_guard lock(definition_mutex_);
  latest_definition_ = std::move(definition);
}

Journal::Lock Journal::lock() {
  Lock lock(mutex_);
  settle();
  return lock;
}

void Journal::drain(const Lock&) {
  while (!pending_.empty()) {
    environment_.binlog.await(pending_.back().ticket);
    settle();
  }
}

wal::Ticket Journal::last_pending(const Lock&) const {
  return pending_.empty() ? wal::Ticket() : pending_.back().ticket;
}

void Journal::add(const Lock&, Record record) {
  if (record.definition != nullptr) {
    set_definition(record.definition);
  }
  if (record.keyed_rows != nullptr) {
    keys_.apply(record.key_changes, record.keyed_rows);
  }
  pending_.push_back(std::move(record));
  settle();
}

bool Journal::needs_replay(const Lock&, const wal::Ticket& ticket) const {
  return ticket.start() >= synced_.replay_position;
}

void Journal::settle() {
  while (!pending_.empty()) {
    const Fate fate = pending_.front().ticket.fate();
    if (fate == Fate::kUndecided) {
      return;
    }
    if (fate == Fate::kFailed) {
      undo_failed();
    } else {
      accept(pending_.front());
      pending_.pop_front();
    }
  }
}

void Journal::accept(Record& record) {
  const Clock::Instant now = environment_.clock.now();
  if (!unflushed_.first) {
    unflushed_.first = record.ticket;
    unflushed_.since = now;
    unflushed_.memory = Reservation(environment_.pressure.unflushed());
    unflushed_.memory.force_resize(kOpenTableBytes);
  }
  unflushed_.log_bytes += record.ticket.end() - record.ticket.start();
  if (!record.idempotency_key.empty()) {
    unflushed_.memory.force_resize(unflushed_.memory.bytes() + bytes_of_reply(record));
    unflushed_.replies[record.idempotency_key] = std::move(record.reply);
  }

  synced_.replay_position = record.ticket.end();
  if (record.definition != nullptr) {
    synced_.definition = record.definition;
  }
  for (const SourcePosition& position : record.positions) {
    synced_.positions[{position.source, position.partition}] = position;
  }

  for (const Piece& piece : record.pieces) {
    buffer_.bytes += piece.rows->allocated_bytes();
    buffered_rows_ += piece.rows->row_count;
    unflushed_.rows += piece.rows->row_count;
  }
  if (record.keyed_rows != nullptr && record.keyed_rows->row_count > 0) {
    buffer_.last_row_id = record.keyed_rows->find(kRowIdColumn)->slots.back();
  }
  buffer_.bytes += record.superseded.size() * sizeof(RowId);
  buffer_.since = buffer_.since.value_or(now);
  append(buffer_.pieces, record.pieces);
  append(buffer_.superseded, record.superseded);
  buffer_memory_.force_resize(buffer_.bytes);
  buffered_bytes_ = buffer_.bytes;
}

void Journal::undo_failed() {
  // Later records survive only in `_rejects`, where they depend on nothing.
  const auto survivors = std::find_if(pending_.begin(), pending_.end(), [](const Record& record) {
    return record.ticket.fate() != Fate::kFailed;
  });
  for (auto failed = std::make_reverse_iterator(survivors); failed != pending_.rend(); ++failed) {
    keys_.undo(failed->key_changes);
  }
  pending_.erase(pending_.begin(), survivors);
  set_definition(synced_.definition);
}

const Positions& Journal::positions(const Lock& lock) {
  if (std::any_of(pending_.begin(), pending_.end(),
                  [](const Record& record) { return !record.positions.empty(); })) {
    drain(lock);
  }
  return synced_.positions;
}

std::optional<Reply> Journal::find_reply(const Lock& lock, const std::string& key) {
  if (std::any_of(pending_.begin(), pending_.end(),
                  [&](const Record& record) { return record.idempotency_key == key; })) {
    drain(lock);
  }
  std::optional<Reply> reply;
  if (const auto fresh = unflushed_.replies.find(key); fresh != unflushed_.replies.end()) {
    reply = fresh->second;
  } else if (const auto older = flushing_.replies.find(key); older != flushing_.replies.end()) {
    reply = older->second;
  } else {
    reply = environment_.catalog.find_reply(table_, key);
  }
  return reply && environment_.catalog.has_expired(*reply) ? std::nullopt : reply;
}

WriteBuffer Journal::seal(const Lock&) {
  buffer_.definition = synced_.definition;
  buffer_memory_.force_resize(0);
  buffered_bytes_ = 0;
  buffered_rows_ = 0;
  return std::exchange(buffer_, {});
}

void Journal::unseal(const Lock&, WriteBuffer sealed) {
  for (const Piece& piece : sealed.pieces) {
    buffered_rows_ += piece.rows->row_count;
  }
  append(sealed.pieces, buffer_.pieces);
  append(sealed.superseded, buffer_.superseded);
  sealed.last_row_id = std::max(sealed.last_row_id, buffer_.last_row_id);
  sealed.bytes += buffer_.bytes;
  buffer_ = std::move(sealed);
  buffer_memory_.force_resize(buffer_.bytes);
  buffered_bytes_ = buffer_.bytes;
}

Journal::Cut Journal::cut(const Lock&) {
  HERMOD_CHECK(pending_.empty() && !buffer_.since);
  if (flushing_.first) {
    unflushed_.first = flushing_.first;
    unflushed_.since = flushing_.since;
    unflushed_.replies.merge(flushing_.replies);
    std::swap(unflushed_.memory, flushing_.memory);
    unflushed_.memory.force_resize(unflushed_.memory.bytes() + flushing_.memory.bytes());
  }
  flushing_ = std::exchange(unflushed_, {});
  synced_.next_row_id = keys_.next_row_id();
  return {synced_, keys_.freeze(), flushing_.replies};
}

void Journal::finish_flush(const Lock&) {
  flushing_ = {};
  keys_.forget_frozen();
}

void Journal::discard(const Lock& lock) {
  drain(lock);
  seal(lock);
  cut(lock);
  keys_.note_committed(keys_.next_row_id());
  finish_flush(lock);
}

bool Journal::needs_flush(const Lock&) const {
  return !pending_.empty() || unflushed_.first || flushing_.first;
}

Journal::Deadlines Journal::deadlines(const Lock&) const {
  const std::chrono::nanoseconds interval = synced_.definition->options.commit_interval;
  Deadlines deadlines;
  if (buffer_.since) {
    const bool is_full = buffer_.bytes >= environment_.pressure.full_buffer_bytes() ||
                         buffered_rows_ >= kMaxPieceRows;
    deadlines.commit = is_full ? *buffer_.since : *buffer_.since + interval;
  }
  const Unflushed& oldest = unflushed_.first ? unflushed_ : flushing_;
  if (oldest.first) {
    const bool is_large = unflushed_.log_bytes >= kFlushLogBytes || unflushed_.rows >= kFlushRows ||
                          unflushed_.replies.size() >= kFlushReplies ||
                          keys_.unflushed_keys() >= kFlushKeys;
    deadlines.flush = is_large ? oldest.since : oldest.since + std::max(kFlushAge, interval);
  }
  return deadlines;
}

}  // namespace hermod::table
