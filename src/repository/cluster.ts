import * as path from 'node:path';
import type { Finding } from '../core/finding';
import { clusterOf, type ClusterModel } from '../core/fleet';
import { formatId, isKind } from '../core/identity';
import { stringAt, withValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { displayPath } from '../core/system/paths';
import { emitManifests } from '../core/yaml/emit';
import { repositoryArtifact } from './artifact';
import {
  assumedBootstrap,
  bootstrapFacts,
  bootstrapOfEntry,
  controllerFlags,
  describedBootstrap,
  type Bootstrap,
} from './bootstrap';
import { folderOf } from './build';
import type { Steps } from './builder';
import { filesInMemory, type Files } from './files';
import { followCluster, type FollowContext, type Followed } from './follow';
import { buildFailure, findingAt, originOfField } from './problems';
import { setProvenance } from './provenance';
import { recordedClusters, withRecorded } from './recorded';
import { sourceIdOf } from './sources';

export interface ClusterContext extends FollowContext {
  readonly root: string;
  readonly files: Files;
}

export interface ClusterReading {
  readonly entry: string;
  readonly cluster: ClusterModel;
  readonly findings: readonly Finding[];
  /** Whether the repository says how the cluster starts. */
  readonly isDescribed: boolean;
  /** The files that its builds read, below the root. */
  readonly files: ReadonlySet<string>;
}

export function* readCluster(name: string, entry: string, context: ClusterContext): Steps<ClusterReading> {
  const assumed = assumedBootstrap(entry, { locate: () => ({ file: displayPath(path.join(context.root, entry)) }) });
  const first = yield* context.builder.build(assumed.kustomization, context.sources.artifactOf(undefined));
  // The entry may build only with its own Kustomization's settings, or not at all.
  const written = (): Manifest[] => first.inputs?.resources.flatMap((file) => file.objects().manifests) ?? [];
  const entryObjects = first.objects.length > 0 ? first.objects : written();

  let bootstrap = yield* patched(bootstrapOfEntry(assumed, entryObjects, first.inputs), context);
  if (first.objects.length === 0) bootstrap = { source: sourceAmong(entryObjects, bootstrap), ...bootstrap };
  let followed = yield* followCluster(entry, bootstrap, context);
  // Flux may also be described further down, by a layer that manages it.
  const described = bootstrap.from === 'assumed' && describedBootstrap(entry, objectsOf(followed));
  if (described) {
    bootstrap = yield* patched(described, context);
    followed = yield* followCluster(entry, bootstrap, context);
  }

  const objects = objectsOf(followed);
  const source = bootstrap.source ?? sourceAmong(objects, bootstrap);
  const flags = controllerFlags(objects, first.inputs);
  const remote = flags.noRemoteBases ? followed.builds.flatMap((build) => build.inputs?.remote ?? []) : [];
  // The flag stops clones. A single file is still downloaded.
  const remoteBases = remote.filter((base) => !/^https?:[^?]*\.\w+$/.test(base.entry));
  const findings = [
    ...followed.findings,
    ...mismatch(entry, bootstrap.kustomization),
    ...remoteBases.map(({ origin }) =>
      buildFailure(origin, 'kustomize-controller runs with --no-remote-bases, so it refuses this.'),
    ),
  ];
  const opened = followed.builds.flatMap((build) => [...(build.inputs?.opened.values() ?? [])]);
  const cluster = clusterOf(name, followed.layers, {
    existing: bootstrapFacts(bootstrap.kustomization, source, objects),
    lockdown: flags.lockdown,
    unseen: followed.unseen,
  });
  const recorded = recordedClusters(context.files, context.root, entry).find((other) => other.path === entry);
  const result = recorded ? withRecorded(cluster, recorded) : cluster;
  setProvenance(result, { entry, files: context.files, source, builds: followed.builds });
  return {
    entry,
    cluster: result,
    findings: findings.map((finding) => ({ ...finding, cluster: name })),
    isDescribed: bootstrap.from !== 'assumed' || recorded !== undefined,
    files: new Set(opened.map((file) => file.repositoryPath)),
  };
}

function sourceAmong(objects: readonly Manifest[], { kustomization }: Bootstrap): Manifest | undefined {
  const sourceKey = formatId(sourceIdOf(kustomization));
  return objects.find(({ key }) => key === sourceKey);
}

function objectsOf({ layers }: Followed): Manifest[] {
  return layers.flatMap((layer) => layer.objects);
}

/** Applies the repository's patches to a pair that is not in it. They are how the entry gets decryption, for one. */
function* patched(bootstrap: Bootstrap, { builder }: FollowContext): Steps<Bootstrap> {
  const { kustomization, source, patches = [] } = bootstrap;
  if (patches.length === 0) return bootstrap;
  const pair = emitManifests(source ? [kustomization, source] : [kustomization]);
  const artifact = repositoryArtifact(filesInMemory(new Map([['sync.yaml', pair]])));
  const patcher = withBody(kustomization, withValue(kustomization.body, ['spec'], { patches: [...patches] }));
  const { objects } = yield* builder.build(patcher, artifact);
  const update = (object: Manifest): Manifest =>
    withBody(object, objects.find(({ id }) => isKind(id, object.id))?.body ?? object.body);
  return { ...bootstrap, kustomization: update(kustomization), ...(source && { source: update(source) }) };
}

function mismatch(entry: string, kustomization: Manifest): Finding[] {
  const folder = folderOf(kustomization);
  if (folder === entry || stringAt(kustomization.body, 'spec', 'path')?.includes('${')) return [];
  const isOtherRoot = folder.endsWith(`/${entry}`) || entry.endsWith(`/${folder}`);
  const finding = findingAt(
    originOfField(kustomization.origin, ['spec', 'path']),
    'entry-mismatch',
    'warning',
    `It is applied from ./${entry} and points Flux at ./${folder}, so the cluster would switch to that path.`,
    isOtherRoot ? "If the source's root is another folder, name it with --root." : `Set the path to ./${entry}.`,
  );
  return [{ ...finding, field: 'spec.path', object: kustomization.id }];
}
