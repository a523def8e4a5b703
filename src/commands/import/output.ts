import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError, codeOf } from '../../core/errors';
import { displayPath } from '../../core/system/paths';
import { readFileText } from '../../core/system/read';
import { FORMAT, formatOf } from './header';

/** The module that an earlier import wrote here, if any. Anything else in its place is an error. */
export function readGenerated(file: string): string | undefined {
  let stats: fs.Stats | undefined;
  try {
    stats = fs.statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) !== 'ENOTDIR') throw error;
    throw new FluxcdkError(`${displayPath(path.dirname(file))} is not a folder, so nothing can be imported into it.`);
  }
  if (!stats) return undefined;

  const code = stats.isFile() ? readFileText(file) : '';
  const format = formatOf(code);
  if (format === undefined) {
    throw new FluxcdkError(
      `${displayPath(file)} was not written by \`fluxcdk import\`, so it is left alone and nothing is imported. ` +
        'Move it away, or choose another folder with --output or fluxcdk.importDirectory.',
    );
  }
  if (format > FORMAT) {
    throw new FluxcdkError(`${displayPath(file)} was written by a newer fluxcdk (format ${format}). Upgrade fluxcdk.`);
  }
  return code;
}
