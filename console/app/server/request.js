// Requests to the server that served the page.
import { askForToken, storedToken } from "./token.js";

export class ServerError extends Error {
  /** @param {{ code: string, message: string, position?: number }} error */
  constructor({ code, message, position }) {
    super(message);
    this.code = code;
    /** In bytes of the statement's UTF-8. */
    this.position = position;
  }
}

/**
 * Asks for a token for as long as the server does. Throws any other refusal.
 * @param {string} path Relative, so that a proxy may put the console under a prefix.
 * @param {RequestInit} options
 */
export async function request(path, options) {
  for (;;) {
    const token = storedToken();
    const headers = token === null ? undefined : { Authorization: `Bearer ${token}` };
    const response = await fetch(path, { ...options, headers, cache: "no-store" }).catch(
      unreachable,
    );
    if (response.ok) return response;
    if (response.status !== 401) throw await errorOf(response);
    if (token === storedToken()) await askForToken();
  }
}

/**
 * The reply's lines, as many at a time as have arrived. Leaving the loop ends the request.
 * @param {Response} response
 */
export async function* readLines(response) {
  const body = /** @type {NonNullable<Response["body"]>} */ (response.body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(unreachable);
      if (done) return;
      const lines = value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield lines.filter((line) => line !== "");
    }
  } finally {
    // Rejects only with the error that is already on its way up.
    reader.cancel().catch(() => {});
  }
}

/**
 * @param {Error} cause
 * @returns {never}
 */
export function unreachable(cause) {
  if (cause.name === "AbortError") throw cause;
  throw new ServerError({ code: "unreachable", message: "the connection to the server failed" });
}

/** @param {Response} response */
async function errorOf(response) {
  const reply = await response.json().catch(() => null);
  const fromProxy = { code: "unreachable", message: `the reply was HTTP ${response.status}` };
  return new ServerError(reply?.error?.message ? reply.error : fromProxy);
}
