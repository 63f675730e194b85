#include "app/shell/line_editor.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <utility>

#include "base/printable.h"

namespace hermod::app {
namespace {

constexpr int kHistoryEntries = 2000;
constexpr std::size_t kMaxListedWords = 100;

bool is_word_byte(char byte) {
  return absl::ascii_isalnum(byte) || byte == '_' || byte == '.';
}

std::string common_start(const std::vector<std::string>& sorted) {
  const std::string& first = sorted.front();
  const std::string& last = sorted.back();
  return {first.begin(), std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first};
}

}  // namespace

struct LineEditor::State {
  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  static char* show_prompt(EditLine* editor) { return of(editor).prompt.data(); }

  /// Completes the word before the cursor as far as it is certain, or else lists the choices.
  static unsigned char complete(EditLine* editor, int /*key*/) {
    const LineInfo& line = *el_line(editor);
    const char* start = line.cursor;
    while (start > line.buffer && is_word_byte(start[-1])) {
      --start;
    }
    const std::string prefix(start, line.cursor);
    if (prefix.empty()) {
      el_insertstr(editor, " ");
      return CC_REFRESH;
    }
    std::vector<std::string> words = of(editor).completer(prefix);
    if (words.empty()) {
      return CC_ERROR;
    }
    if (const std::string certain = common_start(words);
        words.size() == 1 || certain.size() > prefix.size()) {
      el_deletestr(editor, static_cast<int>(prefix.size()));
      el_insertstr(editor, certain.c_str());
      return CC_REFRESH;
    }
    words.resize(std::min(words.size(), kMaxListedWords));
    fmt::print("\n{}\n", printable(fmt::to_string(fmt::join(words, "  "))));
    return CC_REDISPLAY;
  }

  std::string history_file;
  Completer completer;
  std::string prompt;
  History* history = nullptr;
  EditLine* editor = nullptr;
};

LineEditor::LineEditor(std::string history_file, Completer completer)
    : state_(new State{std::move(history_file), std::move(completer)}) {
  // Statements are UTF-8, and in the C locale libedit would drop every other letter.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  HistEvent event;
  state_->history = history_init();
  history(state_->history, &event, H_SETSIZE, kHistoryEntries);
  history(state_->history, &event, H_SETUNIQUE, 1);
  history(state_->history, &event, H_LOAD, state_->history_file.c_str());

  EditLine* editor = state_->editor = el_init("hermod", stdin, stdout, stderr);
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, &State::show_prompt);
  el_set(editor, EL_HIST, history, state_->history);
  el_set(editor, EL_ADDFN, "complete", "Complete a word", &State::complete);
  for (const auto& [key, action] :
       {std::pair{"^I", "complete"}, std::pair{"^R", "em-inc-search-prev"},
        std::pair{"^W", "ed-delete-prev-word"}, std::pair{"\\e[3~", "ed-delete-next-char"},
        std::pair{"\\e[1~", "ed-move-to-beg"}, std::pair{"\\e[4~", "ed-move-to-end"},
        std::pair{"\\e[1;5C", "em-next-word"}, std::pair{"\\e[1;5D", "ed-prev-word"}}) {
    el_set(editor, EL_BIND, key, action, nullptr);
  }
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() {
  el_end(state_->editor);
  history_end(state_->history);
}

LineEditor::Outcome LineEditor::read(std::string_view prompt, std::string& text) {
  state_->prompt = prompt;
  int count = 0;
  const char* line = el_gets(state_->editor, &count);
  if (line == nullptr) {
    return count < 0 && errno == EINTR ? Outcome::kInterrupted : Outcome::kEnd;
  }
  text += line;
  return Outcome::kLine;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(state_->history, &event, H_ENTER, entry.c_str());
  history(state_->history, &event, H_SAVE, state_->history_file.c_str());
}

}  // namespace hermod::app
