import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../errors';
import { ignoredByGit } from '../system/git';
import { MAX_FILE_BYTES } from '../system/limits';
import { readFileBytes } from '../system/read';

const EXTENSION = /\.(?:ya?ml|json)$/i;

/**
 * The file itself, or the YAML and JSON files below a folder in name order, but for hidden ones, node_modules and what
 * git ignores. A folder that is ignored as a whole, such as dist, was asked for by name and is read.
 */
export function findFiles(start: string, onError: (file: string, error: unknown) => void): string[] {
  const files: string[] = [];
  const seen = new Set<string>();
  const visit = (file: string): void => {
    const isWanted = file === start || EXTENSION.test(file);
    try {
      const stats = fs.statSync(file, { throwIfNoEntry: isWanted });
      if (file === start && !stats?.isDirectory()) files.push(file);
      else if (stats?.isDirectory() || (isWanted && stats?.isFile())) {
        // Links may lead to the same place twice, or in a circle.
        const real = fs.realpathSync.native(file);
        if (seen.has(real)) return;
        seen.add(real);
        if (stats.isFile()) files.push(file);
        else for (const name of fs.readdirSync(file).filter(isVisible).sort()) visit(path.join(file, name));
      }
    } catch (error) {
      if (isWanted || codeOf(error) !== 'ELOOP') onError(file, error);
    }
  };
  visit(start);
  if (files.length === 0 || files[0] === start) return files;
  const anyFile = path.resolve(start, 'any');
  const ignored = new Set(ignoredByGit('.', [anyFile, ...files]));
  return ignored.has(anyFile) ? files : files.filter((file) => !ignored.has(file));
}

function isVisible(name: string): boolean {
  return !name.startsWith('.') && name !== 'node_modules';
}

/** The bytes of a file, or of standard input for `-`. Reading stops just past the limit, since a pipe may never end. */
export function readBytes(file: string): Uint8Array {
  if (file !== '-' && fs.statSync(file).isFile()) return readFileBytes(file);
  const descriptor = file === '-' ? 0 : fs.openSync(file, 'r');
  const block = Buffer.allocUnsafe(64 * 1024);
  const blocks: Buffer[] = [];
  try {
    for (let total = 0; total <= MAX_FILE_BYTES;) {
      const count = readBlock(descriptor, block);
      if (count === 0) break;
      blocks.push(Buffer.from(block.subarray(0, count)));
      total += count;
    }
    return Buffer.concat(blocks);
  } finally {
    if (file !== '-') fs.closeSync(descriptor);
  }
}

function readBlock(descriptor: number, block: Buffer): number {
  for (;;) {
    try {
      return fs.readSync(descriptor, block);
    } catch (error) {
      // Windows reports the end of a pipe as an error, and a pipe that does not block may have nothing yet.
      if (codeOf(error) === 'EOF') return 0;
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}
