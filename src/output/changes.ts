import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { fileFinding } from '../core/rule';
import { clusterLeft, foreignFile } from '../analysis/rules/synth';
import { formatJson, jsonEquals } from '../core/json';
import { markerKeysOf, type Manifest } from '../core/manifest';
import {
  STATE_FILE,
  STATE_VERSION,
  sortedRecord,
  type ClusterState,
  type ObjectFacts,
  type State,
} from '../repository/state-file';
import type { ClusterBuild, OutputFile } from './build';
import { manifestsIn } from './committed';
import { checkFolders } from './conflicts';
import { digestsOf } from './digests';
import type { Disk } from './disk';
import { LAYERS_FILE } from './layout';
import { removable } from './stale';
import { HEADER } from './text';

export interface ClusterFiles {
  readonly build: ClusterBuild;
  readonly files: readonly OutputFile[];
}

/** What has to happen to the committed tree. */
export interface Changes {
  readonly write: readonly OutputFile[];
  readonly remove: readonly string[];
  readonly before: State;
  readonly after: State;
  /** `after` as it is written. */
  readonly stateText: string;
  /** What stands in the way, and what is left alone. */
  readonly findings: readonly Finding[];
}

/** The record of a cluster's last synth. A cluster that was renamed is known by its entry folder. */
export function recordOf(
  state: State,
  { name, path }: { name: string; path: string },
): [string, ClusterState] | undefined {
  const records = Object.entries(state.clusters);
  return records.find(([, record]) => record.path === path) ?? records.find(([recorded]) => recorded === name);
}

/** An entry folder that was moved by hand, to where its cluster now says, is still that cluster's. */
export function followMoves(state: State, clusters: readonly ClusterFiles[], disk: Disk): State {
  const records = Object.entries(state.clusters).map(([name, record]) => {
    const path = clusters.find(({ build }) => build.model.name === name)?.build.path ?? record.path;
    const hasLayers = (folder: string): boolean =>
      disk.read(posix.join(folder, LAYERS_FILE))?.includes(HEADER.trim()) ?? false;
    if (path === record.path || hasLayers(record.path) || !hasLayers(path)) return [name, record] as const;
    const move = (file: string): string =>
      posix.dirname(file) === record.path ? posix.join(path, posix.basename(file)) : file;
    const digests = record.digests && { ...record.digests, [path]: record.digests[record.path] ?? {} };
    return [name, { ...record, path, files: record.files.map(move), digests }] as const;
  });
  return { ...state, clusters: Object.fromEntries(records) };
}

export function planChanges(
  clusters: readonly ClusterFiles[],
  before: State,
  disk: Disk,
  skipped: readonly string[] = [],
): Changes {
  const findings: Finding[] = [];
  const kept = new Map(Object.entries(before.clusters));
  const owned = new Set<string>();
  for (const { build } of clusters) {
    for (const [name, record] of Object.entries(before.clusters)) {
      if (skipped.includes(name) || (name !== build.model.name && record.path !== build.path)) continue;
      kept.delete(name);
      for (const file of record.files) owned.add(file);
    }
  }
  for (const [name, record] of kept) {
    if (skipped.includes(name)) continue;
    // Once its files have been deleted by hand, there is nothing left to remember.
    if (!record.files.some((file) => disk.entryAt(file))) kept.delete(name);
    else findings.push(leftCluster(name, record));
  }

  const others = new Map([...kept].flatMap(([name, { files }]) => files.map((file) => [file, name])));
  const write: OutputFile[] = [];
  const wanted = new Set<string>();
  for (const { build, files } of clusters) {
    const cluster = build.model.name;
    const refuse = (file: string, message: string, hint: string): void => {
      findings.push(fileFinding(foreignFile, message, { cluster, file: disk.shown(file), hint }));
    };
    for (const file of files) {
      wanted.add(file.path);
      const obstacle = disk.obstacleTo(file.path);
      if (obstacle) {
        const what =
          obstacle.is === 'link' ? 'a symbolic link, which synth and Flux do not follow' : `a ${obstacle.is}`;
        refuse(obstacle.path, `This is in the way of ${file.path}: it is ${what}.`, 'Move it, or set another `path`.');
      } else if (others.has(file.path)) {
        refuse(file.path, `This file belongs to cluster ${others.get(file.path)}.`, 'Set another `path`.');
      } else if (!isCurrent(file, disk)) {
        const message = `Synth has to write this file, but ${STATE_FILE} does not list it as synth's own.`;
        if (owned.has(file.path) || disk.entryAt(file.path) !== 'file') write.push(file);
        else refuse(file.path, message, 'Move or delete it, or set another `path`.');
      }
    }
  }

  const stale = [...owned].filter((file) => !wanted.has(file) && !others.has(file) && disk.entryAt(file) === 'file');
  const { remove, findings: left } = removable(stale, wanted, before, disk);
  const builds = clusters.map(({ build }) => build);
  if (kept.size > 0) left.push(...checkFolders(builds, kept));
  const records = [...kept, ...clusters.map((cluster) => [cluster.build.model.name, stateOf(cluster)] as const)];
  const after = { version: STATE_VERSION, clusters: sortedRecord(records) };
  return { write, remove, before, after, stateText: formatState(after), findings: [...findings, ...left] };
}

function leftCluster(cluster: string, { path }: ClusterState): Finding {
  return fileFinding(clusterLeft, `The app does not declare cluster ${cluster}, so its files are left as they are.`, {
    cluster,
    severity: 'warning',
    hint: `If the cluster is gone for good, delete ${path} and its layers' folders.`,
  });
}

function isCurrent({ path, content, objects }: OutputFile, disk: Disk): boolean {
  if (disk.holds(path, content)) return true;
  if (typeof content !== 'string' || !objects.some(({ markers }) => markers)) return false;

  // Flux reformats a file when it commits a new image. Writing it back would only start a tug of war.
  const committed = manifestsIn(disk, path);
  const isSame = (a: Manifest, b: Manifest | undefined): boolean =>
    b !== undefined && jsonEquals(a.body, b.body) && jsonEquals(markerKeysOf(a).sort(), markerKeysOf(b).sort());
  return (
    committed?.length === objects.length && objects.every((object, i) => isSame(object.written ?? object, committed[i]))
  );
}

/** The part of a cluster's record that is not about single objects. */
export function treeOf({ build, files }: ClusterFiles): ClusterState {
  const { model, path, sync, flux, isPushed, pathPrefix, waivers } = build;
  const otherLayers = model.layers.flatMap((layer) => (layer.path === undefined ? layer.name : [])).sort();
  return {
    path,
    layers: sortedRecord(
      model.layers.slice(1).flatMap((layer) => (layer.path === undefined ? [] : [[layer.name, layer.path]])),
    ),
    ...(otherLayers.length > 0 && { otherLayers }),
    ...(isPushed && { pathPrefix }),
    files: files.map((file) => file.path).sort(),
    existing: model.existing,
    ...(model.lockdown && { lockdown: true }),
    ...(model.kubernetes !== undefined && { kubernetes: model.kubernetes }),
    ...(flux && { flux }),
    ...(sync && { sync }),
    ...(waivers && { waivers }),
  };
}

function stateOf(cluster: ClusterFiles): ClusterState {
  const facts = cluster.build.model.objects.all.flatMap(
    ({ key, provides, waivers, variables, neverWaitsFor }): [string, ObjectFacts][] =>
      provides || waivers || variables || neverWaitsFor ? [[key, { provides, waivers, variables, neverWaitsFor }]] : [],
  );
  return {
    ...treeOf(cluster),
    ...(facts.length > 0 && { objects: sortedRecord(facts) }),
    digests: digestsOf(cluster.files),
  };
}

export function formatState(state: State): string {
  const text = formatJson(state);
  // An object's digest takes three lines, and their indentation would be half of the file.
  return text.replace(/^ {6}"digests": \{$[^]*?^ {6}\}/gm, (digests) => digests.replace(/\n {10,}/g, '\n'));
}
