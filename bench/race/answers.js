// Whether two engines gave the same answer, however each spells times and numbers.

/** @param {unknown} value */
function asInstant(value) {
  const parts = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)\.?(\d*)Z?$/.exec(String(value));
  return parts && `${parts[1]} ${parts[2]}.${parts[3].padEnd(9, "0")}`;
}

/** @type {(a: unknown, b: unknown) => boolean} */
function sameValue(a, b) {
  if (a === null || b === null) return a === b;
  if (asInstant(a)) return asInstant(a) === asInstant(b);
  return String(a) === String(b) || Math.abs(Number(a) - Number(b)) <= 1e-9 * Math.abs(Number(a));
}

/** @type {<T>(a: T[], b: T[], same: (a: T, b: T) => boolean) => boolean} */
const sameLists = (a, b, same) => a.length === b.length && a.every((x, i) => same(x, b[i]));

/** @type {(a: unknown[][], b: unknown[][]) => boolean} */
export const sameRows = (a, b) => sameLists(a, b, (x, y) => sameLists(x, y, sameValue));
