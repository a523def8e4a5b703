import * as path from 'node:path';
import type { Finding } from '../core/finding';
import { isObject, type JsonObject } from '../core/json';
import { PROGRAM_SECONDS } from '../core/system/limits';
import { toPosix } from '../core/system/paths';
import { whenIdle } from '../core/system/pool';
import { MissingToolError, ProgramLimitError, runProgram, runProgramSync, type RunResult } from '../core/system/run';
import { parseYaml } from '../core/yaml/read';
import { cachedBuild, cacheBuild, storedKeyOf } from './stored-builds';
import { Workbench } from './workbench';

/** All that one build may read, and the folder among it to build. */
export interface BuildJob {
  readonly folder: string;
  readonly files: ReadonlyMap<string, Uint8Array>;
  /**
   * Whether the output may be kept on disk: it follows from the files alone, and no Secret's value was copied into it.
   * @default it may not
   */
  readonly mayKeep?: () => boolean;
}

export type BuildOutput =
  | { readonly status: 'built'; readonly bodies: readonly JsonObject[]; readonly findings: readonly Finding[] }
  | { readonly status: 'failed'; readonly message: string }
  | { readonly status: 'unavailable' };

/** Builds by their content. Two readings that share one do each distinct build once. */
export type BuildCache = Map<string, BuildOutput | Promise<BuildOutput>>;

const PROGRAMS = [
  { program: 'kustomize', verb: 'build', versionArgs: ['version'] },
  { program: 'kubectl', verb: 'kustomize', versionArgs: ['version', '--client'] },
] as const;

/** What each program says its version is. It is asked, since a version manager's stub is one file for all versions. */
const versionsOf = new WeakMap<BuildCache, Map<string, string>>();

// A build is short and there is one for each core, so Go's threads and an eager collector would only cost time.
const GO_SETTINGS = { GOGC: '400', GOMAXPROCS: '1' };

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
      const calls = this.calls(job, key);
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
    const calls = this.calls(job, key);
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
  private *calls(job: BuildJob, key: string): Calls<BuildOutput> {
    this.signal?.throwIfAborted();
    if (this.overLimit) throw this.overLimit;
    const versions = versionsOf.get(this.cache) ?? new Map<string, string>();
    versionsOf.set(this.cache, versions);
    for (const { program, verb, versionArgs } of PROGRAMS) {
      if (job.mayKeep && !versions.has(program)) {
        const answer = yield* this.run(job, program, versionArgs);
        if (answer) versions.set(program, answer.status === 0 ? answer.stdout.toString() : '');
      }
      if (this.missing.has(program)) continue;
      const storedKey = job.mayKeep && storedKeyOf(key, versions.get(program) ?? '');
      const stored = storedKey && cachedBuild(storedKey);
      if (stored) return { status: 'built', bodies: stored, findings: [] };
      const output = yield* this.buildWith(job, program, verb);
      if (storedKey && output?.status === 'built' && output.findings.length === 0 && job.mayKeep())
        cacheBuild(storedKey, output.bodies);
      if (output) return output;
    }
    return { status: 'unavailable' };
  }

  private *buildWith(job: BuildJob, program: string, verb: string): Calls<BuildOutput | undefined> {
    const workbench = this.workbenches.pop() ?? new Workbench();
    const { root: copy, scratch } = workbench;
    try {
      workbench.fill(job.files);
      const args = [verb, '--load-restrictor', 'LoadRestrictionsNone', path.join(copy, job.folder)];
      // Its clones of remote bases then go with our folder.
      const result = yield* this.run(job, program, args, { TMPDIR: scratch.path, TMP: scratch.path });
      if (!result) return undefined;
      if (result.status === 0) return built(result.stdout);
      const message = toPosix(result.stderr.replaceAll(copy + path.sep, '').replaceAll(copy, '.'));
      return { status: 'failed', message };
    } finally {
      this.workbenches.push(workbench);
    }
  }

  /** A program that is missing has no result. */
  private *run({ folder }: BuildJob, program: string, args: readonly string[], env = {}): Calls<RunResult | undefined> {
    if (this.missing.has(program)) return undefined;
    const options = { env: { ...GO_SETTINGS, ...env }, signal: this.signal, seconds: PROGRAM_SECONDS.kustomize };
    const result = yield [program, args, options];
    if (isResult(result)) return result;
    if (result instanceof ProgramLimitError)
      throw (this.overLimit = new ProgramLimitError(`./${folder} was not built: ${result.message}`));
    if (!(result instanceof MissingToolError)) throw result;
    this.missing.add(program);
    return undefined;
  }
}

function built(yaml: Uint8Array): BuildOutput {
  const { documents, findings } = parseYaml(yaml, '');
  return { status: 'built', bodies: documents.map(({ value }) => value).filter(isObject), findings };
}

type Calls<Result> = Generator<Call, Result, RunResult | Error>;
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
