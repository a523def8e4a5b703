import type { ClusterModel } from '../../core/fleet';
import { CONFIG_MAP, SERVICE, compareIds, formatId, isKind, type ObjectId } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { referenceFields } from '../../flux/reference-fields';
import { referencesIn } from '../../flux/references';
import { suggest } from '../../kubernetes/suggest';
import type { Need } from '../facts/needs';
import { CLAIM, workloadNeeds } from '../facts/workloads';

const ownerOf = ({ helm, layer }: Manifest): string | undefined => (helm ? formatId(helm.release) : layer);

/** Charts add and drop suffixes, as `web` and `web-config`. */
const isAlike = (a: string, b: string): boolean =>
  a.startsWith(`${b}-`) || b.startsWith(`${a}-`) || suggest(a, [b], 1) !== undefined;

/**
 * For a ConfigMap, claim or Service that something names and nothing makes, finds the one that was probably meant. Nothing
 * names that, and it has a like name in the same release or layer, or is a claim of the same name in another namespace.
 */
export function twinFinder({ objects, references }: ClusterModel): (need: Need) => ObjectId | undefined {
  const usesOf = (object: Manifest) => [
    ...workloadNeeds(object),
    ...referencesIn(object, referenceFields(object.id, references)),
  ];
  const used = new Set(objects.all.flatMap(usesOf).map(({ target }) => formatId(target)));
  const unused = [CONFIG_MAP, CLAIM, SERVICE]
    .flatMap((kind) => objects.ofKind(kind))
    .filter(({ key }) => !used.has(key))
    .sort((a, b) => compareIds(a.id, b.id));
  return ({ object, target }) =>
    unused.find(
      (twin) =>
        isKind(twin.id, target) &&
        (twin.id.namespace === target.namespace
          ? ownerOf(twin) === ownerOf(object) && isAlike(twin.id.name, target.name)
          : twin.id.name === target.name && isKind(target, CLAIM)),
    )?.id;
}
