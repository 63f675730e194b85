#include "sort/batches.h"

#include <algorithm>
#include <map>
#include <memory>

#include "sort/chunks.h"
#include "sort/order_rows.h"

namespace hermod::sort {
namespace {

/// Merging costs about as much for a term as sorting flat strings does for this many rows.
constexpr std::size_t kRowsPerMergedTerm = 16;

/// One column of a slice, and where it goes.
struct Piece {
  Vector values;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t target = 0;
};

/// For each dictionary of a column, the new label of each of its labels.
using LabelMaps = std::map<std::shared_ptr<const Dictionary>, std::vector<Label>>;

class MergedDictionary final : public Dictionary {
 public:
  /// Fills the maps, whose keys name the dictionaries to merge.
  explicit MergedDictionary(LabelMaps& maps) {
    std::vector<std::string_view> terms;
    std::vector<Label*> new_labels;
    for (auto& [dictionary, labels] : maps) {
      sources_.push_back(dictionary);
      labels.resize(dictionary->size());
      for (Label label = 0; label < labels.size(); ++label) {
        terms.push_back(dictionary->term(label));
        new_labels.push_back(&labels[label]);
      }
    }
    Vector column(Type::kVarchar, terms.size());
    std::copy(terms.begin(), terms.end(), column.mutable_values<std::string_view>());
    const SortKey by_term;
    for (const std::uint32_t index : order_rows({terms.size(), {column}}, {&by_term, 1})) {
      if (terms_.empty() || terms_.back() != terms[index]) {
        terms_.push_back(terms[index]);
      }
      *new_labels[index] = static_cast<Label>(terms_.size() - 1);
    }
  }

  std::uint32_t size() const override { return static_cast<std::uint32_t>(terms_.size()); }
  std::string_view term(Label label) const override { return terms_[label]; }

 private:
  std::vector<std::shared_ptr<const Dictionary>> sources_;
  std::vector<std::string_view> terms_;
};

class ColumnJoiner {
 public:
  ColumnJoiner(std::vector<Piece> pieces, const Workers& workers)
      : pieces_(std::move(pieces)),
        type_(pieces_.front().values.type()),
        rows_(pieces_.back().target + pieces_.back().count),
        workers_(workers) {}

  Vector join() const {
    Vector joined = is_string(type_) ? join_strings() : join_values<std::int64_t>({type_, rows_});
    for (const Piece& piece : pieces_) {
      if (const std::uint8_t* nulls = piece.values.nulls()) {
        std::copy_n(nulls + piece.first, piece.count, joined.mutable_nulls() + piece.target);
      }
    }
    return joined;
  }

 private:
  template <typename Visitor>
  void for_each_piece(const Visitor& visit) const {
    Chunks(rows_, workers_).for_each([&](std::size_t, std::size_t first, std::size_t count) {
      auto piece = std::partition_point(pieces_.begin(), pieces_.end(),
                                        [&](const Piece& each) { return each.target < first; });
      for (; piece != pieces_.end() && piece->target < first + count; ++piece) {
        visit(*piece);
      }
    });
  }

  template <typename T>
  Vector join_values(Vector joined) const {
    T* target = joined.mutable_values<T>();
    for_each_piece([&](const Piece& piece) {
      std::copy_n(piece.values.values<T>() + piece.first, piece.count, target + piece.target);
    });
    return joined;
  }

  Vector join_strings() const {
    LabelMaps maps;
    std::size_t terms = 0;
    for (const Piece& piece : pieces_) {
      if (piece.values.dictionary() == nullptr) {
        return join_flat();
      }
      if (maps.try_emplace(piece.values.dictionary()).second) {
        terms += piece.values.dictionary()->size();
      }
    }
    if (maps.size() == 1) {
      return join_values<Label>(Vector::labelled(type_, rows_, maps.begin()->first));
    }
    return terms * kRowsPerMergedTerm <= rows_ ? join_relabelled(maps) : join_flat();
  }

  Vector join_relabelled(LabelMaps& maps) const {
    Vector joined = Vector::labelled(type_, rows_, std::make_shared<MergedDictionary>(maps));
    auto* target = joined.mutable_values<Label>();
    for_each_piece([&](const Piece& piece) {
      const Label* new_label = maps.at(piece.values.dictionary()).data();
      const Label* labels = piece.values.values<Label>() + piece.first;
      const std::uint8_t* nulls = piece.values.nulls();
      for (std::size_t row = 0; row < piece.count; ++row) {
        const bool is_null = nulls != nullptr && nulls[piece.first + row] != 0;
        target[piece.target + row] = is_null ? 0 : new_label[labels[row]];
      }
    });
    return joined;
  }

  Vector join_flat() const {
    Vector joined(type_, rows_);
    auto* target = joined.mutable_values<std::string_view>();
    for_each_piece([&](const Piece& piece) {
      for (std::size_t row = 0; row < piece.count; ++row) {
        target[piece.target + row] = piece.values.string_at(piece.first + row);
      }
    });
    for (const Piece& piece : pieces_) {
      if (piece.values.dictionary() != nullptr) {
        joined.keep_alive(piece.values.dictionary());
      } else {
        joined.keep_alive(piece.values);
      }
    }
    return joined;
  }

  const std::vector<Piece> pieces_;
  const Type type_;
  const std::size_t rows_;
  const Workers workers_;
};

std::size_t string_bytes(const Vector& flat) {
  std::size_t bytes = 0;
  for (const std::string_view text : std::span(flat.values<std::string_view>(), flat.size())) {
    bytes += text.size();
  }
  return bytes;
}

Vector copy_strings(const Vector& flat) {
  Vector copy(flat.type(), flat.size());
  const auto bytes = std::make_shared<Bytes>(string_bytes(flat));
  char* next = bytes->data();
  for (std::size_t row = 0; row < flat.size(); ++row) {
    const std::string_view text = flat.values<std::string_view>()[row];
    copy.mutable_values<std::string_view>()[row] = {next, text.size()};
    next += text.copy(next, text.size());
  }
  if (flat.nulls() != nullptr) {
    std::copy_n(flat.nulls(), flat.size(), copy.mutable_nulls());
  }
  copy.keep_alive(bytes);
  return copy;
}

std::vector<Batch> blank_batches(std::size_t rows, std::size_t columns) {
  std::vector<Batch> batches;
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    batches.push_back({std::min(kBatchRows, rows - first), std::vector<Vector>(columns)});
  }
  return batches;
}

void gather_column(const Vector& source, std::span<const std::uint32_t> rows, std::size_t column,
                   std::span<Batch> batches) {
  for (Batch& batch : batches) {
    batch.columns[column] = source.take(rows.first(batch.row_count));
    rows = rows.subspan(batch.row_count);
  }
}

}  // namespace

Batch concatenate(std::vector<BatchSlice> slices, const Workers& workers) {
  if (slices.size() == 1 && slices.front().count == slices.front().batch.row_count) {
    return std::move(slices.front().batch);
  }
  Batch joined;
  for (const BatchSlice& slice : slices) {
    joined.row_count += slice.count;
  }
  for (std::size_t column = 0; column < slices.front().batch.columns.size(); ++column) {
    joined.columns.push_back(join_column(slices, column, workers));
  }
  return joined;
}

Vector join_column(std::span<BatchSlice> slices, std::size_t column, const Workers& workers) {
  std::vector<Piece> pieces;
  pieces.reserve(slices.size());
  std::size_t target = 0;
  for (BatchSlice& slice : slices) {
    pieces.push_back({std::move(slice.batch.columns[column]), slice.first, slice.count, target});
    target += slice.count;
  }
  return ColumnJoiner(std::move(pieces), workers).join();
}

std::vector<Batch> gather(const Batch& source, std::size_t columns,
                          std::span<const std::uint32_t> rows, const Workers& workers) {
  constexpr std::size_t kLeastBatchesPerTask = 8;
  constexpr std::size_t kTasksPerWorker = 4;
  std::vector<Batch> batches = blank_batches(rows.size(), columns);
  const Workers busy = workers.at_most(batches.size() / kLeastBatchesPerTask);
  const std::size_t parts =
      busy.count() == 1 ? 1 : 1 + busy.count() * kTasksPerWorker / (columns + 1);
  busy.for_each(columns * parts, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t column = task / parts;
    const std::size_t first = batches.size() * (task % parts) / parts;
    const std::size_t end = batches.size() * (task % parts + 1) / parts;
    if (first < end) {
      gather_column(source.columns[column], rows.subspan(first * kBatchRows), column,
                    std::span(batches).subspan(first, end - first));
    }
  });
  return batches;
}

std::vector<Batch> reorder(std::vector<BatchSlice> slices, SortKeys keys, std::size_t columns,
                           const std::function<Buffer<std::uint32_t>(const Batch&)>& order) {
  Batch joined{.columns = std::vector<Vector>(slices.front().batch.columns.size())};
  for (const BatchSlice& slice : slices) {
    joined.row_count += slice.count;
  }
  for (const SortKey& key : keys) {
    if (joined.columns[key.column].size() == 0) {
      joined.columns[key.column] = join_column(slices, key.column);
    }
  }
  const Buffer<std::uint32_t> rows = order(joined);
  std::vector<Batch> batches = blank_batches(rows.size(), columns);
  for (std::size_t column = 0; column < columns; ++column) {
    const Vector& known = joined.columns[column];
    gather_column(known.size() > 0 ? known : join_column(slices, column), rows, column, batches);
  }
  return batches;
}

Batch with_own_strings(Batch batch) {
  for (Vector& column : batch.columns) {
    if (is_string(column.type()) && column.dictionary() == nullptr) {
      column = copy_strings(column);
    }
  }
  return batch;
}

std::size_t typical_term_bytes(const Vector& labels) {
  constexpr std::size_t kSampledRows = 8;
  std::size_t bytes = 0;
  for (std::size_t turn = 0; turn < kSampledRows && labels.size() > 0; ++turn) {
    bytes += labels.string_at(turn * labels.size() / kSampledRows).size();
  }
  return sizeof(std::string_view) + bytes / kSampledRows;
}

std::size_t bytes_held(const Batch& batch) {
  constexpr std::size_t kBytesPerVector = 256;
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    bytes += kBytesPerVector + (column.nulls() != nullptr ? column.size() : 0);
    if (!is_string(column.type())) {
      bytes += column.size() * sizeof(std::int64_t);
    } else if (column.dictionary() != nullptr) {
      bytes += column.size() * sizeof(std::string_view);
    } else {
      // A concatenation has views of its own, and keeps these too.
      bytes += column.size() * 2 * sizeof(std::string_view) + string_bytes(column);
    }
  }
  return bytes;
}

}  // namespace hermod::sort
