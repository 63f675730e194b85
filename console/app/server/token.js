// The access token: kept for this tab, or for this browser if the user says so.
import { showDialog } from "../ui/dialog.js";
import { el } from "../ui/dom.js";

const KEY = "hermod.token";
const changes = new EventTarget();
/** @type {Promise<void> | null} */
let asking = null;

export function storedToken() {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** @param {() => void} listener */
export function onTokenChange(listener) {
  changes.addEventListener("change", listener);
}

/** Resolves once a new token is stored. All the requests that wait share one dialog. */
export function askForToken() {
  asking ??= ask().finally(() => (asking = null));
  return asking;
}

async function ask() {
  const wasRefused = storedToken() !== null;
  const input = el("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autocomplete: "current-password",
    "aria-label": "Token",
  });
  const remember = el("input", { type: "checkbox" });
  const form = el(
    "form",
    { method: "dialog", class: "stack" },
    wasRefused
      ? el("p", { class: "bad", role: "alert" }, "The server does not know that token.")
      : el("p", {}, "This server needs one of the tokens in its configuration."),
    input,
    el("label", { class: "bar" }, remember, "Remember it in this browser"),
    el("button", { class: "primary", value: "submitted" }, "Sign in"),
  );
  // Nothing works without a token, so Escape only brings the question back.
  for (let isSubmitted = false; !isSubmitted;) {
    const dialog = showDialog("Sign in", form);
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
    isSubmitted = dialog.returnValue === "submitted";
  }
  forgetToken();
  (remember.checked ? localStorage : sessionStorage).setItem(KEY, input.value.trim());
  changes.dispatchEvent(new Event("change"));
}
