import * as fs from 'node:fs';
import * as path from 'node:path';
import { writeFiles } from '../support/files';

export interface Commit {
  message: string;
  /** The lines of each file that the commit changes. `null` removes the file. */
  files: Record<string, string[] | null>;
}

/** Commits to play on an empty cluster. */
export interface History {
  title: string;
  /** What it is an example of, for the summary. */
  kinds?: string[];
  /** Names of objects or layers. A finding counts only if it is on one of them. */
  about?: string[];
  /** It cannot lose anything in any order, so diff must name nothing that survives. */
  safe?: boolean;
  commits: Commit[];
}

/** In how many tries, by object. */
export type Counts = Record<string, number>;
export type Failures = Record<string, { times: number; why: string }>;

/** What was true once the cluster had settled after a commit. */
export interface Observed {
  ready?: Counts;
  notReady?: Failures;
  /** Failed before it became ready. */
  retried?: Failures;
  deleted?: Counts;
  recreated?: Counts;
  /** HelmReleases whose chart's objects were deleted. */
  uninstalled?: Counts;
  lostWithRelease?: Counts;
}

export interface Recording extends History {
  tries: number;
  commits: (Commit & { observed: Observed })[];
}

/** `PersistentVolumeClaim shop/data`. */
export function nameOf(kind: string, { namespace, name }: { namespace?: string; name: string }): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** In how many tries each object was lost. Kustomizations are among them. */
export function lossesOf({ deleted = {}, recreated = {}, uninstalled = {} }: Observed): Map<string, number> {
  const names = Object.keys({ ...deleted, ...recreated, ...uninstalled });
  return new Map(
    names.map((name) => [name, Math.max((deleted[name] ?? 0) + (recreated[name] ?? 0), uninstalled[name] ?? 0)]),
  );
}

/** The losses that matter. A Kustomization holds no data: what counts is what it takes along. */
export function dataLost(observed: Observed): string[] {
  return [...lossesOf(observed).keys()].filter((name) => !name.startsWith('Kustomization '));
}

/** The commit that turns one tree into another. */
export function commitBetween(message: string, before: Record<string, string>, after: Record<string, string>): Commit {
  const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  const linesOf = (name: string) => after[name]?.replace(/\n$/, '').split('\n') ?? null;
  return { message, files: Object.fromEntries(changed.map((name) => [name, linesOf(name)])) };
}

export function checkOut(folder: string, { files }: Commit): void {
  for (const [name, lines] of Object.entries(files)) {
    if (lines) writeFiles(folder, { [name]: `${lines.join('\n')}\n` });
    else fs.rmSync(path.join(folder, name));
  }
  // Git keeps no empty folder, so Flux would not find one.
  for (const name of Object.keys(files)) {
    let inner = path.dirname(path.join(folder, name));
    for (
      ;
      inner !== folder && fs.existsSync(inner) && fs.readdirSync(inner).length === 0;
      inner = path.dirname(inner)
    ) {
      fs.rmdirSync(inner);
    }
  }
}

export function saveRecording(folder: string, name: string, recording: Recording): void {
  writeFiles(folder, { [`${name}.json`]: `${JSON.stringify(recording, null, 2)}\n` });
}

/** The recordings in a folder, by name. */
export function readRecordings(folder: string): [string, Recording][] {
  const files = fs.readdirSync(folder).filter((file) => file.endsWith('.json'));
  if (files.length === 0) throw new Error(`${folder} holds no recording.`);
  const read = (file: string) => JSON.parse(fs.readFileSync(path.join(folder, file), 'utf8'));
  return files.sort().map((file) => [path.basename(file, '.json'), read(file)]);
}
