import type { ApiObject } from 'cdk8s';
import { BUCKET, OCI_REPOSITORY } from '../../flux/kinds';
import { FluxcdkError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { error, findingsOf } from '../../core/rule';
import { invalidReference } from '../../analysis/rules/synth';
import {
  FLUX_NAMESPACE,
  clusterOf,
  layerName,
  type ClusterModel,
  type Existing,
  type LayerModel,
} from '../../core/fleet';
import { SECRET, formatId, isKind, type ObjectId } from '../../core/identity';
import { valueAt, withValue } from '../../core/json';
import { amended, isEncrypted, type Manifest } from '../../core/manifest';
import { NO_ORIGIN, type Origin } from '../../core/origin';
import { prepare, withModels } from '../../analysis/analyze';
import { asServedBy } from '../../analysis/facts/flux-schemas';
import { inferDependencies } from '../../analysis/convergence/infer';
import { localObjects } from '../../flux/installation';
import { OPERATOR_GROUP } from '../../flux/kinds';
import { traitsOf, type CopiedFile } from '../resource/traits';
import { assumedBootstrap, fluxAmong, withSync } from '../../repository/bootstrap';
import type { Build } from '../../repository/build';
import { runStepsSync } from '../../repository/steps';
import { followCluster } from '../../repository/follow';
import { fieldsForKustomize } from '../../repository/kustomization-file';
import type { Blank } from '../../repository/problems';
import { inCluster, type ClusterBuild } from '../../output/build';
import type { BuildSettings, ClusterPart, LayerPart } from '../constructs/parts';
import { applyPins, asChartsDefine } from './chart-versions';
import { DeclaredOrder, contains, objectsIn } from './declared';
import { change, draftsOf, settleScopes, type Draft } from './draft';
import { checkDraft, checkOverride } from './foreign';
import { wireVariables } from './post-build';
import { retainCopies, withoutRetainedCopies } from './retain-copies';
import type { ClusterGroups, Group, Tree } from './walk';

export interface BuiltCluster extends ClusterBuild {
  readonly findings: readonly Finding[];
  readonly drafts: ReadonlyMap<Group, readonly Draft[]>;
  /** The name of the layer that each group became. */
  readonly layerNames: ReadonlyMap<Group, string>;
}

/** From a cluster's constructs to its model. */
export function buildCluster(cluster: ClusterGroups, tree: Tree, options: BuildSettings): BuiltCluster {
  const { part, groups } = cluster;
  const findings: Finding[] = [];
  const order = new DeclaredOrder();
  const drafts = new Map(groups.map((group) => [group, draftsOf(withoutRetainedCopies(group), order)]));
  const all = [...drafts.values()].flat();
  const byObject = new Map(all.map((draft) => [draft.object, draft]));
  const kinds = [...(options.kinds ?? []), ...asChartsDefine(cluster.kinds, all)];
  const catalog = settleScopes(all, kinds);

  // Children first: a layer's Kustomization is an object of its parent, and has to be complete by then.
  const layerOf = new Map<Origin, Group>();
  for (const group of groups.toReversed()) {
    const objects = drafts.get(group) ?? [];
    const kustomization = group.part?.is === 'layer' ? byObject.get(group.part.kustomization) : undefined;
    findings.push(...wireVariables(group, objects, kustomization, tree.variables));
    if (!kustomization) continue;
    if (group.part?.path === undefined) checkEmpty(group);
    completeKustomization(kustomization, group, objects, part, order);
    retainCopies(group, objects, kustomization);
    layerOf.set(kustomization.manifest.origin, group);
  }
  const revised = options.revise?.(
    part,
    all.map(({ manifest }) => manifest),
  );
  revised?.objects.forEach((manifest, index) => (all[index]!.manifest = manifest));
  findings.push(...(revised?.findings ?? []));

  // No file and no program has a say here, since the files that synth writes follow from this model.
  const entry = amended(withSync(assumedBootstrap(part.path, NO_ORIGIN).kustomization, part.sync), { declared: true });
  const folderOf = (kustomization: Manifest): Build => {
    const group = layerOf.get(kustomization.origin) ?? groups[0];
    const facts = { declared: true, layer: layerName(kustomization.id) } as const;
    const objects = (drafts.get(group) ?? []).map(({ manifest }) => amended(manifest, facts));
    return { path: group.part?.path, objects, isAsWritten: true, findings: [], blanks: unbuilt(kustomization, group) };
  };
  const follow = (): ClusterModel => {
    const { layers, unseen } = runStepsSync(
      followCluster(entry, {
        build: (kustomizations) => kustomizations.map(folderOf),
        isLayer: ({ origin }) => layerOf.has(origin),
        onlyLayers: true,
        isClusterScoped: (kind) => catalog.get(kind)?.scope === 'Cluster',
      }),
    );
    return clusterOf(part.name, layers, {
      existing: existingOf(part, layers),
      lockdown: part.lockdown,
      kubernetes: part.kubernetes,
      flux: fluxAmong(localObjects(layers), part.flux),
      unseen,
      references: options.references,
    });
  };
  // The lock knows a release by the name that Flux gives it, which takes following the cluster first.
  const ranged = follow();
  const pinned = options.pin?.(part, ranged);
  findings.push(...(pinned?.findings ?? []));
  const given = pinned && applyPins(all, pinned) ? follow() : ranged;
  const { layers } = given;
  const applied = new Map<Origin, Manifest>();
  for (const { objects } of layers) for (const object of objects) applied.set(object.origin, object);
  const appliedOf = (object: ApiObject): Manifest | undefined => {
    const draft = byObject.get(object);
    return draft && applied.get(draft.manifest.origin);
  };
  order.fill((object) => appliedOf(object)?.id);

  for (const draft of all) {
    const manifest = applied.get(draft.manifest.origin) ?? draft.manifest;
    findings.push(...checkDraft({ ...draft, manifest }, true));
  }
  findings.push(...cluster.overriding.map(checkOverride), ...checkDependencies(cluster, tree, appliedOf));

  const groupOf = (layer: LayerModel): Group => layerOf.get(layer.kustomization.origin) ?? groups[0];
  const keep = part.defaults.inferDependencies ? undefined : new Set(layers.map(({ name }) => name));
  const rendered = options.render?.(part, { ...given, kinds, catalog }) ?? given;
  const { releases } = rendered;
  // What Helm installs decides the waits, and is in no file.
  const model = releases
    ? withModels(inferDependencies(rendered, prepare(rendered).catalog, { keep }), undefined)
    : inferDependencies(given, asServedBy(catalog, given), { keep });

  const isSplit = (layer: LayerModel): boolean => (groupOf(layer).part as Partial<LayerPart>).files === 'per-object';
  const copies = new Map<Origin, CopiedFile>();
  for (const { object, manifest } of all)
    if (traitsOf(object).copiedIn) copies.set(manifest.origin, traitsOf(object).copiedIn!);
  return {
    model,
    catalog,
    kinds,
    path: part.path,
    pathPrefix: part.pathPrefix,
    isPushed: [OCI_REPOSITORY, BUCKET].some((kind) => isKind(part.source, kind)),
    removed: part.removed,
    isPinned: part.defaults.pinVersions,
    perObject: new Set(layers.filter(isSplit).map(({ name }) => name)),
    resources: new Map(layers.map((layer) => [layer.name, resourcesOf(groupOf(layer))])),
    sync: part.sync,
    flux: part.flux,
    waivers: traitsOf(groups[0].chart).namedWaivers,
    copies,
    findings: inCluster(part.name, findings),
    drafts,
    layerNames: new Map(layers.map((layer) => [groupOf(layer), layer.name])),
  };
}

/** Nothing would apply what is made in a layer that reads from another source. */
function checkEmpty({ chart, entries: [first] }: Group): void {
  if (!first) return;
  throw new FluxcdkError(
    `${first.object.node.path} is made in layer ${chart.node.id}, which applies the files of its \`source\` and nothing else. Make it in another layer.`,
  );
}

/** Adds what follows from a layer's contents, and from what was done to it after it was made. */
function completeKustomization(
  draft: Draft,
  layer: Group,
  objects: readonly Draft[],
  cluster: ClusterPart,
  order: DeclaredOrder,
): void {
  let { body } = draft.manifest;
  const isUndecrypted = valueAt(body, 'spec', 'decryption') === undefined;
  if (cluster.decryption && isUndecrypted && objects.some(({ manifest }) => isEncrypted(manifest.body))) {
    const { secretRef, serviceAccountName } = cluster.decryption;
    const decryption = {
      ...(secretRef && { secretRef: { name: secretRef.name } }),
      ...(serviceAccountName && { serviceAccountName }),
    };
    body = withValue(body, ['spec', 'decryption'], { provider: 'sops', ...decryption });
  }
  if (layer.retained) {
    body = withValue(body, ['spec', 'prune'], false);
    if (valueAt(body, 'spec', 'deletionPolicy')) body = withValue(body, ['spec', 'deletionPolicy'], 'Orphan');
  }
  change(draft, body);

  const shunned = (layer.part as LayerPart).neverWaitsFor.map((target) => ({ source: draft.object, target }));
  if (shunned.length > 0)
    draft.manifest = amended(draft.manifest, { neverWaitsFor: order.after(draft.object, shunned) });

  const targets = layer.chart.node.dependencies.filter((target) => !contains(layer.chart, target));
  if (targets.length === 0) return;
  const own = targets.map((target) => ({ source: draft.object, target }));
  draft.manifest = { ...draft.manifest, after: order.after(draft.object, [...draft.dependencies, ...own]) };
}

function* checkDependencies(
  { groups: [{ chart }] }: ClusterGroups,
  tree: Tree,
  appliedOf: (object: ApiObject) => Manifest | undefined,
): Iterable<Finding> {
  for (const { source, target } of tree.dependencies) {
    if (!contains(chart, source) || contains(chart, target)) continue;
    const [object] = objectsIn(source).flatMap((each) => appliedOf(each) ?? []);
    const message = `It depends on ${target.node.path}, which is not in its cluster, so Flux cannot wait for that.`;
    if (object) yield* findingsOf([error(object, message)], invalidReference);
  }
}

/** The source and the key get Flux going, so they come from outside unless the app says otherwise by making them. */
function existingOf(cluster: ClusterPart, layers: readonly LayerModel[]): Existing {
  const { existing, source, decryption, isOperated } = cluster;
  const given: ObjectId[] = [source];
  if (decryption?.secretRef) given.push({ ...SECRET, namespace: FLUX_NAMESPACE, name: decryption.secretRef.name });
  const isMade = (id: ObjectId): boolean => {
    const key = formatId(id);
    return layers.some(({ objects }) => objects.some((object) => object.key === key));
  };
  const apis = isOperated ? [...existing.apis, { group: OPERATOR_GROUP }] : existing.apis;
  return { ...existing, apis, objects: [...existing.objects, ...given.filter((id) => !isMade(id))] };
}

const resourcesOf = (group: Group): readonly string[] => (group.part as Partial<LayerPart>).resources ?? [];

/** What kustomize will add to a layer or change in it. */
function unbuilt({ body, origin }: Manifest, group: Group): Blank[] {
  if (group.part?.path === undefined)
    return [{ cause: 'other-source', description: 'Its files come from another source.', origin }];
  const fields = fieldsForKustomize(body.spec);
  const causes = [
    ...(fields.includes('patches') || fields.includes('components') ? (['patches'] as const) : []),
    ...(fields.includes('components') || resourcesOf(group).length > 0 ? (['overlay'] as const) : []),
  ];
  return causes.map((cause) => ({ cause, description: 'Only kustomize can build it.', origin }));
}
