#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::app {

/// Lines from the terminal, with editing, history and completion.
class LineEditor {
 public:
  /// The words that `prefix` may be the start of, sorted.
  using Completer = std::function<std::vector<std::string>(std::string_view prefix)>;

  enum class Outcome { kLine, kInterrupted, kEnd };

  /// The history is kept in `history_file`, unless that is empty.
  LineEditor(std::string history_file, Completer completer);
  ~LineEditor();

  /// Appends the line, with its newline, to `text`.
  Outcome read(std::string_view prompt, std::string& text);
  void remember(const std::string& entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::app
