#include "storage/paged_file.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "base/error.h"
#include "base/hash.h"

namespace hermod::storage {
namespace {

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::string_view kMagic = "HRMD";
constexpr std::size_t kTrailerBytes = 24;

using Checksum = std::uint32_t;

thread_local std::uint64_t bytes_read = 0;

Checksum checksum_of(std::string_view page) {
  return static_cast<Checksum>(hash_bytes(page));
}

std::uint64_t pages_for(std::uint64_t bytes) {
  return (bytes + kPageBytes - 1) / kPageBytes;
}

[[noreturn]] void fail_damaged(const PagedFile& file, std::string_view what) {
  fail(ErrorCode::kDamagedData, "{} is damaged: {}", file.name(), what);
}

}  // namespace

void PagedWriter::append(std::string_view bytes) {
  content_size_ += bytes.size();
  if (!partial_page_.empty()) {
    const std::string_view head = bytes.substr(0, kPageBytes - partial_page_.size());
    partial_page_.append(head);
    bytes.remove_prefix(head.size());
    if (partial_page_.size() < kPageBytes) {
      return;
    }
    write_pages(view_of(partial_page_));
    partial_page_.clear();
  }
  const std::size_t whole = bytes.size() / kPageBytes * kPageBytes;
  write_pages(bytes.substr(0, whole));
  partial_page_.append(bytes.substr(whole));
}

void PagedWriter::write_pages(std::string_view pages) {
  for (std::size_t offset = 0; offset < pages.size(); offset += kPageBytes) {
    put_fixed(checksums_, checksum_of(pages.substr(offset, kPageBytes)));
  }
  if (!pages.empty()) {
    sink_.append(pages);
  }
}

void PagedWriter::finish() {
  write_pages(view_of(partial_page_));
  Bytes tail = std::move(checksums_);
  put_fixed(tail, content_size_);
  put_fixed(tail, hash_bytes(view_of(tail)));
  put_fixed(tail, kFormatVersion);
  tail.append(kMagic);
  sink_.append(view_of(tail));
}

PagedFile::PagedFile(std::string name, Bytes whole_file)
    : memory_name_(std::move(name)), memory_(std::make_shared<Bytes>(std::move(whole_file))) {}

PagedFile::PagedFile(std::shared_ptr<const ReadableFile> file, BlockCache& cache)
    : file_(std::move(file)), cache_(&cache) {}

PagedFile::~PagedFile() {
  // Nobody can ask for these pages again. Derived blocks are few, and are left to age.
  if (cache_ != nullptr && has_envelope_) {
    for (std::uint64_t number = 0; number < pages_for(envelope_.content_size); ++number) {
      cache_->erase({page_owner_, number});
    }
  }
}

std::string PagedFile::name() const {
  return memory_ ? memory_name_ : file_->name();
}

std::uint64_t PagedFile::file_size() const {
  return memory_ ? memory_->size() : file_->size();
}

std::uint64_t PagedFile::content_size() const {
  return envelope().content_size;
}

std::string_view PagedFile::bytes_in_memory() const {
  return memory_ ? view_of(*memory_) : std::string_view();
}

void PagedFile::read_raw(std::uint64_t offset, std::span<char> target) const {
  if (memory_) {
    view_of(*memory_).copy(target.data(), target.size(), offset);
    return;
  }
  file_->read(offset, target);
  bytes_read += target.size();
}

void PagedFile::distrust(std::uint64_t offset, std::uint64_t length) const {
  if (file_ != nullptr) {
    file_->distrust(offset, length);
  }
}

const PagedFile::Envelope& PagedFile::envelope() const {
  if (!has_envelope_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(envelope_mutex_);
    if (!has_envelope_) {
      envelope_ = read_envelope();
      has_envelope_ = true;
    }
  }
  return envelope_;
}

PagedFile::Envelope PagedFile::read_envelope() const {
  // The checksums are at most this long, so the whole envelope takes one read.
  const std::uint64_t size = file_size();
  Bytes tail(std::min(size, pages_for(size) * sizeof(Checksum) + kTrailerBytes));
  if (tail.size() < kTrailerBytes) {
    fail_damaged(*this, "it is too short");
  }
  read_raw(size - tail.size(), tail);
  absl::Cleanup unless_sound = [&] { distrust(size - tail.size(), tail.size()); };
  ByteReader trailer(view_of(tail).substr(tail.size() - kTrailerBytes));
  const auto content_size = trailer.fixed<std::uint64_t>();
  const auto hash = trailer.fixed<std::uint64_t>();
  const auto version = trailer.fixed<std::uint32_t>();
  if (trailer.rest() != kMagic) {
    fail_damaged(*this, "it does not end as a Hermod file does");
  }
  if (version != kFormatVersion) {
    fail(ErrorCode::kDamagedData, "{} has format {}, and this Hermod reads format {}", name(),
         version, kFormatVersion);
  }
  const std::uint64_t checksum_bytes = pages_for(content_size) * sizeof(Checksum);
  if (content_size > size || content_size + checksum_bytes + kTrailerBytes != size) {
    fail_damaged(*this, "its length is wrong");
  }
  const std::string_view covered = view_of(tail).substr(
      tail.size() - kTrailerBytes - checksum_bytes, checksum_bytes + sizeof content_size);
  if (hash_bytes(covered) != hash) {
    fail_damaged(*this, "its table of checksums is wrong");
  }
  std::move(unless_sound).Cancel();
  return {.content_size = content_size, .checksums = Bytes(covered.substr(0, checksum_bytes))};
}

Block PagedFile::read_page(std::uint64_t number) const {
  const std::uint64_t offset = number * kPageBytes;
  auto page = std::make_shared<Bytes>(std::min<std::uint64_t>(kPageBytes, content_size() - offset));
  read_raw(offset, *page);
  const auto expected = load<Checksum>(envelope().checksums.data() + number * sizeof(Checksum));
  if (checksum_of(view_of(*page)) != expected) {
    distrust(offset, page->size());
    fail_damaged(*this, fmt::format("the checksum of the page at offset {} is wrong", offset));
  }
  return page;
}

Block PagedFile::page(std::uint64_t number) const {
  Block page = cache_->find({page_owner_, number});
  if (page == nullptr) {
    page = read_page(number);
    cache_->insert({page_owner_, number}, page);
  }
  return page;
}

void PagedFile::verify() const {
  for (std::uint64_t number = 0; number < pages_for(content_size()); ++number) {
    read_page(number);
  }
}

Block PagedFile::find_derived(std::uint64_t number) const {
  return cache_ == nullptr ? nullptr : cache_->find({derived_owner_, number});
}

void PagedFile::keep_derived(std::uint64_t number, const Block& block) const {
  if (cache_ != nullptr) {
    cache_->insert({derived_owner_, number}, block);
  }
}

void PageCursor::hold_page_of(std::uint64_t offset) {
  if (file_->memory_) {
    held_ = view_of(*file_->memory_).substr(0, file_->content_size());
  } else if (offset - held_offset_ >= held_.size()) {
    page_ = file_->page(offset / kPageBytes);
    held_ = view_of(*page_);
    held_offset_ = offset / kPageBytes * kPageBytes;
  }
}

std::string_view PageCursor::read_elsewhere(std::uint64_t offset, std::size_t length) {
  const std::uint64_t size = file_->content_size();
  if (offset > size || length > size - offset) {
    fail_damaged(*file_, "it refers to bytes past its end");
  }
  if (length == 0) {
    static constexpr std::array<char, kBufferPadding> kPadding{};
    return {kPadding.data(), 0};
  }
  hold_page_of(offset);
  const std::string_view head = held_.substr(offset - held_offset_, length);
  if (head.size() == length) {
    return head;
  }
  joined_.clear();
  joined_.reserve(length);
  joined_.append(head);
  while (joined_.size() < length) {
    hold_page_of(offset + joined_.size());
    joined_.append(held_.substr(0, length - joined_.size()));
  }
  return view_of(joined_);
}

std::uint64_t bytes_read_by_thread() {
  return bytes_read;
}

}  // namespace hermod::storage
