import * as fs from 'node:fs';
import * as path from 'node:path';
import { IGNORE_FILE } from '../../flux/ignore';
import { FluxcdkError } from '../../core/errors';
import { displayPath } from '../../core/system/paths';
import { readFileBytes, utf8Of } from '../../core/system/read';
import { replaceAll } from '../../core/system/replace-all';
import { withLines, withPackageFields } from './merge';
import type { ProjectFile } from './types';

export interface PlannedFile extends ProjectFile {
  readonly content?: string | Uint8Array;
}

const PATTERN_FILES = ['.gitignore', '.gitattributes', IGNORE_FILE];

/** What writing these files below a folder would do. A file that exists is added to where that is safe, else kept. */
export function planFiles(folder: string, files: Readonly<Record<string, string | Uint8Array>>): PlannedFile[] {
  return Object.entries(files).map(([name, wanted]) => {
    const file = path.resolve(folder, name);
    refuseFileAbove(file);
    const entry = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!entry) return { file, action: 'created', content: wanted };
    const content = entry.isFile() && typeof wanted === 'string' ? extended(file, wanted) : undefined;
    return content === undefined ? { file, action: 'kept' } : { file, action: 'extended', content };
  });
}

function refuseFileAbove(file: string): void {
  let above = path.dirname(file);
  while (!fs.existsSync(above) && above !== path.dirname(above)) above = path.dirname(above);
  if (fs.statSync(above).isDirectory()) return;
  throw new FluxcdkError(`${displayPath(above)} is a file, so ${displayPath(file)} cannot be written.`);
}

function extended(file: string, wanted: string): string | undefined {
  const name = path.basename(file);
  if (name !== 'package.json' && !PATTERN_FILES.includes(name)) return undefined;
  const before = utf8Of(readFileBytes(file));
  // Writing it back as UTF-8 would damage a file in another encoding.
  if (before === undefined) return undefined;
  const after =
    name === 'package.json' ? withPackageFields(before, wanted, displayPath(file)) : withLines(before, wanted);
  return after === before ? undefined : after;
}

export function writePlanned(plan: readonly PlannedFile[]): ProjectFile[] {
  replaceAll(plan.flatMap(({ file, content }) => (content === undefined ? [] : [[file, content] as const])));
  return plan.map(({ file, action }) => ({ file, action }));
}
