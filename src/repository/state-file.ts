import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../core/errors';
import type { Existing } from '../core/fleet';
import { compareText } from '../core/identity';
import { isObject, listAt, objectAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../core/json';
import type { Manifest, NamedWaiver } from '../core/manifest';
import type { DeclaredFlux } from '../core/platform';
import { hasConflictMarkers, sidesOf } from '../core/system/conflict-markers';
import { displayPath, isTreePath } from '../core/system/paths';
import { readFileText } from '../core/system/read';

export const STATE_FILE = '.fluxcdk.json';
export const STATE_VERSION = 1;

/** What an app knows of an object that its YAML does not show. */
export type ObjectFacts = Pick<Manifest, 'provides' | 'waivers' | 'variables' | 'neverWaitsFor'>;

/**
 * By folder and object, the digests of what synth wrote. There is one each, but for a merge or a write in progress. As
 * a list it has a line between two that stay, so git merges changes to objects that are neighbours.
 */
export type Digests = { readonly [folder: string]: { readonly [key: string]: readonly string[] } };

/** Stands among the digests of an object that only one of two merged states has. */
export const MAY_BE_ABSENT = '';

/** Paths are relative to the folder of the state file, with forward slashes. */
export interface ClusterState {
  /** The entry folder. */
  readonly path: string;
  /** Each layer's folder. */
  readonly layers: { readonly [name: string]: string };
  /** The layers that read from another source, and so have no folder. */
  readonly otherLayers?: readonly string[];
  /** Where this file's folder lies in an OCI artifact or a bucket. For Git, the work tree shows it. */
  readonly pathPrefix?: string;
  /** The files that synth owns. */
  readonly files: readonly string[];
  readonly existing?: Existing;
  readonly lockdown?: boolean;
  readonly kubernetes?: string;
  readonly flux?: DeclaredFlux;
  /** Settings of the Kustomization that syncs the entry. The first release wrote none. */
  readonly sync?: JsonObject;
  readonly waivers?: readonly NamedWaiver[];
  /** By the object's identity, as `formatId` gives it. */
  readonly objects?: { readonly [key: string]: ObjectFacts };
  /** The first release wrote none. */
  readonly digests?: Digests;
}

export interface State {
  readonly version: number;
  readonly clusters: { readonly [name: string]: ClusterState };
}

/** Reads the record of what synth owns in a folder. */
export function readState(folder: string): State {
  const file = path.join(folder, STATE_FILE);
  const entry = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!entry) return { version: STATE_VERSION, clusters: {} };
  if (!entry.isFile()) throw damaged(file, 'it is not a regular file');
  return parseState(readFileText(file), file);
}

export function filesOf(state: State | undefined): string[] {
  return Object.values(state?.clusters ?? {}).flatMap(({ files }) => files);
}

/** Without a prototype, V8 makes a hash table at once, and no hidden class for each of thousands of keys. */
export function sortedRecord<Value>(entries: (readonly [string, Value])[]): Record<string, Value> {
  const record: Record<string, Value> = Object.create(null);
  for (const [key, value] of entries.sort(([a], [b]) => compareText(a, b))) record[key] = value;
  return record;
}

function mergeMaps<Value>(
  a: Readonly<Record<string, Value>>,
  b: Readonly<Record<string, Value>>,
  merge: (a: Value | undefined, b: Value | undefined) => Value,
): Record<string, Value> {
  const at = (map: typeof a, key: string): Value | undefined => (Object.hasOwn(map, key) ? map[key] : undefined);
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merge(at(a, key), at(b, key))]));
}

const union = <Item>(a: readonly Item[] = [], b: readonly Item[] = []): Item[] => [...new Set([...a, ...b])];

/** A record that owns what either does, and takes the files of either for synth's work. */
export function mergeRecords(a: ClusterState, b: ClusterState): ClusterState {
  const hasSameFiles = a.files.join() === b.files.join();
  const mergeFolders = (x: Digests[string] = {}, y: Digests[string] = {}): Digests[string] => {
    const isAlike = hasSameFiles && Object.keys(x).join() === Object.keys(y).join();
    const merged = mergeMaps(x, y, (p = [MAY_BE_ABSENT], q = [MAY_BE_ABSENT]) => union(p, q));
    // So may be the entries of the folder's list.
    const list = merged['kustomization.yaml'];
    return list && !isAlike ? { ...merged, 'kustomization.yaml': union(list, [MAY_BE_ABSENT]) } : merged;
  };
  const both = <Key extends keyof Existing>(key: Key) => [...(a.existing?.[key] ?? []), ...(b.existing?.[key] ?? [])];
  return {
    ...b,
    ...a,
    layers: { ...b.layers, ...a.layers },
    ...((a.otherLayers ?? b.otherLayers) && { otherLayers: union(a.otherLayers ?? [], b.otherLayers ?? []).sort() }),
    files: union(a.files, b.files).sort(),
    existing: { namespaces: both('namespaces'), apis: both('apis'), objects: both('objects') } as Existing,
    objects: { ...b.objects, ...a.objects },
    digests: a.digests && b.digests && mergeMaps(a.digests, b.digests, mergeFolders),
  };
}

export function mergeStates(a: State, b: State): State {
  return { ...a, clusters: mergeMaps(a.clusters, b.clusters, (x, y) => (x && y ? mergeRecords(x, y) : (x ?? y)!)) };
}

/** The file is committed, so anyone may have edited it: trust nothing in it. A conflict reads as both of its sides. */
export function parseState(text: string, file: string): State {
  const sides = sidesOf(text);
  try {
    if (sides) return mergeStates(parseState(sides.ours, file), parseState(sides.theirs, file));
  } catch {
    throw new FluxcdkError(
      `${displayPath(file)} has a merge conflict. \`fluxcdk synth\` finishes a merge in progress.`,
    );
  }
  let value: JsonValue;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, '')) as JsonValue;
  } catch {
    throw damaged(
      file,
      `it is not valid JSON${hasConflictMarkers(text) ? ', since part of a merge conflict is left in it' : ''}`,
    );
  }

  const version = valueAt(value, 'version');
  if (typeof version === 'number' && version > STATE_VERSION) {
    throw new FluxcdkError(`${displayPath(file)} has format ${version}, from a newer fluxcdk. Upgrade fluxcdk.`);
  }
  const clusters = objectAt(value, 'clusters');
  if (version !== STATE_VERSION || !clusters) throw damaged(file, 'it lacks `version` or `clusters`');
  for (const [name, cluster] of Object.entries(clusters)) {
    const fault = faultOf(cluster);
    if (fault) throw damaged(file, `cluster ${JSON.stringify(name)} ${fault}`);
  }
  return value as unknown as State;
}

function faultOf(cluster: JsonValue): string | undefined {
  const [entry, layers] = [stringAt(cluster, 'path'), objectAt(cluster, 'layers')];
  if (!entry || !layers || !Array.isArray(valueAt(cluster, 'files'))) return 'lacks `path`, `layers` or `files`';
  const isFolder = (folder: JsonValue): boolean => typeof folder === 'string' && (folder === '.' || isTreePath(folder));
  const isFile = (file: JsonValue): boolean =>
    typeof file === 'string' &&
    isTreePath(file) &&
    file.endsWith('.yaml') &&
    !file.startsWith(path.posix.join(entry, 'flux-system/'));
  const bad = [entry, ...Object.values(layers)].find((folder) => !isFolder(folder));
  const stray = bad ?? listAt(cluster, 'files').find((file) => !isFile(file));
  if (stray !== undefined) return `lists ${JSON.stringify(stray)}, which synth cannot have written`;

  const isList = (list: JsonValue | undefined): boolean => list === undefined || Array.isArray(list);
  if (!isList(valueAt(cluster, 'otherLayers')) || !isFolder(valueAt(cluster, 'pathPrefix') ?? '.'))
    return 'has a malformed `otherLayers` or `pathPrefix`';
  const isVersion = (value: JsonValue = '0'): boolean => typeof value === 'string' && /\d/.test(value);
  const versions = [valueAt(cluster, 'kubernetes'), valueAt(cluster, 'flux', 'version')];
  if (!versions.every(isVersion) || !isList(valueAt(cluster, 'flux', 'extraComponents')))
    return 'has a malformed `kubernetes` or `flux`';
  const waivers = valueAt(cluster, 'waivers') ?? [];
  if (!Array.isArray(waivers) || !waivers.every((waiver) => stringAt(waiver, 'only', 'kind')))
    return 'has malformed `waivers`';
  const facts = [
    valueAt(cluster, 'existing') ?? {},
    ...['objects', 'digests'].flatMap((key) => Object.values(objectAt(cluster, key) ?? {})),
  ];
  return facts.every((fact) => isObject(fact) && Object.values(fact).every(isList)) ? undefined : 'has malformed facts';
}

function damaged(file: string, cause: string): FluxcdkError {
  return new FluxcdkError(
    `${displayPath(file)} cannot be used: ${cause}.\nIt records which files synth owns. Mend it, or restore it from git.`,
  );
}
