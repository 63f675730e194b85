// What belongs to the reader and not to a link: the theme and the time zone.

const THEME = "hermod.theme";
const ZONE = "hermod.zone";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

export function isDark() {
  const chosen = localStorage.getItem(THEME);
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

/** Choosing the system's theme means following the system again. */
export function toggleTheme() {
  const dark = !isDark();
  if (dark === systemIsDark.matches) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, dark ? "dark" : "light");
  apply();
}

export function usesUtc() {
  return localStorage.getItem(ZONE) === "utc";
}

export function toggleZone() {
  localStorage.setItem(ZONE, usesUtc() ? "local" : "utc");
  apply();
}

/** @param {() => void} listener */
export function onPreferenceChange(listener) {
  changes.addEventListener("change", listener);
}

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  changes.dispatchEvent(new Event("change"));
}

systemIsDark.addEventListener("change", apply);
apply();
