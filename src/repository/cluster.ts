import type { Finding } from '../core/finding';
import { clusterOf, type ClusterModel } from '../core/fleet';
import { formatId, isKind } from '../core/identity';
import { stringAt, withValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { isWaived } from '../core/rule';
import { emitManifests } from '../core/yaml/emit';
import { buildsAlike } from '../flux/behaviour';
import { localObjects } from '../flux/installation';
import { KUSTOMIZATION, OCI_REPOSITORY } from '../flux/kinds';
import type { Lookup } from '../flux/substitution-variables';
import { repositoryArtifact } from './artifact';
import {
  assumedBootstrap,
  bootstrapFacts,
  bootstrapOfEntry,
  controllerFlags,
  describedBootstrap,
  fluxAmong,
  withSync,
  type Bootstrap,
} from './bootstrap';
import { folderOf } from './build';
import type { Builder } from './builder';
import type { Steps } from './steps';
import { filesInMemory, type Files } from './files';
import { followCluster, type Followed } from './follow';
import { followContext } from './follow-context';
import { buildFailed, buildFailure, entryMismatch, findingAt, originOfField } from './problems';
import type { BuildCache } from './kustomize';
import type { Provenance } from './provenance';
import { withRecorded, type RecordedCluster } from './recorded';
import { sourceIdOf, sourceNamedBy, type Sources } from './sources';

export interface ClusterContext {
  readonly builder: Builder;
  readonly sources: Sources;
  readonly files: Files;
  readonly cache?: BuildCache;
}

export interface ClusterReading {
  readonly cluster: ClusterModel & { readonly provenance: Provenance };
  readonly findings: readonly Finding[];
  /** Whether the repository says how the cluster starts. */
  readonly isDescribed: boolean;
}

/** Reads the cluster whose Flux syncs `entry`. `recorded` is what an app has said of it. */
export function* readCluster(
  name: string,
  entry: string,
  context: ClusterContext,
  recorded?: RecordedCluster,
): Steps<ClusterReading> {
  const { builder, sources, files } = context;
  const assumed = assumedBootstrap(entry, { locate: () => ({ file: builder.sourceFiles.displayPathOf(entry) }) });
  const first = yield* builder.build(assumed.kustomization, sources.artifactOf(undefined));
  // The entry may build only with its own Kustomization's settings, or not at all.
  const written = (): Manifest[] => first.inputs?.resources.flatMap((file) => file.objects().manifests) ?? [];
  const entryObjects = first.objects.length > 0 ? first.objects : written();

  const existing = recorded && (recorded.existing?.objects ?? []);
  let bootstrap = yield* patched(bootstrapOfEntry(assumed, entryObjects, first.inputs, existing), builder);
  if (first.objects.length === 0) bootstrap = { source: sourceAmong(entryObjects, bootstrap), ...bootstrap };
  let flux = fluxAmong(entryObjects, recorded?.flux);
  const follow = () => {
    const kustomization = withSync(bootstrap.kustomization, recorded?.sync);
    return followCluster(kustomization, followContext(entry, bootstrap, context, recorded, flux));
  };
  let followed = yield* follow();
  // Flux may also be described further down, by a layer that manages it.
  const described = bootstrap.from === 'assumed' && describedBootstrap(entry, objectsOf(followed));
  if (described) {
    bootstrap = yield* patched(described, builder);
    followed = yield* follow();
  }

  // So may its version, which has a say in how files are built.
  const [local, guess] = [localObjects(followed.layers), flux];
  flux = fluxAmong(local.length > 0 ? local : entryObjects, recorded?.flux);
  if (!buildsAlike(flux, guess)) followed = yield* follow();

  const objects = objectsOf(followed);
  const source = bootstrap.source ?? sourceAmong(objects, bootstrap);
  const inCluster: Lookup = (id) => (formatId(id) === source?.key ? source : followed.known.get(formatId(id)));
  // Charts are rendered later, when it is too late to fetch their sources.
  for (const object of builder.options.network ? objects : []) {
    const id = isKind(object.id, KUSTOMIZATION) ? undefined : sourceNamedBy(object);
    // An OCIRepository's chart is helm's to fetch.
    if (id && !isKind(id, OCI_REPOSITORY))
      sources.resolve(id, { bootstrap: sourceIdOf(bootstrap.kustomization), lookup: inCluster });
  }
  const { flags, lockdown, unlockedIn } = controllerFlags(local, first.inputs);
  const remote = flags['kustomize-controller']?.noRemoteBases
    ? followed.builds.flatMap((build) => build.inputs?.remote ?? [])
    : [];
  // The flag stops clones. A single file is still downloaded.
  const remoteBases = remote.filter((base) => !/^https?:[^?]*\.\w+$/.test(base.entry));
  const findings = [
    ...followed.findings,
    ...mismatch(entry, bootstrap.kustomization),
    ...remoteBases.map(({ origin }) =>
      buildFailure(origin, 'kustomize-controller runs with --no-remote-bases, so it refuses this.'),
    ),
  ];
  const cluster = clusterOf(name, followed.layers, {
    existing: bootstrapFacts(bootstrap.kustomization, source, objects),
    lockdown,
    flux,
    flags,
    unseen: followed.unseen,
  });
  const model = recorded ? withRecorded(cluster, recorded) : cluster;
  const isOpen = ({ rule, object: id }: Finding): boolean => {
    const object = rule === buildFailed.id && id && model.objects.get(id);
    return !object || !isWaived({ object }, buildFailed);
  };
  let charts: Provenance['charts'] | undefined;
  const provenance: Provenance = {
    entry,
    files,
    source,
    builds: followed.builds,
    cache: context.cache,
    unlockedIn,
    appRoot: recorded?.root,
    get charts() {
      const { chartsOf } = require('./charts/context') as typeof import('./charts/context');
      return (charts ??= chartsOf(model, context, { entry, home: recorded?.root, lookup: inCluster }));
    },
    *rebuild(kustomization, lookup) {
      const whole = followContext(entry, bootstrap, context, recorded, flux);
      const given: Lookup = (id) => lookup?.(id) ?? whole.given?.(id) ?? followed.known.get(formatId(id));
      const alone = { ...whole, given, onlyLayers: true, isLayer: () => false };
      const { layers, unseen } = yield* followCluster(kustomization, alone);
      return { layer: layers[0]!, unseen };
    },
  };
  return {
    cluster: { ...model, provenance },
    findings: findings.filter(isOpen).map((finding) => ({ ...finding, cluster: name })),
    isDescribed: bootstrap.from !== 'assumed' || recorded !== undefined,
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
function* patched(bootstrap: Bootstrap, builder: Builder): Steps<Bootstrap> {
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
    entryMismatch,
    'warning',
    `It is applied from ./${entry} and points Flux at ./${folder}, so the cluster would switch to that path.`,
    isOtherRoot ? "If the source's root is another folder, name it with --root." : `Set the path to ./${entry}.`,
  );
  return [{ ...finding, field: 'spec.path', object: kustomization.id }];
}
