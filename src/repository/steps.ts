import type { Call } from '../core/system/pool';
import type { RunResult } from '../core/system/run';
import type { BuildCache, BuildJob, BuildOutput } from './kustomize';

type Job = BuildJob | Call;
type Output = BuildOutput | RunResult | Error;

/** Work that stops whenever it needs kustomize or helm, so that the same code serves callers that can and cannot wait. */
export type Steps<Result> = Generator<readonly Job[], Result, readonly Output[]>;

export function* kustomized(jobs: readonly BuildJob[]): Steps<readonly BuildOutput[]> {
  return jobs.length > 0 ? ((yield jobs) as readonly BuildOutput[]) : [];
}

/** A program that is missing or was stopped gives an error as its result. */
export function* called(calls: readonly Call[]): Steps<readonly (RunResult | Error)[]> {
  return (yield calls) as readonly (RunResult | Error)[];
}

/** Takes several pieces of work step by step, so that their programs run at the same time. */
export function* together<Result>(all: readonly Steps<Result>[]): Steps<Result[]> {
  try {
    let states = all.map((steps) => steps.next());
    while (states.some(({ done }) => !done)) {
      const outputs = yield states.flatMap((state) => (state.done ? [] : state.value));
      let next = 0;
      states = states.map((state, index) =>
        state.done ? state : all[index]!.next(outputs.slice(next, (next += state.value.length))),
      );
    }
    return states.map(({ value }) => value as Result);
  } finally {
    all.forEach(abandon);
  }
}

/** Work that many may ask for, and that is done once. All who wait yield the same calls, and a driver runs those once. */
export function shared<Result>(steps: Steps<Result>): () => Steps<Result> {
  let state: IteratorResult<readonly Job[], Result> | { readonly error: unknown } | undefined;
  const advance = (outputs: readonly Output[]): typeof state => {
    try {
      return steps.next(outputs);
    } catch (error) {
      return { error };
    }
  };
  return function* () {
    for (;;) {
      const current = (state ??= advance([]))!;
      if ('error' in current) throw current.error;
      if (current.done) return current.value;
      const outputs = yield current.value;
      if (state === current) state = advance(outputs);
    }
  };
}

/** Lets steps that did not reach their end clean up. */
const abandon = (steps: Steps<unknown>): void => void steps.return(undefined);

const isCall = (job: Job): job is Call => 'program' in job;
const keyOf = ({ program, args, input, env }: Call): string => JSON.stringify([program, args, input, env]);

const tools = () => ({
  ...(require('./kustomize') as typeof import('./kustomize')),
  ...(require('../core/system/pool') as typeof import('../core/system/pool')),
  ...(require('../core/system/progress') as typeof import('../core/system/progress')),
  ...(require('../core/system/run') as typeof import('../core/system/run')),
});

/** Calls that are under way, since several clusters often need the same one. */
const running = new Map<string, Promise<RunResult | Error>>();

/** Runs steps to their end. Without kustomize the builds say what they left out. */
export async function runSteps<Result>(
  steps: Steps<Result>,
  cache: BuildCache = new Map(),
  signal?: AbortSignal,
): Promise<Result> {
  const { Kustomize, countWork, runProgram, whenIdle } = tools();
  const kustomize = new Kustomize(cache, signal);
  const call = (job: Call): Promise<RunResult | Error> => {
    const key = keyOf(job);
    const start = async (): Promise<RunResult | Error> => {
      const finish = countWork(1);
      const run = () => runProgram(job.program, job.args, { env: job.env, input: job.input, signal });
      const result = await whenIdle(run).catch((error: Error) => error);
      running.delete(key);
      finish(job.label);
      return result;
    };
    if (!running.has(key)) running.set(key, start());
    return running.get(key)!;
  };
  try {
    let step = steps.next();
    while (!step.done) {
      const outputs = await Promise.all(step.value.map((job) => (isCall(job) ? call(job) : kustomize.build(job))));
      signal?.throwIfAborted();
      step = steps.next(outputs);
    }
    return step.value;
  } finally {
    abandon(steps);
    await kustomize.close();
  }
}

/** Progress shows between two batches. */
const BATCH = 32;

/** The same for code that cannot wait, such as `app.synth()`. */
export function runStepsSync<Result>(steps: Steps<Result>, cache: BuildCache = new Map()): Result {
  let step = steps.next();
  if (step.done) return step.value;
  const { Kustomize, countWork, runAllSync } = tools();
  const kustomize = new Kustomize(cache);
  try {
    while (!step.done) {
      const calls = [...new Map(step.value.filter(isCall).map((call) => [keyOf(call), call]))];
      const results = new Map<string, RunResult | Error>();
      const finish = countWork(calls.length);
      while (calls.length > 0) {
        const batch = calls.splice(0, BATCH);
        runAllSync(batch.map(([, call]) => call)).forEach((result, index) => results.set(batch[index]![0], result));
        finish(batch.at(-1)![1].label, batch.length);
      }
      step = steps.next(step.value.map((job) => (isCall(job) ? results.get(keyOf(job))! : kustomize.buildSync(job))));
    }
    return step.value;
  } finally {
    abandon(steps);
    kustomize.removeCopies();
  }
}
