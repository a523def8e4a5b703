import { spawn } from 'node:child_process';
import * as path from 'node:path';
import { BUILT } from './files';
import { FROM_SOURCE } from './project';

export const COMMAND = path.join(BUILT, 'lib', 'src', 'cli', 'main.js');

export interface Ran {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
}

/** Runs a program to its end. It does not block, so servers started by the test keep answering. */
export function run(command: string, args: string[], { cwd, input, env }: RunOptions = {}): Promise<Ran> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
    const ran: Ran = { status: null, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (ran.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (ran.stderr += text));
    child.on('error', reject).on('close', (status) => resolve({ ...ran, status }));
    child.stdin.on('error', () => {}).end(input);
  });
}

/** The standard output of a program that has to succeed. */
export async function output(command: string, args: string[], options?: RunOptions): Promise<string> {
  const ran = await run(command, args, options);
  if (ran.status !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${ran.stderr}${ran.stdout}`);
  return ran.stdout;
}

/** Runs a TypeScript file, in which `fluxcdk` means this checkout's source. */
export function runTypeScript(file: string, args: string[] = [], options: RunOptions = {}): Promise<Ran> {
  const env = { ...FROM_SOURCE, ...options.env };
  return run(process.execPath, ['-r', require.resolve('tsx/cjs'), file, ...args], { ...options, env });
}

export function fluxcdk(args: string[], options: RunOptions = {}): Promise<Ran> {
  return run(process.execPath, [COMMAND, ...args], { ...options, env: { ...FROM_SOURCE, ...options.env } });
}

export function git(cwd: string, ...args: string[]): Promise<string> {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  return output('git', [...identity, ...args], { cwd });
}

export async function commitAll(cwd: string): Promise<void> {
  await git(cwd, 'init', '--quiet');
  await git(cwd, 'add', '--all');
  await git(cwd, 'commit', '--quiet', '--allow-empty', '--message', 'test');
}
