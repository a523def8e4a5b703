import * as os from 'node:os';
import * as path from 'node:path';
import { hideCredentials } from '../credentials';
import { FluxcdkError } from '../errors';
import { MAX_OUTPUT_BYTES } from './limits';
import { failureOf, runProgramSync, secondsFor, type RunOptions, type RunResult } from './run';

/** One run of a program. */
export interface Call extends Pick<RunOptions, 'env'> {
  readonly program: string;
  readonly args: readonly string[];
  readonly input?: string;
  /** What it does, for showing progress. */
  readonly label: string;
}

let idle = os.availableParallelism();
const waiting: (() => void)[] = [];

/** Starts the work once fewer are running than there are cores. */
export async function whenIdle<Result>(work: () => Promise<Result>): Promise<Result> {
  if (idle > 0) idle--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else idle++;
  }
}

export interface PoolRequest {
  readonly calls: readonly (Call & { readonly timeout: number })[];
  readonly width: number;
  readonly maxBuffer: number;
}

export interface PoolAnswer extends Omit<RunResult, 'stdout'> {
  readonly stdout: string;
  /** That of the system error, if it did not run to its end. */
  readonly code?: string;
}

/** Runs programs that print text, one for each core, for code that cannot wait. What would be thrown is a result. */
export function runAllSync(calls: readonly Call[]): (RunResult | Error)[] {
  const width = os.availableParallelism();
  if (calls.length < 2 || width < 2) {
    return calls.map(({ program, args, env, input }) => {
      try {
        return runProgramSync(program, args, { env, input });
      } catch (error) {
        return error as Error;
      }
    });
  }
  const timed = calls.map((call) => ({ ...call, timeout: secondsFor(call.program) * 1000 }));
  const input = JSON.stringify({ calls: timed, width, maxBuffer: MAX_OUTPUT_BYTES } satisfies PoolRequest);
  // Code that cannot wait runs one program at a time, so that program is a Node that runs the others.
  const child = path.join(__dirname, 'pool-child.js');
  const pool = runProgramSync(process.execPath, [child], { input, env: { NODE_OPTIONS: undefined } });
  if (pool.status !== 0) throw new FluxcdkError(`\`${calls[0]!.program}\` could not be run: ${pool.stderr.trim()}`);
  return (JSON.parse(pool.stdout.toString()) as PoolAnswer[]).map(({ status, stdout, stderr, code }, index) => {
    const { program } = calls[index]!;
    if (!code) return { status, stdout: Buffer.from(stdout), stderr: hideCredentials(stderr) };
    return failureOf(code, program, secondsFor(program)) ?? new FluxcdkError(`\`${program}\` cannot be run: ${code}.`);
  });
}
