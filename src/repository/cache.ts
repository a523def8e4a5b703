import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { FluxcdkError, codeOf } from '../core/errors';
import { parseJson, type JsonValue } from '../core/json';
import { replaceFile } from '../core/system/write';

// Each file is named for its content or its inputs, and appears whole. So runs need no lock, and a kill does no harm.

export function cacheFolder(): string {
  const { XDG_CACHE_HOME: home = '' } = process.env;
  return path.join(path.isAbsolute(home) ? home : path.join(os.homedir(), '.cache'), 'fluxcdk');
}

export const digestOf = (content: string | Uint8Array): string =>
  `sha256:${createHash('sha256').update(content).digest('hex')}`;

export function digestOfFiles(files: ReadonlyMap<string, Uint8Array>): string {
  const hash = createHash('sha256');
  for (const name of [...files.keys()].sort()) {
    hash.update(`${name}\0${files.get(name)!.length}\0`).update(files.get(name)!);
  }
  return `sha256:${hash.digest('hex')}`;
}

const BIGINT = '\0bigint';

/** JSON that keeps a `bigint`. */
const encode = (value: unknown): string =>
  JSON.stringify(value, (_, each: unknown) => (typeof each === 'bigint' ? { [BIGINT]: String(each) } : each));

function decode(text: string): JsonValue | undefined {
  if (!text.includes(JSON.stringify(BIGINT))) return parseJson(text);
  return parseJson(text, (_, each) => {
    const digits = (each as Record<string, unknown> | null)?.[BIGINT];
    return typeof digits === 'string' ? BigInt(digits) : each;
  });
}

export const keyOf = (...inputs: unknown[]): string => digestOf(encode(inputs));

const fileOf = (folder: string, digest: string, extension: string): string =>
  path.join(cacheFolder(), folder, `${digest.replace(':', '-')}.${extension}`);

function read(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return undefined;
  }
}

function write(file: string, content: string | Uint8Array): void {
  try {
    // Charts may be private, and a render holds what the values do.
    fs.mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
  } catch {
    // Writing the file gives the message.
  }
  replaceFile(file, content);
}

export const cachedArchive = (digest: string): Buffer | undefined => read(fileOf('charts', digest, 'tgz'));

export const cacheArchive = (archive: Uint8Array): void => write(fileOf('charts', digestOf(archive), 'tgz'), archive);

/** What a program made of some inputs, which can be made again at any time. */
type Results = 'renders' | 'builds';

const DIGEST_LENGTH = 'sha256:'.length + 64;
const DAY = 24 * 60 * 60 * 1000;
export const MAX_RESULT_BYTES = 256 * 2 ** 20;

/** With a cache that cannot be written, the next run only takes longer. */
function ifWritable(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (codeOf(error) === undefined && !(error instanceof FluxcdkError)) throw error;
  }
}

/** The digest covers the key, so that a file which is damaged or misplaced counts as missing. */
const sealOf = (key: string, content: Uint8Array): string => digestOfFiles(new Map([[key, content]]));

export function cachedResult(kind: Results, key: string): Buffer | undefined {
  const file = fileOf(kind, key, 'txt');
  const stored = read(file);
  const content = stored?.subarray(DIGEST_LENGTH + 1);
  if (!content || stored!.toString('latin1', 0, DIGEST_LENGTH) !== sealOf(key, content)) return undefined;
  ifWritable(() => fs.utimesSync(file, new Date(), new Date()));
  return content;
}

export function cacheResult(kind: Results, key: string, content: Uint8Array): void {
  const file = fileOf(kind, key, 'txt');
  ifWritable(() => {
    write(file, Buffer.concat([Buffer.from(`${sealOf(key, content)}\n`), content]));
    prune(path.dirname(file));
  });
}

/** Once a day, removes what was not used for a month, and then the least recently used until the rest fits. */
function prune(folder: string): void {
  const stamp = `${folder}.pruned`;
  const statOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false });
  if (Math.abs(Date.now() - (statOf(stamp)?.mtimeMs ?? 0)) < DAY) return;
  fs.writeFileSync(stamp, '');
  const files = fs.readdirSync(folder).flatMap((name) => {
    const stats = statOf(path.join(folder, name));
    return stats?.isFile() ? { name, size: stats.size, used: stats.mtimeMs } : [];
  });
  let total = 0;
  for (const { name, size, used } of files.sort((a, b) => b.used - a.used)) {
    total += size;
    if (total > MAX_RESULT_BYTES || Date.now() - used > 30 * DAY) fs.rmSync(path.join(folder, name), { force: true });
  }
}

export const cachedRender = (key: string): unknown => decode(cachedResult('renders', key)?.toString() ?? '');

export const cacheRender = (key: string, render: unknown): void =>
  cacheResult('renders', key, Buffer.from(encode(render)));
