// The URL is the state: #VIEW?PARAMS. A fragment reaches no server and no proxy's log.

export function currentRoute() {
  const [name, ...rest] = location.hash.slice(1).split("?");
  return { name, params: new URLSearchParams(rest.join("?")) };
}

/**
 * @param {string} name
 * @param {URLSearchParams | Record<string, string>} params
 */
export function linkTo(name, params) {
  const query = String(new URLSearchParams(params)).replaceAll("%3A", ":");
  return query ? `#${name}?${query}` : `#${name}`;
}

/**
 * Shows the link, even if it is the current one.
 * @param {string} link
 */
export function navigate(link) {
  if (link !== location.hash) history.pushState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * The same, but Back skips the current link.
 * @param {string} link
 */
export function redirect(link) {
  history.replaceState(null, "", link);
  navigate(link);
}

/** @param {() => void} listener */
export function onRouteChange(listener) {
  addEventListener("hashchange", listener);
}
