import * as fs from 'node:fs';
import * as path from 'node:path';
import { compareTagVersions } from '../flux/tag-order';
import { jsonEquals, type JsonValue } from '../core/json';
import { hasConflictMarkers } from '../core/system/conflict-markers';
import { gitRootOf, unmergedFiles } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { readFileText } from '../core/system/read';
import { replaceFile } from '../core/system/write';
import { IMPORT_RECORD, formatRecord, parseRecord } from './import-record';
import type { Settings } from './settings/settings';

/** Each entry as the side that changed it has it. `choose` decides where both did. */
function mergeEntries<Entry>(
  sides: readonly Iterable<readonly [string, Entry]>[],
  choose: (ours: Entry, theirs: Entry) => Entry,
): [string, Entry][] {
  const [base, ours, theirs] = [new Map(sides[0]), new Map(sides[1]), new Map(sides[2])];
  return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((key): [string, Entry][] => {
    const [our, their] = [ours.get(key), theirs.get(key)];
    const isOld = (entry?: Entry): boolean => jsonEquals(entry as JsonValue, base.get(key) as JsonValue);
    const entry = isOld(our) ? their : isOld(their) ? our : our && their ? choose(our, their) : (our ?? their);
    return entry ? [[key, entry]] : [];
  });
}

type Merger = (texts: readonly (string | undefined)[], file: string) => string;

const mergeLocks: Merger = (texts, file) => {
  const { formatLock, parseLock } = require('./charts/lock') as typeof import('./charts/lock');
  const sides = texts.map((text) => (text === undefined ? [] : parseLock(Buffer.from(text), displayPath(file))));
  const pins = mergeEntries(
    sides.map((side) => side.map((pin) => [`${pin.chart} ${pin.user}`, pin] as const)),
    (ours, theirs) => (compareTagVersions(ours.version ?? '', theirs.version ?? '') < 0 ? theirs : ours),
  );
  return formatLock(pins.map(([, pin]) => pin));
};

/** A source that both sides changed fits neither stamp, and so shows as stale. */
const mergeRecords: Merger = (texts, file) => {
  const sides = texts.map((text) => Object.entries(parseRecord(text ?? '', file) ?? {}));
  return formatRecord(Object.fromEntries(mergeEntries(sides, (ours) => ours)));
};

const MERGERS = new Map([
  ['fluxcdk.lock', mergeLocks],
  [IMPORT_RECORD, mergeRecords],
]);

/**
 * Settles git's conflicts in the locks and import records of the repositories that hold a project, and gives the
 * files. Entries that two branches add side by side conflict by the line, though they do not clash.
 */
export function finishMerges({ folder: project, root: tree = '' }: Pick<Settings, 'folder' | 'root'>): string[] {
  const folders = [project, path.resolve(project, tree)];
  return [...new Set(folders.flatMap((folder) => gitRootOf(folder) ?? []))].flatMap((root) =>
    [...unmergedFiles(root)].flatMap(([name, versionAt]) => {
      const [file, merge] = [path.join(root, name), MERGERS.get(path.posix.basename(name))];
      if (!merge || !fs.existsSync(file) || !hasConflictMarkers(readFileText(file))) return [];
      replaceFile(file, merge(([1, 2, 3] as const).map(versionAt), file));
      return file;
    }),
  );
}
