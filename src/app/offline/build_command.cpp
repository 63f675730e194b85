#include "app/offline/build_command.h"

#include "app/load/input_file.h"
#include "app/offline/declared_table.h"
#include "app/serve/config.h"
#include "app/serve/machine.h"
#include "app/serve/temporary_directory.h"
#include "app/wording.h"
#include "base/byte_size.h"
#include "base/conversion.h"
#include "ingest/write.h"
#include "storage/remote/open_store.h"
#include "table/database.h"
#include "table/offline/parts.h"

namespace hermod::app {
namespace {

/// Without the jobs that would move or drop rows, and with commits as large as memory allows.
table::TableDefinition for_building(table::TableDefinition definition) {
  definition.options = {.commit_interval = std::chrono::hours(1), .rebuild_every = {}};
  return definition;
}

/// A table in a temporary directory, which sorts the rows and settles their keys as a server's
/// does, in bounded memory.
class Workshop {
 public:
  Workshop(const table::TableDefinition& definition, std::size_t memory_bytes)
      : memory_(memory_bytes),
        threads_(Machine::measure().cores),
        database_({.directory = directory_.path(), .memory = memory_, .threads = threads_}),
        table_(database_.create_table(for_building(definition))),
        declared_columns_(definition.schema->columns().size()) {}

  void add(const ingest::Piece& piece) {
    const ingest::WriteReply reply = write_patiently(piece);
    if (reply.rejected > 0) {
      const ingest::RowError& first = reply.errors.at(0);
      fail(ErrorCode::kInvalidValue, "line {}: {}", first.line, first.message);
    }
    // Parts cannot agree on the columns that each would infer.
    if (const SchemaPtr schema = table_->schema(); schema->columns().size() > declared_columns_) {
      fail(ErrorCode::kUnknownColumn, "the field {} has no column. Add it to the CREATE TABLE",
           quoted_excerpt(schema->columns()[declared_columns_].name));
    }
  }

  table::SnapshotPtr finish() {
    table_->optimize();
    return table_->snapshot();
  }

 private:
  /// There is no client to send it again while flushes catch up.
  ingest::WriteReply write_patiently(const ingest::Piece& piece) {
    while (true) {
      try {
        return ingest::write(database_, {.table = table_->name(),
                                         .body = Bytes(view_of(piece.body)),
                                         .options = piece.options});
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kOverloaded) {
          throw;
        }
        table_->flush();
      }
    }
  }

  TemporaryDirectory directory_;
  MemoryPlan memory_;
  ThreadPool threads_;
  table::Database database_;
  const table::TablePtr table_;
  const std::size_t declared_columns_;
};

void check_build_flags(const BuildOptions& options) {
  const std::pair<std::string_view, bool> needed[] = {{"--storage", !options.storage.empty()},
                                                      {"--name", !options.name.empty()},
                                                      {"--part", options.part.has_value()},
                                                      {"FILE", !options.files.empty()}};
  for (const auto& [flag, is_given] : needed) {
    if (!is_given) {
      fail(ErrorCode::kBadRequest, "{} is required", flag);
    }
  }
  ingest::WriteOptions::parse(options.write_options);
}

std::size_t memory_for_build(const std::string& size) {
  const std::uint64_t bytes = parse_byte_size(size).value_or(0);
  if (bytes < kMinMemoryBytes) {
    fail(ErrorCode::kBadRequest, "--memory must be a size of at least {}, and is {}",
         format_byte_size(kMinMemoryBytes), quoted_excerpt(size));
  }
  return bytes;
}

void report_part(const BuildOptions& options, const table::Snapshot& part) {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  for (const table::SegmentEntry& entry : part.segments) {
    rows += entry.live_rows();
    bytes += entry.bytes;
  }
  fmt::print("Built part {} of {}: {} in {}, {}\n", *options.part, options.name,
             count_of(rows, "row"), count_of(part.segments.size(), "segment"),
             format_byte_size(bytes));
}

}  // namespace

void build(const BuildOptions& options) {
  const table::TableDefinition definition = read_declared_table(options.ddl_file);
  if (options.describes) {
    fmt::print("{}\n", describe_as_json(definition));
    return;
  }
  check_build_flags(options);
  const std::size_t memory_bytes = memory_for_build(options.memory);
  const std::unique_ptr<storage::ObjectStore> store = storage::open_store(options.storage);
  table::PartWriter writer(*store,
                           {.build = options.name,
                            .number = *options.part,
                            .count = options.parts,
                            .run = options.run,
                            .tier = options.tier},
                           definition);
  raise_open_file_limit();
  Workshop workshop(definition, memory_bytes);
  for (const InputFile& file : find_files(options.files)) {
    try {
      file.read_pieces(
          options.write_options, [&](const ingest::Piece& piece) { workshop.add(piece); },
          [](std::size_t /*bytes*/) {});
    } catch (const Error& error) {
      fail(error.code(), "part {} is not built: {}: {}", *options.part, file.name(), error.what());
    }
  }
  const table::SnapshotPtr part = workshop.finish();
  writer.finish(*part);
  report_part(options, *part);
}

}  // namespace hermod::app
