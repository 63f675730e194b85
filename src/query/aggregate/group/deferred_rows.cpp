#include "query/aggregate/group/deferred_rows.h"

#include <algorithm>
#include <cstring>

#include "sort/batches.h"

namespace hermod::query {
namespace {

constexpr std::size_t kRecordsPerPage = 1024;

std::size_t words_for_value(Type type) {
  return is_string(type) ? sizeof(std::string_view) / sizeof(std::uint64_t) : 1;
}

template <std::size_t kWords>
void copy_column(const std::uint64_t* records, std::size_t stride, Vector& column) {
  auto* values = column.mutable_values<std::uint64_t>();
  for (std::size_t row = 0, rows = column.size(); row < rows; ++row) {
    std::memcpy(values + row * kWords, records + row * stride, kWords * sizeof(std::uint64_t));
  }
}

}  // namespace

DeferredRows::DeferredRows(Columns columns) : dictionaries_(columns.size()) {
  for (const Vector& column : columns) {
    types_.push_back(column.type());
    offsets_.push_back(offsets_.back() + words_for_value(column.type()));
  }
}

std::size_t DeferredRows::bytes() const {
  const std::size_t first_pages = kPartitions * kRecordsPerPage * record_words(kPlain);
  return std::max(page_bytes_, first_pages * sizeof(Word)) + string_bytes_;
}

void DeferredRows::add(Columns columns, std::span<const std::uint64_t> hashes) {
  const bool has_nulls = std::ranges::any_of(columns, &Vector::nulls);
  place_records(has_nulls ? kWithNulls : kPlain, hashes);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (is_string(types_[column])) {
      store_strings(columns[column], column, hashes);
      continue;
    }
    const Word* value = columns[column].values<Word>();
    const std::size_t offset = offsets_[column];
    for (Word* record : records_) {
      record[offset] = *value++;
    }
  }
  if (has_nulls) {
    store_nulls(columns);
  }
  row_count_ += hashes.size();
}

void DeferredRows::place_records(Layout layout, std::span<const std::uint64_t> hashes) {
  constexpr std::size_t kWordsAhead = 16;
  const std::size_t words = record_words(layout);
  records_.resize(hashes.size());
  Word** record = records_.data();
  for (const std::uint64_t hash : hashes) {
    Pages& pages = pages_[layout][hash % kPartitions];
    if (pages.next == pages.end) [[unlikely]] {
      Buffer<Word>& page = pages.all.emplace_back(kRecordsPerPage * words);
      pages.next = page.begin();
      pages.end = page.end();
      page_bytes_ += page.allocated_bytes();
    }
    // The processor cannot follow so many streams by itself.
    __builtin_prefetch(pages.next + kWordsAhead, 1);
    *record++ = std::exchange(pages.next, pages.next + words);
  }
}

void DeferredRows::store_strings(const Vector& strings, std::size_t column,
                                 std::span<const std::uint64_t> hashes) {
  const std::shared_ptr<const Dictionary>& dictionary = strings.dictionary();
  auto& kept = dictionaries_[column];
  if (dictionary != nullptr && (kept.empty() || kept.back() != dictionary)) {
    kept.push_back(dictionary);
    string_bytes_ += dictionary->size() * sort::typical_term_bytes(strings);
  }
  const std::size_t offset = offsets_[column];
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    std::string_view text = strings.string_at(row);
    if (dictionary == nullptr) {
      Arena& arena = strings_[hashes[row] % kPartitions];
      const std::size_t before = arena.allocated_bytes();
      text = arena.copy(text);
      string_bytes_ += arena.allocated_bytes() - before;
    }
    std::memcpy(records_[row] + offset, &text, sizeof(std::string_view));
  }
}

void DeferredRows::store_nulls(Columns columns) {
  const std::size_t offset = offsets_.back();
  for (Word* record : records_) {
    record[offset] = 0;
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (const std::uint8_t* null = columns[column].nulls()) {
      for (Word* record : records_) {
        record[offset] |= Word{*null++} << column;
      }
    }
  }
}

void DeferredRows::take(std::size_t partition, const std::function<void(Columns)>& visit) {
  for (const Layout layout : {kPlain, kWithNulls}) {
    const Pages pages = std::exchange(pages_[layout][partition], {});
    for (const Buffer<Word>& page : pages.all) {
      const bool is_last = &page == &pages.all.back();
      visit(columns_of({page.begin(), is_last ? pages.next : page.end()}, layout));
    }
  }
  strings_[partition].clear();
}

std::vector<Vector> DeferredRows::columns_of(std::span<const Word> page, Layout layout) const {
  const std::size_t words = record_words(layout);
  const std::size_t rows = page.size() / words;
  Word null_columns = 0;
  for (std::size_t row = 0; layout == kWithNulls && row < rows; ++row) {
    null_columns |= page[row * words + offsets_.back()];
  }
  std::vector<Vector> columns;
  for (std::size_t column = 0; column < types_.size(); ++column) {
    Vector& values = columns.emplace_back(types_[column], rows);
    const auto copy = is_string(types_[column]) ? copy_column<2> : copy_column<1>;
    copy(&page[offsets_[column]], words, values);
    if (((null_columns >> column) & 1) != 0) {
      std::uint8_t* nulls = values.mutable_nulls();
      for (std::size_t row = 0; row < rows; ++row) {
        nulls[row] = (page[row * words + offsets_.back()] >> column) & 1;
      }
    }
  }
  return columns;
}

}  // namespace hermod::query
