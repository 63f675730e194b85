#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "programs/documents.h"
#include "programs/server.h"

namespace hermod::bench {

/// A server with `--memory 1GB` and one table of log rows, which are written over HTTP.
class LogTable {
 public:
  struct Query {
    std::string name;
    std::string text;
  };

  LogTable();

  /// Adds rows, flat out unless given a number a second, and flushes. Returns the seconds taken.
  double write(std::uint64_t rows, std::optional<double> rate = std::nullopt);
  /// Returns once no merge is running or due.
  void await_merges();
  /// Bytes that merges have written, for each that commits have.
  double rewrites() const;

  /// A search, a top and an aggregate or two over the rows written so far; only "newest" sees
  /// later ones. Each call draws other words, ids and hosts.
  std::vector<Query> draw_queries(Dice& dice, std::uint64_t rows) const;

  Server server;

 private:
  const Documents documents_{Documents::kLogLine};
  std::uint64_t written_ = 0;
};

}  // namespace hermod::bench
