#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// One self-contained request: whole rows, in UTF-8, under their header if the format has one.
struct Piece {
  Bytes body;
  /// What to send with the body: the stream's options, its settled CSV dialect, and the
  /// `first_line` that makes the server report the stream's own line numbers.
  WriteOptions options;
  /// Of the guesses that settled those options, which the server so cannot see. In the first piece.
  std::vector<std::string> warnings;
};

/// Cuts a decompressed stream of any size into pieces of about `piece_bytes`, holding no more than
/// a piece and a row. The same stream always gives the same pieces, however it is fed.
class Splitter {
 public:
  using Sink = std::function<void(Piece)>;

  Splitter(WriteOptions options, std::size_t piece_bytes, Sink sink);
  ~Splitter();

  /// Throws kBadRequest for bytes that are not in the stream's encoding, and kTooLarge, naming the
  /// line, for a row that no request could hold.
  void feed(std::string_view bytes);
  /// Hands over the last piece.
  void finish();

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace hermod::ingest
