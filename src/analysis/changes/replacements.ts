import { CRD, JOB, isKind } from '../../core/identity';
import { formatField, stringAt, valueAt } from '../../core/json';
import { definedKind } from '../../core/manifest';
import { isFluxGroup } from '../../flux/api-versions';
import { parseDuration } from '../../kubernetes/duration';
import { isSuspended } from '../facts/kinds';
import type { Cascade } from './deletions';
import { consequenceOf, destructionOf, lossesOf, type Verdict } from './destruction';
import { refusedChanges } from './immutable';
import type { Pair } from './pairs';
import { isForced } from './policy';
import type { Judge } from './refusals';
import type { Destruction } from './result';
import { CRD_ROUTE, MIGRATION_ROUTE } from './routes';
import type { Placed, Side } from './side';
import { holdsData } from './stakes';

/** Why the API server refuses an edit, if it does. */
export function refusalOf(
  { before, after }: Pair,
  side: Side,
): Pick<Verdict, 'certain' | 'field' | 'sentences'> | undefined {
  const refusals = refusedChanges(before.manifest, after.manifest, side.crdOf(after.id));
  if (!refusals[0]) return undefined;
  const certain = refusals.some((refusal) => refusal.certain);
  const list = refusals.map(({ field, reason }) => `${formatField(field)} ${reason ?? 'is immutable'}`).join(', ');
  const sentences = [`${list}.`, !certain && 'Only the cluster can tell whether this is refused.'];
  return { certain, field: refusals[0].field, sentences };
}

/** Whether it is a Job that Kubernetes deletes within its layer's interval, after which Flux creates the edited one. */
function expires({ id, manifest: { body }, layer }: Placed): boolean {
  const seconds = valueAt(body, 'spec', 'ttlSecondsAfterFinished');
  if (!isKind(id, JOB) || typeof seconds !== 'number' || valueAt(body, 'spec', 'suspend') === true) return false;
  return seconds * 1000 <= (parseDuration(stringAt(layer.kustomization.body, 'spec', 'interval') ?? '') ?? 0);
}

/** What comes of an edit that cannot be applied as an update. */
export function replacementOf(pair: Pair, after: Side, cascade: Cascade, judge?: Judge): Destruction | undefined {
  const { before: live, after: next } = pair;
  const { kustomization, name } = next.layer;
  const forced = isForced(live.manifest, next.manifest, kustomization);
  const waits = isSuspended(kustomization) && `Layer ${name} is suspended, so this happens when it is resumed.`;

  const fault = forced ? judge?.(next.manifest) : undefined;
  if (fault !== undefined) {
    return destructionOf(next, {
      cause: 'forced-invalid',
      effect: 'delete',
      certain: false,
      sentences: [
        `It is not valid (${fault}). With force on, Flux may take the refusal for an immutable field and delete the live object, which it then cannot create again.`,
        waits,
        consequenceOf(live),
      ],
      hint: 'Run fluxcdk lint and mend the object before this is merged.',
      takes: lossesOf(cascade.delete(live, false), after),
    });
  }

  const refusal = refusalOf(pair, after);
  if (!refusal || (!forced && expires(live))) return undefined;
  const { sentences: facts, field } = refusal;
  const certain = refusal.certain && !waits;
  const verdict = { cause: 'immutable-field', certain, field } as const;
  const crdRoute = isKind(next.id, CRD)
    ? isFluxGroup(definedKind(next.manifest).group)
      ? MIGRATION_ROUTE
      : CRD_ROUTE
    : undefined;
  if (forced) {
    return destructionOf(next, {
      ...verdict,
      effect: 'recreate',
      sentences: [
        ...facts,
        'Force is on, so Flux deletes the object and creates it again.',
        waits,
        consequenceOf(live),
      ],
      hint:
        crdRoute ??
        'To keep the object, undo the edit and add a new object under another name. retain() does not stop force.',
      takes: lossesOf(cascade.delete(live, certain), after),
    });
  }
  return destructionOf(next, {
    ...verdict,
    effect: 'reject',
    sentences: [
      ...facts,
      `The API server refuses the update, and layer ${name} fails until the object is recreated.`,
      waits,
    ],
    hint:
      crdRoute ??
      (holdsData(next.id)
        ? 'To keep its data, undo the edit and add a new object under another name. Renaming or forcing this one deletes it.'
        : 'Give it a new name, or let Flux delete and recreate it with the annotation kustomize.toolkit.fluxcd.io/force: enabled.'),
  });
}
