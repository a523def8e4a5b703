import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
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
    // Charts may be private.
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

// A result may hold a password, such as one from a release's values. So it is encrypted under its key, which only its
// inputs give. A file that is damaged or misplaced then counts as missing, too.
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const secretOf = (key: string): Buffer => createHash('sha256').update(`secret ${key}`).digest();

export const resultFile = (kind: Results, key: string): string => fileOf(kind, digestOf(key), 'bin');

function decrypt(stored: Buffer, key: string): Buffer | undefined {
  try {
    const cipher = createDecipheriv(CIPHER, secretOf(key), stored.subarray(0, NONCE_BYTES));
    cipher.setAuthTag(stored.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(stored.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
  } catch {
    return undefined;
  }
}

export function cachedResult(kind: Results, key: string): Buffer | undefined {
  const file = resultFile(kind, key);
  const stored = read(file);
  const content = stored && stored.length >= NONCE_BYTES + TAG_BYTES ? decrypt(stored, key) : undefined;
  if (content) ifWritable(() => fs.utimesSync(file, new Date(), new Date()));
  return content;
}

export function cacheResult(kind: Results, key: string, content: Uint8Array): void {
  const [file, nonce] = [resultFile(kind, key), randomBytes(NONCE_BYTES)];
  const cipher = createCipheriv(CIPHER, secretOf(key), nonce);
  ifWritable(() => {
    write(file, Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]));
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

export const cachedJson = (kind: Results, key: string): unknown => decode(cachedResult(kind, key)?.toString() ?? '');

export const cacheJson = (kind: Results, key: string, value: unknown): void =>
  cacheResult(kind, key, Buffer.from(encode(value)));

/** Whether it comes back as it is, which `-0` does not. */
export const survivesCache = (value: unknown): boolean => isDeepStrictEqual(decode(encode(value)), value);
