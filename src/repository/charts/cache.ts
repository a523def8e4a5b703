import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { codeOf } from '../../core/errors';
import { parseJson, type JsonValue } from '../../core/json';
import { replaceFile } from '../../core/system/write';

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

/** One that is damaged counts as missing. */
export function cachedRender(key: string): unknown {
  return decode(read(fileOf('renders', key, 'json'))?.toString() ?? '');
}

export function cacheRender(key: string, render: unknown): void {
  try {
    write(fileOf('renders', key, 'json'), encode(render));
  } catch {
    // With a cache that cannot be written, the next run only takes longer.
  }
}
