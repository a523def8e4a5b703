import type { IConstruct } from 'constructs';
import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { ignoredByGit, storedReader } from '../../core/system/git';
import { displayPath } from '../../core/system/paths';
import { inputsOf } from './inputs';

// What an app copies into the tree has to be the same in each checkout of a commit, and must not be a local secret.

/** Those of the files that git does not ignore. There has to be one. An installed package is pinned, so it counts. */
export function unignored(files: readonly string[]): string[] {
  const own = files.filter((file) => !path.resolve(file).split(path.sep).includes('node_modules'));
  const ignored = new Set(ignoredByGit('.', own));
  if (ignored.size === 0 || ignored.size < files.length) return files.filter((file) => !ignored.has(file));
  throw new FluxcdkError(
    `git ignores ${displayPath(files[0] ?? '')}, so it is not copied into the committed tree. ` +
      'If it holds no secret, commit it with `git add --force`.',
  );
}

/** Reads files at or below a path as git stores them, and notes that the app needs them. */
export function inputReader(scope: IConstruct, given: string): (file: string) => Buffer {
  const read = storedReader(given);
  return (file) => {
    inputsOf(scope).add(path.resolve(file));
    return read(file);
  };
}
