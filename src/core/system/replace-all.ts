import * as fs from 'node:fs';
import { readFileBytes } from './read';
import { replaceFile } from './write';

/** Replaces files that belong together. If one cannot be written, or `finish` fails, they are put back as they were. */
export function replaceAll(
  files: Iterable<readonly [file: string, content: string | Uint8Array]>,
  finish?: () => void,
): void {
  const written: [file: string, before: Uint8Array | undefined][] = [];
  try {
    for (const [file, content] of files) {
      const before = fs.existsSync(file) ? readFileBytes(file) : undefined;
      replaceFile(file, content);
      written.unshift([file, before]);
    }
    finish?.();
  } catch (error) {
    for (const [file, before] of written) {
      if (before) replaceFile(file, before);
      else fs.rmSync(file);
    }
    throw error;
  }
}
