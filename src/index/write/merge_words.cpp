#include <algorithm>

#include "index/format/terms.h"
#include "index/write/merge_plan.h"

namespace hermod::index {
namespace {

/// Appends a source's occurrences under their new rows, and keeps the whole in order.
void add_moved(const MergeSource& source, PostingCursor& postings, Buffer<Occurrence>& all) {
  const std::size_t before = all.size();
  postings.add_all(all);
  const RowNumber* const places = source.places.data();
  Occurrence* const first = all.begin() + before;
  Occurrence* kept = first;
  for (const Occurrence occurrence : std::span(first, all.end())) {
    const RowNumber place = places[row_of(occurrence)];
    *kept = occurrence_at(place, position_of(occurrence));
    kept += place == kDroppedRow ? 0 : 1;
  }
  all.resize(kept - all.begin());
  if (!source.is_in_order) {
    std::sort(first, kept);
  }
  if (before > 0 && first != kept && first[-1] > *first) {
    // Sources in time order overlap only at their edges.
    std::inplace_merge(std::upper_bound(all.begin(), first, *first), first,
                       std::upper_bound(first, kept, first[-1]));
  }
}

}  // namespace

proto::Terms merge_words(const MergePlan& plan, ColumnId column, SegmentSinks& files) {
  std::vector<const MergeSource*> sources;
  std::vector<TermCursor> terms;
  std::vector<PostingCursor> postings;
  for (const MergeSource& source : plan.sources) {
    if (const proto::Column* stored = source.segment.find(column)) {
      const storage::PagedFile& file = *source.segment.file();
      sources.push_back(&source);
      terms.emplace_back(file, stored->words());
      postings.emplace_back(file, stored->words().postings(), source.segment.row_count());
    }
  }

  constexpr std::uint32_t kTermsBetweenCheckpoints = 64 * 1024;
  TermWriter writer;
  Buffer<Occurrence> occurrences;
  merge_terms(terms, [&](std::string_view term, std::span<const std::uint32_t> holders) {
    occurrences.clear();
    for (const std::uint32_t holder : holders) {
      postings[holder].open(terms[holder].postings());
      add_moved(*sources[holder], postings[holder], occurrences);
    }
    if (occurrences.empty()) {
      return;
    }
    writer.add(term, occurrences);
    if (writer.size() % kTermsBetweenCheckpoints == 0) {
      plan.target.checkpoint();
    }
  });
  return writer.finish(files.segment);
}

}  // namespace hermod::index
