// JSON in which a 64-bit integer keeps its digits.

/** @typedef {string | number | bigint | boolean | null} Value */

/**
 * An integer too large for a number becomes a bigint.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, /** @type {(key: string, value: unknown) => unknown} */ (keepDigits));
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source: string }} context
 */
function keepDigits(_key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
}

/**
 * A large DOUBLE gets an exponent, or it would be read back as an integer.
 * @param {Value} value
 */
export function valueToJson(value) {
  if (typeof value === "number" && Math.abs(value) >= 2 ** 53) return value.toExponential();
  return typeof value === "bigint" ? String(value) : JSON.stringify(value);
}

/** @param {Map<string, Value>} row */
export function rowToJson(row) {
  const members = [...row].map(([name, value]) => `${JSON.stringify(name)}: ${valueToJson(value)}`);
  return `{${members.join(", ")}}`;
}
