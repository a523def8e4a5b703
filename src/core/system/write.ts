import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { FluxcdkError, codeOf, messageOf } from '../errors';
import { atExit, holdSignals } from './exit';
import { displayPath } from './paths';

/** Replaces a file whole or not at all, and makes its folder. It keeps its mode, and a link to it stays a link. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  const { sync } = require('write-file-atomic') as typeof import('write-file-atomic');
  holdSignals();
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // The library's own write takes a short count, as on a full disk, for success.
    sync(file, '', { fsync: false, tmpfileCreated: (temporary) => fs.writeFileSync(temporary, content) });
  } catch (error) {
    throw new FluxcdkError(`${displayPath(file)} cannot be written: ${codeOf(error) ?? messageOf(error)}.`);
  }
}

export interface TemporaryFolder {
  readonly path: string;
  remove(): void;
}

/** A private folder, which also goes when the process exits or a signal ends it. */
export function temporaryFolder(purpose: string): TemporaryFolder {
  let folder: string | undefined;
  const remove = (): void => {
    // A program that was killed a moment ago may still add a file.
    if (folder !== undefined) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const release = atExit(remove, { isLast: true });
  folder = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), `fluxcdk-${purpose}-`));
  return {
    path: folder,
    remove() {
      remove();
      release();
    },
  };
}

/** Writes files into a folder that nobody else reads, so they need not appear whole. */
export function writeFiles(folder: string, files: Iterable<readonly [string, string | Uint8Array]>): void {
  for (const [name, content] of files) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}
