import { HELM_RELEASE } from '../../flux/kinds';
import { CRD, NAMESPACE, formatKind, isKind } from '../../core/identity';
import { formatField, type FieldPath } from '../../core/json';
import { definedKind } from '../../core/manifest';
import { isSuspended } from '../facts/kinds';
import type { Taken } from './deletions';
import type { Destruction, Loss } from './result';
import { type Placed, type Side } from './side';
import { isWorthNaming, stakeOf } from './stakes';

export interface Verdict extends Pick<Destruction, 'cause' | 'effect' | 'certain' | 'hint'> {
  readonly sentences: readonly (string | false | undefined)[];
  readonly field?: FieldPath;
  readonly takes?: readonly Loss[];
}

/** Names the HelmRelease of an object from a chart. */
export const releaseIn = ({ manifest: { helm } }: Placed): Pick<Loss, 'release'> =>
  helm ? { release: helm.release } : {};

/** Says of an object that it is destroyed, and where it is written. */
export function destructionOf(subject: Placed, verdict: Verdict): Destruction {
  const { cause, effect, certain, sentences, hint, field, takes = [] } = verdict;
  return {
    cause,
    effect,
    certain,
    object: subject.id,
    ...releaseIn(subject),
    layer: subject.layer.name,
    message: sentences.filter(Boolean).join(' '),
    hint,
    ...(field && { field: formatField(field) }),
    ...subject.manifest.origin.locate(field),
    takes,
  };
}

export function lossesOf(taken: readonly Taken[], after: Side): Loss[] {
  const sorted = taken
    .filter(({ object }) => isWorthNaming(object.manifest))
    .toSorted((a, b) => stakeOf(a.object.id) - stakeOf(b.object.id));
  return sorted.map(({ object, via, certain }) => ({
    object: object.id,
    ...releaseIn(object),
    layer: object.layer.name,
    via: via.id,
    effect: after.has(object.key) ? 'recreate' : 'delete',
    certain,
  }));
}

/** What is lost with an object beyond what the repository shows. */
export function consequenceOf({ id, manifest }: Placed): string | undefined {
  if (isKind(id, NAMESPACE)) {
    return 'Kubernetes then deletes everything in the Namespace, also what is retained or not in the repository.';
  }
  if (isKind(id, CRD)) {
    return `Kubernetes then deletes every ${formatKind(definedKind(manifest))}, also those retained or not in the repository.`;
  }
  if (isKind(id, HELM_RELEASE)) {
    return isSuspended(manifest)
      ? 'It is suspended, so its Helm release stays installed.'
      : 'Helm then uninstalls the release, with any volume claims and CRDs among its templates.';
  }
  return id.group === '' && id.kind.startsWith('PersistentVolume') ? "The volume's data may go with it." : undefined;
}
