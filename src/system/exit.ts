/** Runs `cleanUp` if the process exits or a signal ends it, until the function that it returns is called. */
export function atExit(cleanUp: () => void, { isLast = false } = {}): () => void {
  const { onExit } = require('signal-exit') as typeof import('signal-exit');
  let isDue = true;
  const remove = onExit(
    () => {
      if (isDue) cleanUp();
    },
    { alwaysLast: isLast },
  );
  return () => {
    isDue = false;
    // A signal that came during synchronous code waits for the event loop, and would be lost with its listener.
    setImmediate(() => setImmediate(remove));
  };
}
