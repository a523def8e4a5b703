import type { ChildProcess } from 'node:child_process';
import { hideCredentials } from '../credentials';
import { FluxcdkError, codeOf } from '../errors';
import { atExit } from './exit';
import { MAX_OUTPUT_BYTES, OTHER_PROGRAM_SECONDS, PROGRAM_SECONDS } from './limits';

const WHERE_TO_GET: Readonly<Record<string, string>> = {
  flux: 'https://fluxcd.io/flux/installation/',
  git: 'https://git-scm.com/downloads',
  helm: 'https://helm.sh/docs/intro/install/',
  kubectl: 'https://kubernetes.io/docs/tasks/tools/',
  kustomize: 'https://kubectl.docs.kubernetes.io/installation/kustomize/',
};

export class MissingToolError extends FluxcdkError {
  override name = 'MissingToolError';

  constructor(readonly tool: string) {
    const source = Object.hasOwn(WHERE_TO_GET, tool) ? ` Install it from ${WHERE_TO_GET[tool]}` : '';
    super(`This needs \`${tool}\`, which is not on PATH.${source}`);
  }
}

/** A program was stopped, since it ran too long or printed too much. */
export class ProgramLimitError extends FluxcdkError {
  override name = 'ProgramLimitError';
}

export interface RunOptions {
  readonly cwd?: string;
  /** Added to this process's own variables. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string | Uint8Array;
  /** Sends all that it prints to our stderr as it comes, instead of collecting it. */
  readonly passThrough?: boolean;
  /** Kills the program, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** @default the program's limit */
  readonly seconds?: number;
}

export interface RunResult {
  /** `null` when a signal ended it. */
  readonly status: number | null;
  readonly stdout: Buffer;
  /** Without the credentials of URLs. */
  readonly stderr: string;
}

export function secondsFor(program: string, { seconds }: RunOptions = {}): number {
  return seconds ?? (Object.hasOwn(PROGRAM_SECONDS, program) ? PROGRAM_SECONDS[program]! : OTHER_PROGRAM_SECONDS);
}

const tooSlow = (program: string, seconds: number) =>
  new ProgramLimitError(`\`${program}\` was stopped after ${seconds} seconds, which is the limit.`);
const tooMuch = (program: string) =>
  new ProgramLimitError(`\`${program}\` printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB, which is the limit.`);

/** What the code of a system error says about a program's run. */
export function failureOf(code: string | undefined, program: string, seconds: number): FluxcdkError | undefined {
  if (code === 'ENOENT') return new MissingToolError(program);
  if (code === 'ETIMEDOUT') return tooSlow(program, seconds);
  return code === 'ENOBUFS' ? tooMuch(program) : undefined;
}

/** Runs a program without a shell. An exit status other than 0 is a result, not an error. It never outlives us. */
export function runProgram(program: string, args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const { cwd, input, signal, passThrough } = options;
  const spawn = require('cross-spawn') as typeof import('cross-spawn');
  const seconds = secondsFor(program, options);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const env = { ...process.env, ...options.env };
    const child: ChildProcess = spawn(program, args, { cwd, env, stdio: passThrough ? ['inherit', 2, 2] : 'pipe' });
    // The user's app may run under npx or tsx, which pass SIGTERM on to it.
    const kill = (): void => void child.kill(passThrough ? 'SIGTERM' : 'SIGKILL');
    const release = atExit(kill);
    const timer = setTimeout(() => stop(tooSlow(program, seconds)), seconds * 1000);
    const abort = (): void => stop(signal?.reason);
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      release();
    };
    const stop = (reason: unknown): void => {
      kill();
      // Its own children may hold the pipes open.
      for (const stream of child.stdio) stream?.destroy();
      finish();
      reject(reason);
    };
    signal?.addEventListener('abort', abort);

    let size = 0;
    const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      stream?.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        if ((size += chunk.length) > MAX_OUTPUT_BYTES) stop(tooMuch(program));
      });
      return chunks;
    });
    child.on('error', (error) => stop(codeOf(error) === 'ENOENT' ? new MissingToolError(program) : error));
    child.on('close', (status) => {
      finish();
      resolve({ status, stdout: Buffer.concat(stdout), stderr: hideCredentials(Buffer.concat(stderr).toString()) });
    });
    // A program that exits early closes its input; its status says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The same for code that cannot wait, such as `app.synth()`. */
export function runProgramSync(
  program: string,
  args: readonly string[],
  options: Omit<RunOptions, 'signal' | 'passThrough'> = {},
): RunResult {
  const { sync } = require('cross-spawn') as typeof import('cross-spawn');
  const seconds = secondsFor(program, options);
  const { status, stdout, stderr, error } = sync(program, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    input: options.input,
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  const code = codeOf(error);
  if (error && code !== 'EPIPE') throw failureOf(code, program, seconds) ?? error;
  return { status, stdout, stderr: hideCredentials(stderr.toString()) };
}

/** The output of a program that has to succeed. */
export async function programOutput(program: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { status, stdout, stderr } = await runProgram(program, args, options);
  if (status !== 0) throw new FluxcdkError(`\`${[program, ...args].join(' ')}\` failed: ${stderr.trim()}`);
  return stdout.toString();
}
