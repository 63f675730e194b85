import { el } from "./dom.js";

/**
 * Shows a modal dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {Node[]} content
 */
export function showDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title }, el("h2", {}, title), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
