import { readFlags } from '../flux/read-flags';
import { USUAL_COMPONENTS, installedFlux, settleFlux } from '../flux/installation';
import { FLUX_INSTANCE, FLUX_KINDS, GIT_REPOSITORY, KUSTOMIZATION } from '../flux/kinds';
import { syncKustomization, syncOf } from '../flux/operator/instance';
import { FLUX_NAMESPACE, type Existing } from '../core/fleet';
import { SECRET, SERVICE_ACCOUNT, formatId, isKind, type ObjectId } from '../core/identity';
import { listAt, objectAt, stringAt, textsIn, valueAt, withValue, type JsonObject, type JsonValue } from '../core/json';
import { amended, manifestOf, withBody, type Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import type { DeclaredFlux, FluxModel } from '../core/platform';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml } from '../core/yaml/read';
import { folderOf } from './build';
import { clampPath, parentOf } from './files';
import type { BuildInputs } from './inputs';
import { instancesAmong } from './instances';
import { patchesOf } from './patches';
import type { Provenance } from './provenance';
import { sourceIdOf } from './sources';

/** The Kustomization that starts a cluster, and what comes with it. */
export interface Bootstrap {
  readonly kustomization: Manifest;
  /** Its source, when that is known and no build gives it. */
  readonly source?: Manifest;
  /** Patches that the repository has for it, although it does not hold the object itself. */
  readonly patches?: readonly JsonValue[];
  /** `assumed`: nothing in the repository describes it. */
  readonly from: 'repository' | 'instance' | 'assumed';
}

/** What `flux bootstrap` makes for an entry. */
export function assumedBootstrap(entry: string, origin: Origin, source?: ObjectId): Bootstrap {
  const { kind = GIT_REPOSITORY.kind, name = FLUX_NAMESPACE, namespace = FLUX_NAMESPACE } = source ?? {};
  const body = syncKustomization({ namespace, name: FLUX_NAMESPACE }, `./${entry}`, { kind, name });
  return { kustomization: manifestOf(body, origin), from: 'assumed' };
}

/** Adds the settings that an app says the entry's Kustomization has, where the repository does not show them. */
export function withSync(kustomization: Manifest, sync: JsonObject | undefined): Manifest {
  const { body } = kustomization;
  return sync ? withBody(kustomization, { ...body, spec: { ...sync, ...objectAt(body, 'spec') } }) : kustomization;
}

/** The entries that the Flux Operator instances among these objects sync. */
export function instancePaths(objects: readonly Manifest[]): string[] {
  return instancesAmong(objects)
    .flatMap(({ spec }) => stringAt(spec, 'sync', 'path') ?? [])
    .map(clampPath);
}

/** The pair that Flux Operator makes from an instance's `sync`. */
function instanceBootstrap(entry: string, objects: readonly Manifest[]): Bootstrap | undefined {
  const instance = instancesAmong(objects).find(
    ({ spec }) => clampPath(stringAt(spec, 'sync', 'path') ?? '\0') === entry,
  );
  const pair = instance && syncOf(instance);
  if (!pair) return undefined;
  const origin = { locate: () => instance.origin.locate(['sync']) };
  const { spec } = instance;
  const unfilled = textsIn(pair.source, (text) => text.includes('${'));
  return {
    kustomization: manifestOf(withValue(pair.kustomization, ['spec', 'path'], `./${entry}`), origin),
    source: amended(manifestOf(pair.source, origin), { unknown: unfilled.map(({ field }) => field) }),
    patches: syncPatches(listAt(spec, 'kustomize', 'patches')),
    from: 'instance',
  };
}

function syncPatches(patches: readonly JsonValue[]): JsonValue[] {
  // A patch without a target names its object itself.
  const kindOf = (patch: JsonValue): string | undefined =>
    valueAt(patch, 'target')
      ? stringAt(patch, 'target', 'kind')
      : stringAt(parseYaml(stringAt(patch, 'patch') ?? '', '').documents[0]?.value, 'kind');
  const isForSync = (patch: JsonValue): boolean => /Kustomization|Repository|Bucket/.test(kindOf(patch) ?? '');
  return patches.filter((patch) => isForSync(patch) && stringAt(patch, 'patch') !== undefined);
}

/** The patches in the entry's `flux-system` folder, which apply to files that `flux bootstrap` has yet to fill. */
function bootstrapPatches(inputs: BuildInputs | undefined): readonly JsonValue[] {
  const settings = inputs?.settings.find(({ file, folder }) => file && /(?:^|\/)flux-system$/.test(folder));
  return listAt(settings?.body, 'patches');
}

/** The Kustomization among these objects that syncs the entry itself. */
function ownKustomization(entry: string, objects: readonly Manifest[]): Manifest | undefined {
  const candidates = objects.filter(
    (object) => isKind(object.id, KUSTOMIZATION) && valueAt(object.body, 'spec', 'kubeConfig') === undefined,
  );
  return (
    candidates.find(({ id }) => id.name === FLUX_NAMESPACE && id.namespace === FLUX_NAMESPACE) ??
    // The root of another source is a common path, and says nothing about this one.
    candidates.find((candidate) => entry !== '' && folderOf(candidate) === entry)
  );
}

/** What the entry's own objects say about how the cluster starts. An app has listed all that is `existing` by then. */
export function bootstrapOfEntry(
  assumed: Bootstrap,
  objects: readonly Manifest[],
  inputs?: BuildInputs,
  existing?: readonly ObjectId[],
): Bootstrap {
  const entry = folderOf(assumed.kustomization);
  const described = describedBootstrap(entry, objects);
  if (described) return described;

  // Without bootstrap's files, a source that all of the entry uses and nothing defines must be the one that syncs it.
  const defined = new Set(objects.map(({ key }) => key));
  const mayExist = (source: ObjectId): boolean => existing?.some((id) => formatId(id) === formatId(source)) ?? true;
  const used = objects
    .filter(({ id }) => isKind(id, KUSTOMIZATION))
    .map(sourceIdOf)
    .filter(mayExist);
  const [first] = used;
  const isBootstrapped = [...(inputs?.opened.keys() ?? [])].some((file) => file.endsWith('/gotk-sync.yaml'));
  const isSole = first && used.every((id) => formatId(id) === formatId(first)) && !defined.has(formatId(first));
  const source = isSole && !isBootstrapped && first.kind !== 'ExternalArtifact' ? first : undefined;
  return {
    ...assumedBootstrap(entry, assumed.kustomization.origin, source),
    patches: syncPatches(bootstrapPatches(inputs)),
  };
}

export function describedBootstrap(entry: string, objects: readonly Manifest[]): Bootstrap | undefined {
  const kustomization = ownKustomization(entry, objects);
  return kustomization ? { kustomization, from: 'repository' } : instanceBootstrap(entry, objects);
}

/** What is in a cluster before Flux applies anything. */
export function bootstrapFacts(
  kustomization: Manifest,
  source: Manifest | undefined,
  objects: readonly Manifest[],
): Existing {
  const { namespace = FLUX_NAMESPACE } = kustomization.id;
  const sourceId = sourceIdOf(kustomization);
  const secret = source ? stringAt(source.body, 'spec', 'secretRef', 'name') : sourceId.name;
  // A repository that holds Flux's own manifests shows which controllers there are.
  const holdsFlux = objects.some(({ id }) => id.name === `kustomizations.${KUSTOMIZATION.group}`);
  const groups = holdsFlux ? [] : [...new Set(FLUX_KINDS.map(({ group }) => group))];
  const operator = instancesAmong(objects).length > 0 ? [FLUX_INSTANCE.group] : [];
  const accounts = [...USUAL_COMPONENTS, ...operator.map(() => 'flux-operator')];
  return {
    namespaces: [namespace],
    apis: [...groups, ...operator].map((group) => ({ group })),
    objects: [
      kustomization.id,
      sourceId,
      ...(secret === undefined ? [] : [{ ...sourceId, ...SECRET, name: secret }]),
      ...accounts.map((name) => ({ ...SERVICE_ACCOUNT, namespace, name })),
    ],
  };
}

/** The Flux that a cluster with these objects runs. */
export function fluxAmong(objects: readonly Manifest[], declared: DeclaredFlux | undefined): FluxModel {
  return settleFlux(declared, installedFlux(objects, instancesAmong(objects)));
}

/** The controllers' flags: from their Deployments, else from whatever patches or makes those. */
export function controllerFlags(
  objects: readonly Manifest[],
  inputs: BuildInputs | undefined,
): ReturnType<typeof readFlags> & Pick<Provenance, 'unlockedIn'> {
  const instances = instancesAmong(objects);
  const inEntry = inputs ? patchesOf(inputs) : [];
  const { flags, lockdown } = readFlags(objects, instances, [
    ...inEntry.map(({ target, value }) => ({ ...(target && { target }), patch: emitDocument(value) })),
    ...instances.flatMap(({ spec }) => listAt(spec, 'kustomize', 'patches')),
    ...objects.filter(({ id }) => isKind(id, KUSTOMIZATION)).flatMap(({ body }) => listAt(body, 'spec', 'patches')),
  ]);
  const { noCrossNamespaceRefs, defaultServiceAccount } = flags['kustomize-controller'] ?? {};
  const components = [...(inputs?.opened.keys() ?? [])].find((file) => file.endsWith('/gotk-components.yaml'));
  // The flags may come from a component that could not be read.
  const isUnlocked = inputs?.blanks.length === 0 && !(noCrossNamespaceRefs && defaultServiceAccount);
  return { flags, lockdown, unlockedIn: isUnlocked && components ? parentOf(components) : undefined };
}
