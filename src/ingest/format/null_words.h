#pragma once

#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <vector>

#include "ingest/format/lines.h"
#include "ingest/row/scalar.h"

namespace hermod::ingest {

/// What stands for NULL in a format that has no word for it, such as `NA` or `-`.
class NullWords {
 public:
  /// The words have commas between them.
  explicit NullWords(const std::string& words)
      : words_(absl::StrSplit(words, ',', absl::SkipEmpty())) {}

  bool is_empty() const { return words_.empty(); }

  /// The value, or NULL if it is a cell that holds one of the words.
  Scalar apply(const Scalar& value) const {
    const bool is_word = !is_empty() && value.kind == Scalar::Kind::kCell &&
                         std::count(words_.begin(), words_.end(), trimmed(value.text)) > 0;
    return is_word ? Scalar() : value;
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace hermod::ingest
