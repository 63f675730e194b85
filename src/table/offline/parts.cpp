#include "table/offline/parts.h"

#include <algorithm>
#include <random>

#include "base/encoding.h"
#include "base/hash.h"
#include "base/suggestion.h"
#include "table/catalog/records.h"
#include "table/offline/fit.h"
#include "table/plain_name.h"
#include "table/remote/sealed.h"
#include "table/segments/segment_files.h"

namespace hermod::table {
namespace {

constexpr std::uint32_t kBuildFormatVersion = 1;
constexpr std::string_view kBuildsFolder = "builds";
constexpr std::string_view kBegunSuffix = ".begun";
constexpr std::string_view kPartSuffix = ".part";
/// Each failure means that another attempt has begun or finished meanwhile.
constexpr int kMaxAttemptRaces = 100;

/// The bytes of a paged file, envelope and all.
class RawFile final : public storage::ReadableFile {
 public:
  explicit RawFile(const storage::PagedFile& file) : file_(file) {}

  std::string name() const override { return file_.name(); }
  std::uint64_t size() const override { return file_.file_size(); }
  void read(std::uint64_t offset, std::span<char> target) const override {
    file_.read_raw(offset, target);
  }

 private:
  const storage::PagedFile& file_;
};

std::string folder_of_build(std::string_view name) {
  check_plain_name("a build", name);
  return fmt::format("{}/{}", kBuildsFolder, name);
}

std::string attempt_name(std::uint64_t attempt, std::string_view suffix) {
  return fmt::format("{:010}{}", attempt, suffix);
}

/// The highest among a part's objects, or 0. The strays of broken writes have longer names.
std::uint64_t last_attempt(std::span<const std::string> names, std::string_view suffix) {
  std::uint64_t last = 0;
  for (const std::string& name : names) {
    if (const auto number = leading_number(name); number && name == attempt_name(*number, suffix)) {
      last = std::max(last, *number);
    }
  }
  return last;
}

std::uint64_t random_part_token() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

void check_place(const PartPlace& place, const TableDefinition& definition) {
  if (place.count && (*place.count < 1 || *place.count > kMaxParts)) {
    fail(ErrorCode::kBadRequest, "a build has from 1 to {} parts", kMaxParts);
  }
  if (const std::uint32_t count = place.count.value_or(kMaxParts); place.number >= count) {
    fail(ErrorCode::kBadRequest, "parts are numbered from 0 to {}, so there is no part {}",
         count - 1, place.number);
  }
  if (place.tier && !definition.tiering) {
    fail(ErrorCode::kBadRequest, "a part can have no tier, since {} has no TIER BY",
         definition.name);
  }
  if (place.tier && (*place.tier < 1 || *place.tier > definition.tiering->tiers)) {
    fail(ErrorCode::kBadRequest, "{} has the tiers 1 to {}, and no tier {}", definition.name,
         definition.tiering->tiers, *place.tier);
  }
}

/// Finds the parts of one build.
class BuildReader {
 public:
  BuildReader(storage::ObjectStore& store, std::string_view name)
      : store_(store), name_(name), folder_(folder_of_build(name)) {}

  /// By number.
  std::vector<proto::BuiltPart> read_parts(const Workers& workers) {
    const std::uint32_t begun = count_begun_parts();
    const proto::BuiltPart first = read_part(0);
    // Any beyond its count are left from a run that had more.
    std::vector<proto::BuiltPart> parts(first.has_part_count() ? first.part_count() : begun);
    workers.for_each(parts.size(), [&](std::size_t number, std::size_t /*worker*/) {
      parts[number] = number == 0 ? first : read_part(number);
      if (parts[number].run() != first.run() || parts[number].part_count() != first.part_count()) {
        fail(ErrorCode::kBadRequest,
             "the build '{}' is incomplete: its parts 0 and {} differ in --run or --parts. Build "
             "all parts with the same",
             name_, number);
      }
    });
    return parts;
  }

 private:
  std::uint32_t count_begun_parts() {
    std::uint64_t count = 0;
    for (const std::string& name : store_.list(folder_)) {
      if (const auto number = leading_number(name); number && *number < kMaxParts) {
        count = std::max(count, *number + 1);
      }
    }
    if (count == 0) {
      fail(ErrorCode::kNotFound, "there is no build '{}' in {}{}", name_, store_.url(),
           suggestion_for(name_, store_.list(std::string(kBuildsFolder))));
    }
    return static_cast<std::uint32_t>(count);
  }

  proto::BuiltPart read_part(std::size_t number) {
    const std::string folder = fmt::format("{}/{}", folder_, number);
    for (int race = 0; race < kMaxAttemptRaces; ++race) {
      const std::vector<std::string> names = store_.list(folder);
      const std::uint64_t attempt = last_attempt(names, kPartSuffix);
      if (attempt == 0) {
        fail(ErrorCode::kBadRequest, "the build '{}' is incomplete: its part {} {}", name_, number,
             names.empty() ? "is missing" : "has failed, or is still being built");
      }
      const std::string key = fmt::format("{}/{}", folder, attempt_name(attempt, kPartSuffix));
      if (const std::optional<std::string> bytes = store_.get(key)) {
        return unseal<proto::BuiltPart>(*bytes, kBuildFormatVersion, store_.url_of(key));
      }
    }
    fail(ErrorCode::kUnavailable, "{} keeps being built again", store_.url_of(folder));
  }

  storage::ObjectStore& store_;
  const std::string name_;
  const std::string folder_;
};

}  // namespace

PartWriter::PartWriter(storage::ObjectStore& store, PartPlace place,
                       const TableDefinition& definition)
    : store_(store),
      place_(std::move(place)),
      folder_(fmt::format("{}/{}", folder_of_build(place_.build), place_.number)),
      token_(random_part_token()) {
  check_takes_builds(definition);
  check_place(place_, definition);
  attempt_ = claim_attempt();
}

std::uint64_t PartWriter::claim_attempt() {
  for (int race = 0; race < kMaxAttemptRaces; ++race) {
    const std::uint64_t attempt = last_attempt(store_.list(folder_), kBegunSuffix) + 1;
    if (store_.create(fmt::format("{}/{}", folder_, attempt_name(attempt, kBegunSuffix)),
                      fmt::format("{:016x}", token_))) {
      return attempt;
    }
  }
  fail(ErrorCode::kUnavailable, "others keep building {}", store_.url_of(folder_));
}

void PartWriter::finish(const Snapshot& rows) {
  proto::BuiltPart part;
  part.set_version(kBuildFormatVersion);
  part.set_token(token_);
  *part.mutable_definition() = to_proto(*rows.definition);
  if (place_.count) {
    part.set_part_count(*place_.count);
  }
  part.set_run(place_.run);
  for (const SegmentEntry& entry : rows.segments) {
    *part.add_segments() = upload(entry, *rows.definition);
  }
  store_.create(fmt::format("{}/{}", folder_, attempt_name(attempt_, kPartSuffix)), seal(part));
  remove_superseded();
}

proto::BuiltSegment PartWriter::upload(SegmentEntry entry, const TableDefinition& definition) {
  entry.tier = place_.tier;
  if (!definition.has_key()) {
    // Or else small parts would all go to the first shards.
    entry.shard = (entry.shard + place_.number) % definition.shards;
  }
  proto::BuiltSegment built;
  *built.mutable_entry() = to_proto(entry);
  const auto add = [&](const std::string& name, const storage::PagedFile& file) {
    proto::RemoteFile& copy = *built.add_files();
    copy.set_name(name);
    copy.set_key(
        fmt::format("{}/{}-{:016x}-{}", folder_, attempt_name(attempt_, ""), token_, name));
    copy.set_bytes(file.file_size());
    file.verify();
    store_.upload(copy.key(), RawFile(file));
  };
  add(segment_file_name(entry.id), *entry.segment->file());
  for (const index::TextFileId id : entry.segment->text_file_ids()) {
    add(text_file_name(id), *entry.segment->text_file(id));
  }
  return built;
}

void PartWriter::remove_superseded() {
  const std::vector<std::string> names = store_.list(folder_);
  const std::uint64_t finished = last_attempt(names, kPartSuffix);
  for (const std::string& name : names) {
    if (leading_number(name).value_or(finished) < finished) {
      store_.remove(fmt::format("{}/{}", folder_, name));
    }
  }
}

proto::Build find_build(storage::ObjectStore& store, const Workers& workers, std::string_view name,
                        const TableDefinition& table) {
  check_takes_builds(table);
  std::vector<proto::BuiltPart> parts = BuildReader(store, name).read_parts(workers);
  proto::Build build;
  build.set_name(std::string(name));
  Bytes tokens;
  for (std::size_t number = 0; number < parts.size(); ++number) {
    proto::BuiltPart& part = parts[number];
    if (const auto difference = find_difference(*from_proto(part.definition()), table)) {
      fail(ErrorCode::kBadRequest,
           "the build '{}' was made for another schema than that of {}: in its part {}, {}. Build "
           "it from what SHOW CREATE TABLE gives",
           name, table.name, number, *difference);
    }
    put_fixed(tokens, part.token());
    for (proto::BuiltSegment& segment : *part.mutable_segments()) {
      *build.add_segments() = std::move(segment);
    }
  }
  build.set_fingerprint(hash_bytes(view_of(tokens)));
  return build;
}

void fail_already_attached(const proto::Build& build, std::string_view table_name) {
  fail(ErrorCode::kAlreadyExists,
       "the build '{}' is attached to {} already, and would double its rows", build.name(),
       table_name);
}

}  // namespace hermod::table
