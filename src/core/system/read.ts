import * as fs from 'node:fs';
import { FluxcdkError, codeOf, messageOf } from '../errors';
import { MAX_FILE_BYTES } from './limits';
import { displayPath } from './paths';

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A file that is refused. `problem` ends a sentence that starts with the file. */
export class UnreadableFileError extends FluxcdkError {
  override name = 'UnreadableFileError';

  constructor(
    readonly file: string,
    readonly problem: string,
    /** The system's, such as `ENOENT`. */
    readonly code?: string,
  ) {
    super(`${file} ${problem}.`);
  }
}

export function tooLarge(name: string): UnreadableFileError {
  return new UnreadableFileError(name, `is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB, which is the limit`);
}

/** The bytes of a regular file within the size limit. Anything else is refused without being read. */
export function readFileBytes(file: string): Buffer {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new UnreadableFileError(displayPath(file), 'is not a regular file');
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(displayPath(file));
    return fs.readFileSync(file);
  } catch (error) {
    if (error instanceof UnreadableFileError) throw error;
    const code = codeOf(error);
    const problem = code === 'ENOENT' ? 'does not exist' : `cannot be read: ${code ?? messageOf(error)}`;
    throw new UnreadableFileError(displayPath(file), problem, code);
  }
}

/** Bytes as text, or `undefined` if they are not UTF-8. Nothing is dropped, not even a byte order mark. */
export function utf8Of(bytes: Uint8Array): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The text of what `name` stands for, without a byte order mark. What is not UTF-8 is refused. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  const text = utf8Of(bytes);
  if (text === undefined) throw new UnreadableFileError(name, 'is not valid UTF-8. Save it as UTF-8');
  return text.replace(/^\ufeff/, '');
}

export function readFileText(file: string): string {
  return decodeUtf8(readFileBytes(file), displayPath(file));
}
