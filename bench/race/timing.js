/** @param {() => Promise<unknown>} work */
export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {number[]} values */
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/** @param {number[]} values */
export const geometricMean = (values) =>
  values.reduce((product, value) => product * value) ** (1 / values.length);

/** @param {number} value */
export const rounded = (value) => Number(value.toFixed(2));
