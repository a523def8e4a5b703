const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let isListening = false;

function stopListening(): void {
  isListening = false;
  for (const signal of SIGNALS) process.off(signal, resend);
}

function resend(signal: NodeJS.Signals): void {
  stopListening();
  process.kill(process.pid, signal);
}

/**
 * Holds Ctrl-C back until the synchronous code that follows is done, since Node calls a listener only from its event loop. This runs in
 * users' tests too, where `atExit` would touch a global that Jest has torn down by then.
 */
export function deferSignals(): void {
  if (isListening) return;
  isListening = true;
  for (const signal of SIGNALS) if (process.listenerCount(signal) === 0) process.on(signal, resend);
  setImmediate(() => setImmediate(stopListening));
}
