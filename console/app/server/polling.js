// Work that repeats until a signal ends it.

/**
 * Resolves after so many milliseconds, or rejects when the signal is aborted.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * Runs the task after each pause, but not in a hidden tab. A slow task earns a longer pause, so
 * that an open console takes little of a server's time.
 * @param {number} pause In milliseconds.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} task Handles its own errors.
 */
export function poll(pause, signal, task) {
  const run = async () => {
    if (signal.aborted) return;
    const started = performance.now();
    if (!document.hidden) await task();
    setTimeout(run, Math.max(pause, 5 * (performance.now() - started)));
  };
  setTimeout(run, pause);
}
