import { button } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const element = button([icon("copy"), label], () => {
    copy(text());
    element.replaceChildren(icon("check"), label);
    setTimeout(() => element.replaceChildren(icon("copy"), label), 1500);
  });
  return element;
}

/**
 * navigator.clipboard is missing on a plain http:// address, as a console's often is.
 * @param {string} text
 */
function copy(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  document.execCommand("copy");
  document.removeEventListener("copy", supply);
}
