#include "query/expression/like_pattern.h"

#include "base/conversion.h"
#include "base/error.h"
#include "base/find_piece.h"
#include "base/letter_case.h"
#include "query/expression/characters.h"

namespace hermod::query {
namespace {

/// Removes a section from the start of the text, if it is there.
template <typename Section>
bool take_front(const Section& section, std::string_view& text) {
  std::string_view rest = text;
  for (const auto& step : section) {
    for (std::size_t count = 0; count < step.skipped; ++count) {
      if (take_character(rest).empty()) {
        return false;
      }
    }
    if (!rest.starts_with(step.literal)) {
      return false;
    }
    rest.remove_prefix(step.literal.size());
  }
  text = rest;
  return true;
}

template <typename Section>
bool ends_with_section(const Section& section, std::string_view text) {
  for (auto step = section.rbegin(); step != section.rend(); ++step) {
    if (!text.ends_with(step->literal)) {
      return false;
    }
    text.remove_suffix(step->literal.size());
    for (std::size_t count = 0; count < step->skipped; text.remove_suffix(1)) {
      if (text.empty()) {
        return false;
      }
      count += continues_character(text.back()) ? 0 : 1;
    }
  }
  return true;
}

/// Removes the text up to the end of the section's first occurrence. Since a `%` follows, no later
/// occurrence could do better.
template <typename Section>
bool take_through(const Section& section, std::string_view& text) {
  while (true) {
    if (section[0].skipped == 0) {
      const std::size_t found = find_piece(text, section[0].literal);
      if (found == std::string_view::npos) {
        return false;
      }
      text.remove_prefix(found);
    }
    if (take_front(section, text)) {
      return true;
    }
    if (take_character(text).empty()) {
      return false;
    }
  }
}

}  // namespace

LikePattern::LikePattern(std::string_view pattern, Case letter_case, std::optional<char> escape)
    : text_(pattern), case_(letter_case), escape_(escape), sections_{Section(1)} {
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    Section& section = sections_.back();
    if (pattern[index] == escape) {
      if (++index == pattern.size()) {
        fail(ErrorCode::kInvalidValue,
             "the LIKE pattern {} ends in its escape character; double it",
             quoted_excerpt(pattern));
      }
      section.back().literal += pattern[index];
    } else if (pattern[index] == '%') {
      if (sections_.size() == 1 || section != Section(1)) {
        sections_.emplace_back(1);
      }
    } else if (pattern[index] == '_') {
      if (!section.back().literal.empty()) {
        section.emplace_back();
      }
      ++section.back().skipped;
    } else {
      section.back().literal += pattern[index];
    }
  }
  classify();
}

void LikePattern::classify() {
  bool skips = false;
  for (Section& section : sections_) {
    for (Step& step : section) {
      step.literal = ignores_case() ? folded(step.literal) : step.literal;
      skips = skips || step.skipped > 0;
      if (!step.literal.empty()) {
        pieces_.push_back(step.literal);
      }
    }
  }
  if (skips || pieces_.size() > 1) {
    return;
  }
  pieces_.resize(1);
  if (sections_.size() == 1) {
    shape_ = Shape::kWhole;
  } else if (sections_.size() == 3) {
    shape_ = Shape::kContains;
  } else {
    shape_ = sections_[1][0].literal.empty() ? Shape::kPrefix : Shape::kSuffix;
  }
}

bool LikePattern::matches(std::string_view text) const {
  if (!ignores_case()) {
    return matches_exactly(text);
  }
  thread_local std::string folded_text;
  folded_text.clear();
  append_folded(text, folded_text);
  return matches_exactly(folded_text);
}

bool LikePattern::matches_exactly(std::string_view text) const {
  if (shape_ == Shape::kContains) {
    return find_piece(text, pieces_[0]) != std::string_view::npos;
  }
  if (!take_front(sections_.front(), text)) {
    return false;
  }
  if (sections_.size() == 1) {
    return text.empty();
  }
  for (std::size_t index = 1; index + 1 < sections_.size(); ++index) {
    if (!take_through(sections_[index], text)) {
      return false;
    }
  }
  return ends_with_section(sections_.back(), text);
}

}  // namespace hermod::query
