#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/thread_pool.h"

namespace hermod::sort {

/// Sorts words, whose low `row_bits` rise, on the calling thread: by merging if they are a few
/// runs, by counting if their other bits span little, else with vqsort. `scratch` is as long as
/// `words`. Returns the one of the two that holds the result.
std::span<std::uint64_t> sort_words(std::span<std::uint64_t> words, int row_bits,
                                    std::span<std::uint64_t> scratch);

/// The bits of a word that decide its bucket: `count` of them, above the lowest `first`. No word
/// has a higher bit set.
struct BitRange {
  int first = 0;
  int count = 0;
};

/// Copies words into buckets that follow each other in order, and that are about equally large as
/// far as the bits allow. Each bucket keeps its words' order. Returns where each bucket ends.
std::vector<std::size_t> distribute_words(std::span<const std::uint64_t> words, BitRange bits,
                                          std::span<std::uint64_t> target, const Workers& workers);

}  // namespace hermod::sort
