import * as path from 'node:path';
import { GIT_REPOSITORY, IMAGE_POLICY, IMAGE_REPOSITORY, IMAGE_UPDATE_AUTOMATION } from '../../flux/kinds';
import type { Finding } from '../../core/finding';
import type { ClusterModel, LayerModel } from '../../core/fleet';
import { formatId } from '../../core/identity';
import { jsonEquals, stringAt, valueAt, type JsonValue } from '../../core/json';
import { isUnknown, type ImageMarker, type Manifest } from '../../core/manifest';
import { once } from '../../core/stored-kind';
import { isSuspended } from '../facts/kinds';
import { sourceOf } from '../../repository/origin';
import { repositoryKey } from '../../repository/other-sources/address';
import { sourceIdOf } from '../../repository/sources';
import { toPosix } from '../../core/system/paths';
import { selects } from './production/image-marker';
import { defineRule, error, findingsOf, warning, type Problem } from '../../core/rule';

/** A marker whose policy is in its own cluster. */
interface Marked {
  readonly cluster: ClusterModel;
  readonly layer: LayerModel;
  readonly object: Manifest;
  readonly policy: Manifest;
  /** Its file or, in an app, its folder. It starts at the source's root, and has a slash at both ends. */
  readonly place: string;
}

const rooted = (...parts: string[]): string => path.posix.join('/', ...parts, '/');
const pathOf = ({ kustomization }: LayerModel): string => rooted(stringAt(kustomization.body, 'spec', 'path') ?? '');

function placeOf(
  { field }: ImageMarker,
  object: Manifest,
  layer: LayerModel,
  { layers }: ClusterModel,
): string | undefined {
  const source = sourceOf(object);
  if (object.origin.construct !== undefined) {
    // Only a Layer's Kustomization shows where the app's root lies in the source.
    const child = layers[1];
    const prefix = child ? pathOf(child).slice(0, -rooted(child.path ?? '').length) : '';
    return layer.parent === undefined ? rooted(prefix, layer.path ?? '') : pathOf(layer);
  }
  // The marker may be in a patch, and so in another file than its object.
  const [own, marked] = [object.origin.locate()?.file, object.origin.locate(field)?.file];
  return source && own && marked && rooted(source.file, toPosix(path.relative(own, marked)));
}

function markedIn(cluster: ClusterModel): Marked[] {
  return cluster.layers.flatMap((layer) =>
    layer.objects.flatMap((object) =>
      (object.markers ?? []).flatMap((marker) => {
        const policy = cluster.objects.get({ ...IMAGE_POLICY, namespace: marker.namespace, name: marker.name });
        const place = policy && placeOf(marker, object, layer, cluster);
        return policy && place ? { cluster, layer, object, policy, place } : [];
      }),
    ),
  );
}

/** All that decides which image a policy chooses. */
function choiceOf({ id, body }: Manifest, { objects }: ClusterModel): JsonValue {
  const { name = '', namespace = id.namespace } = (valueAt(body, 'spec', 'imageRepositoryRef') ?? {}) as Partial<
    typeof id
  >;
  const image = stringAt(objects.get({ ...IMAGE_REPOSITORY, namespace, name })?.body, 'spec', 'image');
  return [image ?? null, valueAt(body, 'spec', 'policy') ?? null, valueAt(body, 'spec', 'filterTags') ?? null];
}

/** Whether an automation edits the repository and the branch that a marker is read from, as far as that is known. */
function sharesSource(automation: Manifest, cluster: ClusterModel, marked: Marked): boolean | undefined {
  const id = { ...sourceIdOf(automation), ...GIT_REPOSITORY };
  const [edited, read] = [cluster.objects.get(id), marked.cluster.objects.get(sourceIdOf(marked.layer.kustomization))];
  const [ours, theirs] = [edited, read].map((source) => stringAt(source?.body, 'spec', 'url'));
  if (ours && theirs && repositoryKey(ours) !== repositoryKey(theirs)) return false;

  const git = valueAt(automation.body, 'spec', 'git');
  const from = stringAt(git, 'checkout', 'ref', 'branch') ?? stringAt(edited?.body, 'spec', 'ref', 'branch');
  const branch = stringAt(read?.body, 'spec', 'ref', 'branch');
  if (from && branch && from !== branch && stringAt(git, 'push', 'branch') !== branch) return false;
  const isOwn = cluster.layers.some(
    ({ kustomization, path: folder }) => folder && formatId(sourceIdOf(kustomization)) === formatId(id),
  );
  return isOwn || automation.declared || (ours && theirs) ? true : undefined;
}

function commonFolder([first = '/', ...others]: readonly string[]): string {
  let folder = first.replace(/[^/]*\.ya?ml\/$/, '');
  while (!others.every((other) => other.startsWith(folder))) folder = rooted(folder, '..');
  return folder;
}

function judge(automation: Manifest, cluster: ClusterModel, all: readonly Marked[]): Problem | undefined {
  const field = ['spec', 'update', 'path'];
  if (isSuspended(automation) || isUnknown(automation, field)) return undefined;
  const scope = rooted(stringAt(automation.body, ...field) ?? '');
  const matching = all.filter(({ policy: { id } }) => {
    const policy = id.namespace === automation.id.namespace ? cluster.objects.get(id) : undefined;
    return policy && selects(automation, policy);
  });
  const own = matching.filter((marked) => marked.cluster === cluster);
  // Clusters that share a file or the automation, and choose alike, write the same tag into it.
  const isAlike = ({ policy, cluster: other }: Marked): boolean =>
    jsonEquals(choiceOf(cluster.objects.get(policy.id)!, cluster), choiceOf(policy, other));
  const runsItToo = ({ cluster: other }: Marked): boolean =>
    !automation.declared && jsonEquals(other.objects.get(automation.id)?.body.spec, automation.body.spec);
  const isShared = (marked: Marked): boolean =>
    isAlike(marked) &&
    (runsItToo(marked) || own.some(({ place, policy }) => place === marked.place && policy.key === marked.policy.key));
  const foreign = matching.filter(
    (marked) => marked.cluster !== cluster && !isShared(marked) && sharesSource(automation, cluster, marked) !== false,
  );
  const inReach = foreign.filter(({ place }) => place.startsWith(scope));
  const reached = inReach.find((marked) => !isAlike(marked)) ?? inReach[0];
  if (!reached) return undefined;

  const folder = commonFolder(own.map(({ place }) => place));
  const hint = foreign.some(({ place }) => place.startsWith(folder))
    ? "Give each cluster's policies names of their own, or keep each automation to files that only its cluster reads."
    : `Set spec.update.path to .${folder.slice(0, -1)}.`;
  const isSure = sharesSource(automation, cluster, reached);
  const message = `It ${isSure ? 'writes' : 'may write'} the tags of cluster ${cluster.name} into ${reached.object.key} of cluster ${reached.cluster.name} (${reached.place.slice(1, -1)}), since both clusters have ${reached.policy.key}.`;
  // By hand, one automation may be meant to serve all clusters whose policies choose the same tag.
  const mayBeMeant = !automation.declared && isAlike(reached);
  return (isSure && !mayBeMeant ? error : warning)(automation, message, { field, hint });
}

export const foreignAutomation = defineRule({
  id: 'foreign-automation',
  summary: "One cluster's image automation writes its tags into the files of another.",
});

/**
 * An automation rewrites each marker below its path that names a policy of its own namespace, whoever reads the file.
 * https://fluxcd.io/flux/components/image/imageupdateautomations/#update
 * What the `neighbours` do to each other is left out.
 */
export function foreignAutomations(
  fleet: readonly ClusterModel[],
  neighbours: readonly ClusterModel[] = [],
): Finding[] {
  const all = once(() => [...fleet, ...neighbours].flatMap(markedIn));
  return [...fleet, ...neighbours].flatMap((cluster) =>
    cluster.objects.ofKind(IMAGE_UPDATE_AUTOMATION).flatMap((automation) => {
      const counts = (marked: Marked): boolean =>
        marked.cluster === cluster || fleet.includes(cluster) || fleet.includes(marked.cluster);
      const problem = judge(automation, cluster, all().filter(counts));
      return findingsOf(problem ? [problem] : [], foreignAutomation, cluster.name);
    }),
  );
}
