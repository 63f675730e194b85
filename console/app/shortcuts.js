// Keys that work anywhere outside a text field, and the dialog that lists all keys.
import { showDialog } from "./ui/dialog.js";
import { button, el } from "./ui/dom.js";

/** @type {[string[], string][]} */
const SHORTCUTS = [
  [["1", "2", "3"], "Go to Search, SQL or Status"],
  [["/"], "Type a query"],
  [["Esc"], "Leave the text field"],
  [["j", "k"], "Next or previous row; Enter expands it"],
  [["t"], "Choose the time range"],
  [["[", "]"], "Earlier or later"],
  [["-"], "Zoom out"],
  [["←", "→"], "In the histogram: choose a bar, or several with Shift; Enter zooms"],
  [["l"], "Start or stop the live tail"],
  [["Ctrl Enter"], "Run the selection, or the statement at the cursor"],
  [["Tab"], "Take the suggested name"],
];

export function showShortcuts() {
  const entries = SHORTCUTS.flatMap(([keys, meaning]) => [
    el("dt", {}, ...keys.map((key) => el("kbd", {}, key))),
    el("dd", {}, meaning),
  ]);
  const dialog = showDialog(
    "Keyboard shortcuts",
    el("dl", { class: "legend" }, ...entries),
    button("Close", () => dialog.close()),
  );
}

/** @param {() => Record<string, () => void>} currentKeys */
export function listenForShortcuts(currentKeys) {
  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    // On many layouts a bracket takes AltGr, which Windows reports as Ctrl and Alt.
    const modified = event.metaKey || (event.ctrlKey && !event.altKey);
    if (modified || event.defaultPrevented || target.closest("dialog, [popover]")) return;
    if (target.matches("input, textarea, select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    const action = currentKeys()[event.key];
    if (action && !(event.altKey && /\w/.test(event.key))) {
      event.preventDefault();
      action();
    }
  });
}
