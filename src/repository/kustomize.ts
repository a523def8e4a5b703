import * as os from 'node:os';
import * as path from 'node:path';
import { PROGRAM_SECONDS } from '../core/system/limits';
import { toPosix } from '../core/system/paths';
import { MissingToolError, ProgramLimitError, runProgram, type RunResult } from '../core/system/run';
import { Workbench } from './workbench';

/** All that one build may read, and the folder among it to build. */
export interface BuildJob {
  readonly folder: string;
  readonly files: ReadonlyMap<string, Uint8Array>;
}

export type BuildOutput =
  | { readonly status: 'built'; readonly yaml: Uint8Array }
  | { readonly status: 'failed'; readonly message: string }
  | { readonly status: 'unavailable' };

/** Builds by their content. Two readings that share one do each distinct build once. */
export type BuildCache = Map<string, Promise<BuildOutput>>;

const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

// A build is short and there is one for each core, so Go's collector and threads would only cost time.
const GO_SETTINGS = { GOGC: 'off', GOMEMLIMIT: '256MiB', GOMAXPROCS: '1' };

/** Runs the real kustomize, each time on a copy of just the job's files. */
export class Kustomize {
  private idle = os.availableParallelism();
  private readonly waiting: (() => void)[] = [];
  private readonly workbenches: Workbench[] = [];
  private readonly started: Promise<BuildOutput>[] = [];
  private readonly missing = new Set<string>();
  private overLimit?: ProgramLimitError;

  constructor(
    private readonly cache: BuildCache,
    private readonly signal?: AbortSignal,
  ) {}

  build(job: BuildJob): Promise<BuildOutput> {
    const { createHash } = require('node:crypto') as typeof import('node:crypto');
    const hash = createHash('sha256').update(job.folder);
    for (const [file, content] of job.files) hash.update(`\0${file}\0${content.length}\0`).update(content);
    const key = hash.digest('hex');
    const output = this.cache.get(key) ?? this.whenIdle(() => this.buildCopy(job));
    this.cache.set(key, output);
    this.started.push(output);
    return output;
  }

  /** Removes the copies, once no build uses them. */
  async close(): Promise<void> {
    await Promise.allSettled(this.started);
    for (const workbench of this.workbenches.splice(0)) workbench.scratch.remove();
  }

  private async whenIdle(work: () => Promise<BuildOutput>): Promise<BuildOutput> {
    if (this.idle > 0) this.idle--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.idle++;
    }
  }

  private async buildCopy({ folder, files }: BuildJob): Promise<BuildOutput> {
    this.signal?.throwIfAborted();
    if (this.overLimit) throw this.overLimit;
    if (this.missing.size === PROGRAMS.length) return { status: 'unavailable' };
    const workbench = this.workbenches.pop() ?? new Workbench();
    const copy = workbench.root;
    try {
      workbench.fill(files);
      const result = await this.run(path.join(copy, folder), workbench.scratch.path);
      if (!result) return { status: 'unavailable' };
      if (result.status === 0) return { status: 'built', yaml: result.stdout };
      return {
        status: 'failed',
        message: toPosix(result.stderr.replaceAll(copy + path.sep, '').replaceAll(copy, '.')),
      };
    } catch (error) {
      if (!(error instanceof ProgramLimitError)) throw error;
      this.overLimit = new ProgramLimitError(`./${folder} was not built: ${error.message}`);
      throw this.overLimit;
    } finally {
      this.workbenches.push(workbench);
    }
  }

  private async run(folder: string, scratch: string): Promise<RunResult | undefined> {
    for (const [program, verb] of PROGRAMS.filter(([name]) => !this.missing.has(name))) {
      try {
        const args = [verb, '--load-restrictor', 'LoadRestrictionsNone', folder];
        // Its clones of remote bases then go with our folder.
        const env = { ...GO_SETTINGS, TMPDIR: scratch, TMP: scratch };
        return await runProgram(program, args, { env, signal: this.signal, seconds: PROGRAM_SECONDS.kustomize });
      } catch (error) {
        if (!(error instanceof MissingToolError)) throw error;
        this.missing.add(program);
      }
    }
    return undefined;
  }
}
