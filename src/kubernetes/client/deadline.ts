import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, parseDuration, suggestDuration } from '../duration';
import { FluxcdkError, UsageError } from '../../core/errors';
import type { AbortSignalLike } from './options';

const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 3000;
const PATIENCE = 15_000;
/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** The time ran out, or the caller cancelled. The message is the start of a sentence: `Timed out after 5m`. */
export class Interrupted extends FluxcdkError {
  override name = 'Interrupted';
}

/** The milliseconds in a `--timeout`. As with kubectl's request time-out, a bare number is seconds and 0 is no limit. */
export function parseTimeout(text: string): number {
  const milliseconds = parseDuration(/^\d+$/.test(text) ? `${text}s` : text);
  if (milliseconds === undefined || milliseconds < 0) {
    throw new UsageError(`The time-out "${text}" is not a duration such as ${suggestDuration(text) ?? '90s or 5m'}.`);
  }
  return milliseconds === 0 || milliseconds > LONGEST_TIMER ? Infinity : milliseconds;
}

/** One clock and one signal for all that a call does. */
export class Deadline {
  private readonly controller = new AbortController();
  private readonly timer?: ReturnType<typeof setTimeout>;
  private readonly cancel = (): void => this.controller.abort(new Interrupted('Cancelled'));
  readonly signal: AbortSignal = this.controller.signal;
  /** How long to retry a failure that may just as well be permanent, in milliseconds. */
  readonly patience: number;
  /** The limit for one run of kubectl, just past the time-out. With no time-out, the usual one holds. */
  readonly seconds?: number;

  constructor(
    timeout: string,
    private readonly caller?: AbortSignalLike,
  ) {
    const limit = parseTimeout(timeout);
    this.patience = Math.min(PATIENCE, limit / 2);
    if (limit !== Infinity) {
      this.seconds = Math.min(limit + 1000, LONGEST_TIMER) / 1000;
      const expire = (): void => this.controller.abort(new Interrupted(`Timed out after ${formatDuration(limit)}`));
      this.timer = setTimeout(expire, limit);
    }
    if (caller?.aborted) this.cancel();
    caller?.addEventListener('abort', this.cancel);
  }

  /** Backs off after a try, the first being 0. The jitter keeps parallel jobs from retrying in step. */
  async pause(attempt: number): Promise<void> {
    const milliseconds = Math.min(LONGEST_PAUSE, FIRST_PAUSE * 1.6 ** attempt) * (0.75 + Math.random() / 4);
    await sleep(milliseconds, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  /** Ends the clock, and any kubectl that is still running. */
  close(): void {
    clearTimeout(this.timer);
    this.caller?.removeEventListener('abort', this.cancel);
    this.cancel();
  }
}
