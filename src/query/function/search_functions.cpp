#include <re2/re2.h>

#include <array>
#include <map>

#include "base/conversion.h"
#include "base/error.h"
#include "base/find_piece.h"
#include "query/expression/binder.h"
#include "query/expression/build.h"
#include "query/expression/characters.h"
#include "query/function/call.h"
#include "query/function/lists.h"

namespace hermod::query {
namespace {

using Text = std::string_view;
using Shape = LikePattern::Shape;

ExpressionPtr bind_match(Call& call) {
  const std::size_t last = call.size() - 1;
  std::string query = call.constant_string(last);
  std::vector<ExpressionPtr> columns = call.arguments();
  columns.pop_back();
  return make_match(columns.empty() ? call.scope().string_columns() : columns, std::move(query));
}

std::optional<char> escape_of(Call& call) {
  const std::string escape = call.size() > 2 ? call.constant_string(2) : "";
  if (escape.size() > 1) {
    fail(ErrorCode::kInvalidValue, "ESCAPE needs one ASCII character, not {}",
         quoted_excerpt(escape));
  }
  return escape.empty() ? std::nullopt : std::optional(escape[0]);
}

template <LikePattern::Case kCase>
ExpressionPtr bind_like(Call& call) {
  const std::optional<char> escape = escape_of(call);
  if (const Value* pattern = call.if_constant(1)) {
    return make_like(call.argument(0), LikePattern(to_text(*pattern), kCase, escape));
  }
  return call.each_row([escape](Text text, Text pattern) {
    return LikePattern(pattern, kCase, escape).matches(text);
  });
}

template <Shape kShape>
bool has_piece(Text text, Text piece) noexcept {
  if constexpr (kShape == Shape::kContains) {
    return find_piece(text, piece) != Text::npos;
  }
  return kShape == Shape::kPrefix ? text.starts_with(piece) : text.ends_with(piece);
}

/// With a constant piece this is a LIKE, which an index can answer.
template <Shape kShape>
ExpressionPtr bind_piece(Call& call) {
  if (kShape == Shape::kContains && call.is(0, Refinement::kList)) {
    return make_call("list_contains", call.arguments());
  }
  const Value* piece = call.convert(0, Type::kVarchar).convert(1, Type::kVarchar).if_constant(1);
  if (piece == nullptr) {
    return call.each_row(has_piece<kShape>);
  }
  std::string pattern = kShape == Shape::kPrefix ? "" : "%";
  for (const char letter : piece->as_string()) {
    pattern += letter == '%' || letter == '_' || letter == '\\' ? "\\" : "";
    pattern += letter;
  }
  pattern += kShape == Shape::kSuffix ? "" : "%";
  return make_like(call.argument(0), LikePattern(pattern, LikePattern::Case::kExact, '\\'));
}

std::string letters_at(Call& call, std::size_t index) {
  return call.size() > index ? call.constant_string(index) : "";
}

/// A compiled regular expression. Copies share it, and any thread may call.
class Regexp {
 public:
  /// Group 0 is the whole match.
  static constexpr int kMaxGroups = 10;
  using Groups = std::array<re2::StringPiece, kMaxGroups>;

  /// The pattern is argument 1.
  Regexp(Call& call, std::size_t options_argument)
      : Regexp(call.constant_string(1), letters_at(call, options_argument)) {}

  Regexp(Text pattern, Text letters)
      : compiled_(std::make_shared<const RE2>(pattern, options_of(letters))),
        global_(letters.find('g') != Text::npos) {
    if (!compiled_->ok()) {
      fail(ErrorCode::kInvalidValue, "{} is not a regular expression in RE2's syntax: {}",
           quoted_excerpt(compiled_->pattern()), quoted_excerpt(compiled_->error()));
    }
  }

  const RE2& compiled() const { return *compiled_; }
  bool is_global() const { return global_; }

  /// Fills the first `count` groups.
  bool find(Text text, std::size_t start, Groups& groups, int count) const {
    // RE2 marks a group that took no part by a null pointer.
    const re2::StringPiece subject(text.empty() ? "" : text.data(), text.size());
    return compiled_->Match(subject, start, text.size(), RE2::UNANCHORED, groups.data(), count);
  }

 private:
  static RE2::Options options_of(Text letters) {
    RE2::Options options(RE2::Quiet);
    for (const char letter : letters) {
      if (letter == 'c' || letter == 'i') {
        options.set_case_sensitive(letter == 'c');
      } else if (letter == 's' || letter == 'm' || letter == 'n' || letter == 'p') {
        options.set_dot_nl(letter == 's');
      } else if (letter == 'l') {
        options.set_literal(true);
      } else if (letter != 'g') {
        fail(ErrorCode::kInvalidValue,
             "unknown options {}; use i (ignore case), s (. matches a newline), l (literal) or g "
             "(replace all)",
             quoted_excerpt(letters));
      }
    }
    return options;
  }

  std::shared_ptr<const RE2> compiled_;
  bool global_ = false;
};

/// For patterns that come from a column, as in a join with a table of rules.
Vector test_each_pattern(Arguments arguments, Text letters, RE2::Anchor anchor) {
  Vector result = result_for(Type::kBoolean, arguments);
  std::map<Text, Regexp> compiled;
  for (std::size_t row = 0; row < result.size(); ++row) {
    const Text text = arguments[0].string_at(row_in(arguments[0], row));
    const Text pattern = arguments[1].string_at(row_in(arguments[1], row));
    const RE2& regexp = compiled.try_emplace(pattern, pattern, letters).first->second.compiled();
    const bool found =
        !result.is_null(row) && regexp.Match(text, 0, text.size(), anchor, nullptr, 0);
    result.mutable_values<std::int64_t>()[row] = found ? 1 : 0;
  }
  return result;
}

template <RE2::Anchor kAnchor>
ExpressionPtr bind_regexp_test(Call& call) {
  if (call.convert(0, Type::kVarchar).convert(1, Type::kVarchar).if_constant(1) == nullptr) {
    return call.computed_by(Type::kBoolean, [letters = letters_at(call, 2)](Arguments arguments) {
      return test_each_pattern(arguments, letters, kAnchor);
    });
  }
  return call.infallible().each_row([regexp = Regexp(call, 2)](Text text) {
    return regexp.compiled().Match(text, 0, text.size(), kAnchor, nullptr, 0);
  });
}

/// Argument 2.
int group_of(Call& call) {
  const std::int64_t group = call.default_to(2, Value::bigint(0)).constant(2, Type::kBigint).slot();
  if (group < 0 || group >= Regexp::kMaxGroups) {
    fail(ErrorCode::kInvalidValue, "the group of {}() must be from 0 to 9, not {}", call.name(),
         group);
  }
  return static_cast<int>(group);
}

ExpressionPtr bind_regexp_extract(Call& call) {
  const int group = group_of(call);
  return call.infallible().each_row([regexp = Regexp(call, 3), group](Text text) {
    Regexp::Groups groups;
    const bool found = regexp.find(text, 0, groups, group + 1);
    return found ? Text(groups[group].data(), groups[group].size()) : Text();
  });
}

ExpressionPtr bind_regexp_extract_all(Call& call) {
  const int group = group_of(call);
  call.giving(Refinement::kList);
  return call.each_row([regexp = Regexp(call, 3), group](std::string& out, Text text) {
    text = text.empty() ? "" : text;
    ListWriter list(out);
    Regexp::Groups groups;
    for (std::size_t start = 0;
         start <= text.size() && regexp.find(text, start, groups, group + 1);) {
      list.add_string({groups[group].data(), groups[group].size()});
      start = groups[0].end() - text.data();
      if (groups[0].empty()) {
        start += std::max<std::size_t>(bytes_of_characters(text.substr(start), 1), 1);
      }
    }
  });
}

void append_replacement(std::string& out, Text replacement, const Regexp::Groups& groups) {
  for (std::size_t index = 0; index < replacement.size(); ++index) {
    const bool escaped = replacement[index] == '\\';
    const char letter = replacement[escaped ? ++index : index];
    if (escaped && letter != '\\') {
      out.append(groups[letter - '0'].data(), groups[letter - '0'].size());
      check_string_size(out.size());
    } else {
      out += letter;
    }
  }
}

/// Does what RE2::GlobalReplace does, but stops at the limit on a string's size.
void replace_matches(std::string& out, const Regexp& regexp, Text text, Text replacement) {
  if (std::string error; !regexp.compiled().CheckRewriteString(replacement, &error)) {
    fail(ErrorCode::kInvalidValue, "bad replacement {}: {}", quoted_excerpt(replacement), error);
  }
  text = text.empty() ? "" : text;
  const int group_count = RE2::MaxSubmatch(replacement) + 1;
  Regexp::Groups groups;
  std::size_t copied = 0;
  std::size_t start = 0;
  for (bool first = true; first || regexp.is_global(); first = false) {
    if (!regexp.find(text, start, groups, group_count)) {
      break;
    }
    const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
    if (first || !groups[0].empty() || begin != copied) {
      out += text.substr(copied, begin - copied);
      append_replacement(out, replacement, groups);
      check_string_size(out.size());
      start = copied = begin + groups[0].size();
    } else if (begin < text.size()) {
      // An empty match does not count right after another.
      start = begin + bytes_of_characters(text.substr(begin), 1);
    } else {
      break;
    }
  }
  out += text.substr(copied);
}

ExpressionPtr bind_regexp_replace(Call& call) {
  return call.each_row(
      [regexp = Regexp(call, 3)](std::string& out, Text text, Text /*pattern*/, Text replacement) {
        replace_matches(out, regexp, text, replacement);
      });
}

constexpr Function kSearchFunctions[] = {
    {"match", "[column, ..., ]query",
     "Finds words, \"phrases\", prefix* and -absent words, with OR and parentheses, in the named "
     "columns or else in all string columns.",
     "match('Connection refused: 10.0.0.1', 'refus* -retry')", "true", bind_match},
    {"like", "text, pattern[, escape]",
     "`text LIKE pattern`, in which `%` is any run of characters and `_` is one. On a TEXT column, "
     "a "
     "pattern with neither is a `match`.",
     "'/api/users' LIKE '/api/%'", "true", bind_like<LikePattern::Case::kExact>},
    {"ilike", "text, pattern[, escape]", "The same, ignoring case.", "'Échec' ILIKE 'éch_c'",
     "true", bind_like<LikePattern::Case::kIgnored>},
    {"contains", "text, piece", "Whether the piece occurs.", "contains('100%', '0%')", "true",
     bind_piece<Shape::kContains>},
    {"starts_with prefix", "text, piece", "Whether it starts so.", "starts_with('web-7', 'db')",
     "false", bind_piece<Shape::kPrefix>},
    {"ends_with suffix", "text, piece", "Whether it ends so.", "ends_with('a.log', '.log')", "true",
     bind_piece<Shape::kSuffix>},
    {"regexp_matches", "text, pattern[, options]",
     "Whether an RE2 pattern occurs. Options: `i` ignores case, `s` lets `.` match a "
     "newline, `l` is literal.",
     "regexp_matches('HTTP 503', '5\\d\\d')", "true", bind_regexp_test<RE2::UNANCHORED>},
    {"regexp_full_match", "text, pattern[, options]",
     "Whether it matches the whole text; also `~` and `SIMILAR TO`.",
     "regexp_full_match('HTTP 503', '\\d+')", "false", bind_regexp_test<RE2::ANCHOR_BOTH>},
    {"regexp_extract", "text, pattern[, group[, options]]",
     "The first match or its group; else ''.", "regexp_extract('took 250 ms', 'took (\\d+)', 1)",
     "250", bind_regexp_extract},
    {"regexp_extract_all", "text, pattern[, group[, options]]", "A list of all matches.",
     "regexp_extract_all('7 of 12', '\\d+')", R"(["7","12"])", bind_regexp_extract_all},
    {"regexp_replace", "text, pattern, replacement[, options]",
     "Replaces the first match, or all with the option `g`. `\\1` is a group.",
     "regexp_replace('/users/7/posts/9', '\\d+', ':id', 'g')", "/users/:id/posts/:id",
     bind_regexp_replace},
};

}  // namespace

FunctionGroup search_functions() {
  return {"Search", kSearchFunctions};
}

}  // namespace hermod::query
