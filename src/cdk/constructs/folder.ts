import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { isTreePath } from '../../core/system/paths';

/** A folder that the user named, as a clean path below the repository's root. */
export function treeFolder(given: string, what: string): string {
  const folder = path.posix.normalize(given.replaceAll('\\', '/')).replace(/(.)\/$/, '$1');
  if (folder === '.' || isTreePath(folder)) return folder;
  throw new FluxcdkError(`${what} is ${JSON.stringify(given)}, but it has to be a folder below the repository's root.`);
}
