const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
let holds = 0;

function relay(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/**
 * Puts off a signal until the running synchronous code is done. It then takes its course.
 * Node hands signals over in the event loop, and drops one whose last listener is gone by then.
 */
export function holdSignals(): void {
  // First and once, so that signal-exit does not take it for a listener that keeps the process alive.
  if (holds++ === 0) for (const signal of SIGNALS) process.prependOnceListener(signal, relay);
  const off = process.off.bind(process);
  const release = (): void => {
    if (--holds === 0) for (const signal of SIGNALS) off(signal, relay);
  };
  setImmediate(() => setImmediate(release));
}

/** Runs `cleanUp` if the process exits or a signal ends it, until the function that it returns is called. */
export function atExit(cleanUp: () => void, { isLast = false } = {}): () => void {
  const { onExit } = require('signal-exit') as typeof import('signal-exit');
  const remove = onExit(() => cleanUp(), { alwaysLast: isLast });
  return () => {
    holdSignals();
    remove();
  };
}
