import { SECRET, isKind } from '../core/identity';
import type { OutputFile } from './build';
import type { Disk } from './disk';
import type { FileChange } from './protocol';

const MAX_EDITS = 400;

/** Names the files that differ from what is on disk, and on request shows how. */
export function describeChanges(
  { write, remove }: { write: readonly OutputFile[]; remove: readonly string[] },
  disk: Disk,
  withPatches: boolean,
): FileChange[] {
  const written = write.map((file): FileChange => {
    const old = disk.text(file.path);
    if (old === undefined) return { path: disk.shown(file.path), change: 'added' };
    return { path: disk.shown(file.path), change: 'changed', patch: withPatches ? patchOf(old, file) : undefined };
  });
  return [...written, ...remove.map((file): FileChange => ({ path: disk.shown(file), change: 'removed' }))];
}

function patchOf(old: string, { content, objects }: OutputFile): string | undefined {
  const holdsSecret = objects.some(({ id }) => isKind(id, SECRET)) || /^[^:\n]*kind["']?:\s*["']?Secret\b/m.test(old);
  if (typeof content !== 'string' || holdsSecret) return undefined;
  const { structuredPatch } = require('diff') as typeof import('diff');
  const options = { context: 2, stripTrailingCr: true, maxEditLength: MAX_EDITS };
  const hunks = structuredPatch('', '', old, content, '', '', options)?.hunks;
  return hunks?.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]).join('\n');
}
