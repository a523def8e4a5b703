/** Shorter work shows nothing. */
const QUIET_MS = 1000;
/** A log gets a line this often. */
const LOG_MS = 10_000;

let total = 0;
let done = 0;
let due = 0;
let isShown = false;

/** Counts work that is about to start. Call what it returns as each piece ends. It shows on stderr once it takes long. */
export function countWork(pieces: number): (label: string, finished?: number) => void {
  if (total === 0) due = Date.now() + QUIET_MS;
  total += pieces;
  return (label, finished = 1) => {
    const { stderr } = process;
    done += finished;
    if (done === total) {
      if (isShown) stderr.write('\r\x1b[K');
      [total, done, isShown] = [0, 0, false];
    } else if (Date.now() >= due) {
      const line = `${done}/${total} ${label}`.replace(/\p{C}/gu, '');
      if (stderr.isTTY) stderr.write(`\r\x1b[K${line.slice(0, stderr.columns - 1)}`);
      else if (Date.now() >= due + LOG_MS) {
        stderr.write(`${line}\n`);
        due = Date.now();
      }
      isShown = stderr.isTTY;
    }
  };
}
