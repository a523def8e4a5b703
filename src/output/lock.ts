import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { threadId } from 'node:worker_threads';
import { codeOf } from '../core/errors';
import { holdSignals } from '../core/system/exit';

const CLAIM = /^\.fluxcdk-lock\.(\d+)\.\d+\.(.*)$/;
/** No run holds the lock this long, so its process id has been reused, or it ran on a machine that we cannot ask. */
const ABANDONED_MS = 120_000;

/**
 * Runs `job` while no other synth writes to this root, and lends it a scratch folder on the same file system.
 *
 * Each run makes a folder of its own and then looks for others', giving way if it finds one. Unlike a single lock
 * file, this needs no takeover, in which two runs could each remove the lock that the other has just taken.
 */
export function whileLocked<Result>(root: string, job: (scratch: string) => Result): Result {
  const host = os.hostname().replace(/[^\w-]/g, '-');
  const own = `.fluxcdk-lock.${process.pid}.${threadId}.${host}`;
  const scratch = path.join(root, own);
  const remove = (): void => fs.rmSync(scratch, { recursive: true, force: true });
  const pause = (): void => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20 + Math.random() * 80);
  const isFree = (): boolean =>
    fs
      .readdirSync(root)
      .every((name) => name === own || !CLAIM.test(name) || clearIfAbandoned(path.join(root, name), host));
  fs.mkdirSync(root, { recursive: true });
  for (;;) {
    // Ctrl-C ends this wait at once. After it, the tree has to be whole and the folder gone first.
    while (!isFree()) pause();
    holdSignals();
    try {
      remove();
      fs.mkdirSync(scratch);
      if (isFree()) return job(scratch);
    } finally {
      remove();
    }
    pause();
  }
}

function clearIfAbandoned(claim: string, host: string): boolean {
  const [, pid, owner] = CLAIM.exec(path.basename(claim)) ?? [];
  const made = fs.lstatSync(claim, { throwIfNoEntry: false })?.mtimeMs;
  if (made === undefined) return true;
  if ((owner !== host || isRunning(Number(pid))) && Math.abs(Date.now() - made) < ABANDONED_MS) return false;
  fs.rmSync(claim, { recursive: true, force: true });
  return true;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
