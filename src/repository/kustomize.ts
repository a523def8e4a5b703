import * as path from 'node:path';
import { PROGRAM_SECONDS } from '../core/system/limits';
import { toPosix } from '../core/system/paths';
import { whenIdle } from '../core/system/pool';
import { MissingToolError, ProgramLimitError, runProgram, runProgramSync, type RunResult } from '../core/system/run';
import { parseYaml, type YamlFile } from '../core/yaml/read';
import { Workbench } from './workbench';

/** All that one build may read, and the folder among it to build. */
export interface BuildJob {
  readonly folder: string;
  readonly files: ReadonlyMap<string, Uint8Array>;
}

export type BuildOutput =
  | { readonly status: 'built'; readonly yaml: Uint8Array; readonly parsed: YamlFile }
  | { readonly status: 'failed'; readonly message: string }
  | { readonly status: 'unavailable' };

/** Builds by their content. Two readings that share one do each distinct build once. */
export type BuildCache = Map<string, BuildOutput | Promise<BuildOutput>>;

const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

// A build is short and there is one for each core, so Go's collector and threads would only cost time.
const GO_SETTINGS = { GOGC: 'off', GOMEMLIMIT: '256MiB', GOMAXPROCS: '1' };

/** Runs the real kustomize, each time on a copy of just the job's files. */
export class Kustomize {
  private readonly workbenches: Workbench[] = [];
  private readonly started: Promise<BuildOutput>[] = [];
  private readonly missing = new Set<string>();
  private overLimit?: ProgramLimitError;

  constructor(
    private readonly cache: BuildCache,
    private readonly signal?: AbortSignal,
  ) {}

  build(job: BuildJob): Promise<BuildOutput> {
    const run = async (): Promise<BuildOutput> => {
      const calls = this.calls(job);
      let step = calls.next();
      while (!step.done) step = calls.next(await runProgram(...step.value).catch((error: Error) => error));
      this.cache.set(key, step.value);
      return step.value;
    };
    const key = keyOf(job);
    const known = this.cache.get(key);
    if (known) return Promise.resolve(known);
    const output = whenIdle(run);
    this.cache.set(key, output);
    this.started.push(output);
    return output;
  }

  /** The same for code that cannot wait, such as `app.synth()`. */
  buildSync(job: BuildJob): BuildOutput {
    const key = keyOf(job);
    const known = this.cache.get(key);
    if (known && 'status' in known) return known;
    const attempt = (call: Call): RunResult | Error => {
      try {
        return runProgramSync(...call);
      } catch (error) {
        return error as Error;
      }
    };
    const calls = this.calls(job);
    let step = calls.next();
    while (!step.done) step = calls.next(attempt(step.value));
    this.cache.set(key, step.value);
    return step.value;
  }

  /** Removes the copies, once no build uses them. */
  async close(): Promise<void> {
    await Promise.allSettled(this.started);
    this.removeCopies();
  }

  removeCopies(): void {
    for (const workbench of this.workbenches.splice(0)) workbench.scratch.remove();
  }

  /** One build, which stops whenever a program has to run. */
  private *calls({ folder, files }: BuildJob): Generator<Call, BuildOutput, RunResult | Error> {
    const { signal, missing } = this;
    signal?.throwIfAborted();
    if (this.overLimit) throw this.overLimit;
    if (missing.size === PROGRAMS.length) return { status: 'unavailable' };
    const workbench = this.workbenches.pop() ?? new Workbench();
    const { root: copy, scratch } = workbench;
    try {
      workbench.fill(files);
      for (const [program, verb] of PROGRAMS.filter(([name]) => !missing.has(name))) {
        const args = [verb, '--load-restrictor', 'LoadRestrictionsNone', path.join(copy, folder)];
        // Its clones of remote bases then go with our folder.
        const env = { ...GO_SETTINGS, TMPDIR: scratch.path, TMP: scratch.path };
        const result = yield [program, args, { env, signal, seconds: PROGRAM_SECONDS.kustomize }];
        if (result instanceof MissingToolError) missing.add(program);
        else if (result instanceof ProgramLimitError)
          throw (this.overLimit = new ProgramLimitError(`./${folder} was not built: ${result.message}`));
        else if (!isResult(result)) throw result;
        else if (result.status === 0)
          return { status: 'built', yaml: result.stdout, parsed: parseYaml(result.stdout, '') };
        else {
          const message = toPosix(result.stderr.replaceAll(copy + path.sep, '').replaceAll(copy, '.'));
          return { status: 'failed', message };
        }
      }
      return { status: 'unavailable' };
    } finally {
      this.workbenches.push(workbench);
    }
  }
}

type Call = Parameters<typeof runProgram>;

/** A signal's reason may be any value. */
const isResult = (value: unknown): value is RunResult =>
  typeof value === 'object' && value !== null && 'stdout' in value;

function keyOf({ folder, files }: BuildJob): string {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  const hash = createHash('sha256').update(folder);
  for (const [file, content] of files) hash.update(`\0${file}\0${content.length}\0`).update(content);
  return hash.digest('hex');
}
