// The statements lately run in this browser, newest first.

const KEY = "hermod.history";
const MAX_ENTRIES = 30;
const MAX_LENGTH = 20_000;

/** @returns {string[]} */
export function recentStatements() {
  return JSON.parse(localStorage.getItem(KEY) ?? "[]");
}

/** @param {string} sql */
export function rememberStatement(sql) {
  if (sql.length > MAX_LENGTH) return;
  const entries = [...new Set([sql, ...recentStatements()])].slice(0, MAX_ENTRIES);
  localStorage.setItem(KEY, JSON.stringify(entries));
}

export function forgetStatements() {
  localStorage.removeItem(KEY);
}
