import * as fs from 'node:fs';
import * as path from 'node:path';
import { memoize } from '../core/memoize';
import { hasConflictMarkers } from '../core/system/conflict-markers';
import { holdSignals } from '../core/system/exit';
import { STATE_FILE, mergeRecords, sortedRecord, type ClusterState, type State } from '../repository/state-file';
import type { ClusterBuild, OutputFile } from './build';
import type { Places } from './conflicts';
import { formatState, type Changes } from './changes';
import { Disk, removeEmptyFolders } from './disk';
import { whileLocked } from './lock';

export function isStateCurrent({ stateText }: Changes, disk: Disk): boolean {
  return disk.holds(STATE_FILE, stateText);
}

/** Whether only digests and empty facts differ. The first release wrote neither, and a merge may keep one side's. */
export function isStateEnough({ stateText }: Changes, disk: Disk): boolean {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  const essence = (text: string): string =>
    JSON.stringify(
      JSON.parse(text, (key, value: unknown) =>
        key === 'digests' || key === 'sync' || isEmpty(value) ? undefined : value,
      ),
    );
  const text = disk.text(STATE_FILE);
  return text !== undefined && !hasConflictMarkers(text) && essence(text) === essence(stateText);
}

/**
 * Changes the committed tree so that a kill or a full disk at any point does no harm. All content is written to the
 * scratch folder first and only renamed into place, and the state lists a file from before it appears until it is gone.
 */
export function writeTree(changes: Changes, disk: Disk, scratch: string): void {
  const { write, remove, stateText } = changes;
  if (write.length === 0 && remove.length === 0 && isStateCurrent(changes, disk)) return;
  let count = 0;
  const stage = (content: string | Uint8Array): string => {
    const file = path.join(scratch, String(count++));
    fs.writeFileSync(file, content);
    return file;
  };
  const staged = write.map((file) => stage(file.content));
  const final = stage(stateText);
  const meanwhile = write.length + remove.length > 0 ? stage(formatState(union(changes))) : undefined;

  fs.renameSync(meanwhile ?? final, disk.absolute(STATE_FILE));
  const ensure = folderMaker();
  write.forEach((file, index) => fs.renameSync(staged[index]!, ensure(disk.absolute(file.path))));
  for (const file of remove) fs.rmSync(disk.absolute(file), { force: true });
  removeEmptyFolders(disk.root, remove);
  if (meanwhile) fs.renameSync(final, disk.absolute(STATE_FILE));
}

/** The new state, but still owning the files that are about to go, and knowing those that are about to change. */
function union({ before, after, write, remove }: Changes): State {
  const folders = new Set([...write.map((file) => file.path), ...remove].map((file) => path.posix.dirname(file)));
  const changing = ({ path: entry, files, digests }: ClusterState): ClusterState => {
    const own = digests && sortedRecord(Object.entries(digests).filter(([folder]) => folders.has(folder)));
    return { path: entry, layers: {}, files, digests: own };
  };
  const widen = (name: string, record: ClusterState): ClusterState => {
    const old = Object.entries(before.clusters).filter(([was, other]) => was === name || other.path === record.path);
    const { files, digests } = old.reduce(
      (merged, [, other]) => mergeRecords(merged, changing(other)),
      changing(record),
    );
    return { ...record, files, digests: digests && { ...record.digests, ...digests } };
  };
  const records = Object.entries(after.clusters).map(([name, record]) => [name, widen(name, record)] as const);
  return { ...after, clusters: Object.fromEntries(records) };
}

function folderMaker(): (file: string) => string {
  const make = memoize((folder) => fs.mkdirSync(folder, { recursive: true }));
  return (file) => (make(path.dirname(file)), file);
}

/** Writes cdk8s's output folder, leaving alone the files that are as they should be. */
export function writeOutput(files: readonly OutputFile[], disk: Disk): void {
  // `cdk8s synth` fails when the folder is missing, even if the app has no objects.
  fs.mkdirSync(disk.root, { recursive: true });
  holdSignals();
  const ensure = folderMaker();
  const draft = disk.absolute(`.fluxcdk-draft.${process.pid}`);
  for (const { path: name, content } of files) {
    if (disk.holds(name, content)) continue;
    const file = ensure(disk.absolute(name));
    // This folder gets applied, and some commit it, so here too a file appears whole or not at all.
    try {
      fs.writeFileSync(draft, content);
      fs.renameSync(draft, file);
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw error;
    }
  }
}

type Encoded = readonly (readonly [path: string, base64: string])[];

/** What a synth would write, as plain data, for another process to write along with files of its own. */
export interface WritePlan extends Pick<Places, 'root' | 'outdir'> {
  readonly changes: Omit<Changes, 'write' | 'findings'>;
  readonly write: Encoded;
  readonly outputs: Encoded;
  /** Each cluster's folder below the root, and where the root lies in its source. */
  readonly clusters: readonly Pick<ClusterBuild, 'path' | 'pathPrefix'>[];
}

export function planOf(
  { write, remove, before, after, stateText }: Changes,
  outputs: readonly OutputFile[],
  { root, outdir }: Places,
  builds: readonly ClusterBuild[],
): WritePlan {
  const encode = (files: readonly OutputFile[]): Encoded =>
    files.map((file) => [file.path, Buffer.from(file.content).toString('base64')]);
  const clusters = builds.map(({ path: entry, pathPrefix }) => ({ path: entry, pathPrefix }));
  return {
    root,
    outdir,
    changes: { remove, before, after, stateText },
    write: encode(write),
    outputs: encode(outputs),
    clusters,
  };
}

export const decoded = (files: Encoded): OutputFile[] =>
  files.map(([file, text]) => ({ path: file, content: Buffer.from(text, 'base64'), objects: [] }));

export function writePlan({ root, outdir, changes, write, outputs }: WritePlan): void {
  whileLocked(root, (scratch) => {
    writeOutput(decoded(outputs), new Disk(outdir));
    writeTree({ ...changes, write: decoded(write), findings: [] }, new Disk(root), scratch);
  });
}
