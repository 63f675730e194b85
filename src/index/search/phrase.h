#pragma once

#include <vector>

#include "index/format/postings.h"
#include "index/predicate.h"

namespace hermod::index {

/// The terms that may stand at one position of a phrase: a word's spellings, or all that share a
/// prefix or contain a piece.
using Alternatives = std::vector<PostingList>;

/// The rows of a TEXT column in which one alternative of each word stands, in this order. A phrase
/// of one word reads no positions.
PredicatePtr phrase_of(const Segment& segment, const proto::Column& column,
                       std::vector<Alternatives> words);

}  // namespace hermod::index
