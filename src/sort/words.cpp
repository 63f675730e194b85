#include "sort/words.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "sort/chunks.h"
#include "sort/key_kernels.h"

namespace hermod::sort {
namespace {

using Word = std::uint64_t;

/// Past this many runs, the passes of a merge cost more than vqsort.
constexpr std::size_t kMaxMergedRuns = 32;
/// The same for passes of counting, each of which costs about as much as one of a merge.
constexpr int kMaxCountingPasses = 3;
/// The counters of a pass, and the places that it writes to, should fit the nearest caches.
constexpr int kMaxDigitBits = 11;
/// Words are counted in fine bins, so that skewed keys still give even buckets.
constexpr int kBinBits = 13;
/// A bucket should fit a core's cache; but each is also a stream of writes.
constexpr std::size_t kBucketWords = std::size_t{16} * 1024;
constexpr std::size_t kMaxBuckets = 512;

/// Works from both ends at once and without branches, which gives the processor two independent
/// chains of loads. Distinct words keep the two ends from taking the same one.
void merge_two(const Word* left, const Word* right, const Word* end, Word* target) {
  const Word* left_end = right;
  const Word* right_end = end;
  Word* target_end = target + (end - left);
  while (const std::ptrdiff_t steps = std::min(left_end - left, right_end - right) / 2) {
    for (std::ptrdiff_t step = 0; step < steps; ++step) {
      const auto right_is_least = static_cast<std::size_t>(*right < *left);
      *target++ = std::min(*left, *right);
      right += right_is_least;
      left += 1 - right_is_least;

      const auto left_is_greatest = static_cast<std::size_t>(right_end[-1] < left_end[-1]);
      *--target_end = std::max(left_end[-1], right_end[-1]);
      left_end -= left_is_greatest;
      right_end -= 1 - left_is_greatest;
    }
  }
  std::merge(left, left_end, right, right_end, target);
}

/// Run r lies from starts[r] to starts[r + 1].
struct Runs {
  std::array<std::size_t, kMaxMergedRuns + 1> starts{};
  std::size_t count = 0;
};

bool find_few_runs(std::span<const Word> words, Runs& runs) {
  for (auto next = words.begin(); next != words.end();) {
    if (runs.count == kMaxMergedRuns) {
      return false;
    }
    next = std::is_sorted_until(next, words.end());
    runs.starts[++runs.count] = next - words.begin();
  }
  return true;
}

void merge_pairs(const Word* source, Runs& runs, Word* target) {
  std::size_t merged = 0;
  for (std::size_t run = 0; run < runs.count; run += 2) {
    const std::size_t first = runs.starts[run];
    const std::size_t end = runs.starts[std::min(run + 2, runs.count)];
    merge_two(source + first, source + runs.starts[run + 1], source + end, target + first);
    runs.starts[++merged] = end;
  }
  runs.count = merged;
}

/// A stable sort by `bits.count` bits of each word's distance from `origin`.
void count_and_place(std::span<const Word> words, Word origin, BitRange bits, Word* target) {
  const Word mask = (Word{1} << bits.count) - 1;
  const auto digit_of = [=](Word word) { return ((word - origin) >> bits.first) & mask; };
  std::array<std::uint32_t, std::size_t{1} << kMaxDigitBits> places;
  std::fill_n(places.begin(), mask + 1, 0);
  for (const Word word : words) {
    ++places[digit_of(word)];
  }
  std::exclusive_scan(places.begin(), places.begin() + mask + 1, places.begin(), 0U);
  for (const Word word : words) {
    target[places[digit_of(word)]++] = word;
  }
}

}  // namespace

std::span<Word> sort_words(std::span<Word> words, int row_bits, std::span<Word> scratch) {
  Runs runs;
  const bool has_few_runs = find_few_runs(words, runs);
  if (has_few_runs && runs.count <= 1) {
    return words;
  }

  const KeyRange codes = range_of_codes(words, row_bits);
  const auto code_bits = static_cast<int>(std::bit_width(codes.span()));
  // A pass has no more counters than words.
  const int most_bits = std::min(kMaxDigitBits, static_cast<int>(std::bit_width(words.size())) - 1);
  const int passes = (code_bits + most_bits - 1) / most_bits;
  const auto merge_passes = static_cast<int>(std::bit_width(runs.count - 1));
  if (passes <= kMaxCountingPasses && (!has_few_runs || passes < merge_passes)) {
    const int digit_bits = (code_bits + passes - 1) / passes;
    for (int done = 0; done < code_bits; done += digit_bits) {
      count_and_place(words, static_cast<Word>(codes.min) << row_bits,
                      {row_bits + done, digit_bits}, scratch.data());
      std::swap(words, scratch);
    }
    return words;
  }

  if (!has_few_runs) {
    thread_local const hwy::Sorter vqsort;
    vqsort(words.data(), words.size(), hwy::SortAscending());
    return words;
  }
  while (runs.count > 1) {
    merge_pairs(words.data(), runs, scratch.data());
    std::swap(words, scratch);
  }
  return words;
}

std::vector<std::size_t> distribute_words(std::span<const Word> words, BitRange bits,
                                          std::span<Word> target, const Workers& workers) {
  const int bin_bits = std::min(bits.count, kBinBits);
  const int shift = bits.first + bits.count - bin_bits;
  const std::size_t bins = std::size_t{1} << bin_bits;
  const Chunks chunks(words.size(), workers);

  std::vector<std::vector<std::uint32_t>> counts(chunks.count());
  chunks.for_each([&, shift](std::size_t chunk, std::size_t first, std::size_t count) {
    counts[chunk].resize(bins);
    std::uint32_t* bin_counts = counts[chunk].data();
    for (const Word word : words.subspan(first, count)) {
      ++bin_counts[word >> shift];
    }
  });

  const std::size_t full_bucket = std::max(kBucketWords, words.size() / kMaxBuckets);
  std::vector<std::uint16_t> bucket_of_bin(bins);
  std::vector<std::vector<Word*>> cursors(chunks.count());
  std::vector<std::size_t> bucket_ends;
  std::size_t placed = 0;
  for (std::size_t bin = 0; bin < bins;) {
    std::vector<std::size_t> shares(chunks.count());
    for (std::size_t size = 0; bin < bins && size < full_bucket; ++bin) {
      bucket_of_bin[bin] = static_cast<std::uint16_t>(bucket_ends.size());
      for (std::size_t chunk = 0; chunk < chunks.count(); ++chunk) {
        shares[chunk] += counts[chunk][bin];
        size += counts[chunk][bin];
      }
    }
    for (std::size_t chunk = 0; chunk < chunks.count(); ++chunk) {
      cursors[chunk].push_back(target.data() + placed);
      placed += shares[chunk];
    }
    bucket_ends.push_back(placed);
  }

  chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t count) {
    const std::uint16_t* bucket_of = bucket_of_bin.data();
    Word** next = cursors[chunk].data();
    for (const Word word : words.subspan(first, count)) {
      *next[bucket_of[word >> shift]]++ = word;
    }
  });
  return bucket_ends;
}

}  // namespace hermod::sort
