#include "index/segment.h"

#include <set>

#include "index/format/numbers.h"
#include "sort/bisect.h"

namespace hermod::index {
namespace {

/// What a parsed footer takes in memory for each stored byte, roughly.
constexpr std::size_t kFooterExpansion = 8;

bool is_valid(const proto::Column& column, std::uint32_t row_count) {
  if (column.type() < static_cast<std::uint32_t>(Type::kBoolean) ||
      column.type() > static_cast<std::uint32_t>(Type::kText)) {
    return false;
  }
  const auto type = static_cast<Type>(column.type());
  const proto::Numbers& numbers = column.numbers();
  const std::size_t occupied_size = numbers.occupied_blocks().size();
  if (numbers.value_count() > row_count || numbers.min_key() > numbers.max_key() ||
      (occupied_size != 0 && occupied_size != (blocks_for(row_count) + 7) / 8)) {
    return false;
  }
  switch (column.codec()) {
    case proto::Column::NUMBERS:
      return !is_string(type);
    case proto::Column::LABELS:
      return type == Type::kVarchar && column.terms().count() <= row_count &&
             numbers.min_key() == 0 && numbers.max_key() + 1 == column.terms().count();
    case proto::Column::STORED:
      return is_string(type);
    default:
      return false;
  }
}

std::vector<TextFileId> text_files_named_by(const proto::SegmentFooter& footer) {
  std::set<TextFileId> ids;
  const auto add_from = [&](const proto::SegmentFooter& rows) {
    for (const proto::Column& column : rows.columns()) {
      for (const proto::StringRun& run : column.runs()) {
        ids.insert(run.file_id());
      }
    }
  };
  add_from(footer);
  std::for_each(footer.copies().begin(), footer.copies().end(), add_from);
  return {ids.begin(), ids.end()};
}

}  // namespace

Segment::Segment(storage::PagedFilePtr file, const TextFileOpener& open_text_file)
    : file_(std::move(file)) {
  const proto::Section place = find_footer(*file_);
  footer_ = std::make_unique<proto::SegmentFooter>(parse_footer(*file_, place));
  footer_bytes_ = sizeof(Segment) + place.length() * kFooterExpansion;
  read_footer();
  for (const TextFileId id : text_file_ids_) {
    text_files_.push_back(open_text_file(id));
  }
  for (proto::SegmentFooter& copy : *footer_->mutable_copies()) {
    copies_.emplace_back(new Segment(*this, std::move(copy)));
  }
}

Segment::Segment(const Segment& owner, proto::SegmentFooter&& footer)
    : file_(owner.file_), footer_(std::make_unique<proto::SegmentFooter>(std::move(footer))) {
  read_footer();
  if (row_count_ != owner.row_count_ || !footer_->copies().empty()) {
    fail_malformed(*file_, "it describes the copy for an index wrongly");
  }
  for (const TextFileId id : text_file_ids_) {
    text_files_.push_back(owner.text_file(id));
  }
}

void Segment::read_footer() {
  row_count_ = footer_->row_count();
  if (row_count_ > kMaxSegmentRows) {
    fail_malformed(*file_, "it has too many rows");
  }
  for (const auto& step : footer_->order()) {
    order_.push_back({step.column(), step.descending()});
  }
  for (const proto::Column& column : footer_->columns()) {
    if (!is_valid(column, row_count_)) {
      fail_malformed(*file_, fmt::format("it describes column {} wrongly", column.id()));
    }
  }
  text_file_ids_ = text_files_named_by(*footer_);
}

Segment::~Segment() = default;

const proto::Column* Segment::find(ColumnId column) const {
  const auto& columns = footer_->columns();
  const auto position = static_cast<int>(sort::first_failing<std::uint32_t>(
      0, columns.size(),
      [&](std::uint32_t index) { return columns[static_cast<int>(index)].id() < column; }));
  return position < columns.size() && columns[position].id() == column ? &columns[position]
                                                                       : nullptr;
}

ColumnSummary Segment::summary(ColumnId column, Type type) const {
  const proto::Column* stored = find(column);
  if (stored == nullptr) {
    return {};
  }
  const proto::Numbers& numbers = stored->numbers();
  ColumnSummary summary{.layout = Layout::kNumbers,
                        .value_count = numbers.value_count(),
                        .keys = {numbers.min_key(), numbers.max_key()}};
  if (stored->codec() == proto::Column::LABELS) {
    summary.layout = Layout::kLabels;
  } else if (stored->codec() == proto::Column::STORED) {
    summary.layout = Layout::kStored;
  } else if (static_cast<Type>(stored->type()) != type) {
    summary.keys = widened(summary.keys);
  }
  return summary;
}

std::vector<ColumnId> Segment::columns() const {
  std::vector<ColumnId> ids;
  for (const proto::Column& column : footer_->columns()) {
    ids.push_back(column.id());
  }
  return ids;
}

SegmentPtr Segment::copy_for(const CoveringIndex& index) const {
  for (const SegmentPtr& copy : copies_) {
    const auto& included = copy->footer_->included();
    if (copy->order_ == index.keys && std::equal(included.begin(), included.end(),
                                                 index.included.begin(), index.included.end())) {
      return copy;
    }
  }
  return nullptr;
}

const storage::PagedFilePtr& Segment::text_file(TextFileId id) const {
  const auto found = std::lower_bound(text_file_ids_.begin(), text_file_ids_.end(), id);
  HERMOD_CHECK(found != text_file_ids_.end() && *found == id);
  return text_files_[found - text_file_ids_.begin()];
}

}  // namespace hermod::index
