import { HELM_RELEASE } from '../../flux/kinds';
import type { ClusterModel } from '../../core/fleet';
import { SECRET, compareIds, compareText, isKind } from '../../core/identity';
import { jsonEquals, scalarText, valueAt, type JsonValue } from '../../core/json';
import type { Past } from '../../repository/past';
import { ignoredFields } from '../facts/ignored-fields';
import { isSuspended } from '../facts/kinds';
import { downgradesAmong } from './downgrades';
import { fieldChanges } from './fields';
import { brokenByUpgrade, stuckInInventory } from './flux-upgrade';
import { notCompared } from './gaps';
import { InstanceChange } from './instance';
import { lostOnTheWay } from './mixed-losses';
import { MixedStates } from './mixed-states';
import { counterpart, pairObjects, type Pair } from './pairs';
import { ignoredBy, whyNotUpdated } from './policy';
import type { Judge } from './refusals';
import { replacedRelease, withTakenReleases } from './releases';
import { Removals } from './removals';
import { replacementOf } from './replacements';
import { repointed } from './repointing';
import type { ClusterDiff, Destruction, Downgrade, ObjectChange } from './result';
import { copiesOf } from './secrets';
import { Side, type Placed } from './side';
import { stakeOf, worstOf } from './stakes';

export interface CompareOptions {
  /** Without it, objects are taken to be valid. */
  readonly judge?: Judge;
  /** Of the base. Without it, protection on an object that Flux skips is in doubt. */
  readonly past?: Past;
  /** `false` leaves `fields` empty, which is faster where only the destructive changes are wanted. */
  readonly fields?: boolean;
}

function changeOf(change: ObjectChange['change'], { id, layer }: Placed, rest?: Partial<ObjectChange>): ObjectChange {
  return { change, object: id, layer: layer.name, fields: [], ...rest };
}

/** Says so when Flux will not write an object, for the reason given or because its layer is suspended. */
function heldBack({ layer }: Placed, setting: string | undefined): Pick<ObjectChange, 'note'> {
  if (setting) return { note: `not applied: it has ${setting}` };
  return isSuspended(layer.kustomization) ? { note: `not applied until layer ${layer.name} is resumed` } : {};
}

/** Says so when an edit is to a field that the layer's `spec.ignore` leaves alone. */
function ignoredEdits({ before, after }: Pair): Pick<ObjectChange, 'note'> {
  const at = ({ manifest }: Placed, steps: readonly string[]) =>
    steps.reduce<JsonValue | undefined>(
      (value, step) => valueAt(value, Array.isArray(value) ? Number(step) : step),
      manifest.body,
    );
  const edited = ignoredFields(after.manifest, after.layer.kustomization).filter(
    (steps) => !jsonEquals(at(before, steps), at(after, steps)),
  );
  if (edited.length === 0 || before.key !== after.key) return {};
  return {
    note: `not applied to the live object: ${edited.map((steps) => `/${steps.join('/')}`).join(', ')}, which its layer's spec.ignore lists`,
  };
}

function byPlace(a: Pick<Destruction, 'layer' | 'object'>, b: typeof a): number {
  return compareText(a.layer, b.layer) || compareIds(a.object, b.object);
}

function compareSides(
  before: Side,
  after: Side,
  { judge, fields: isDetailed = true }: CompareOptions,
): Pick<ClusterDiff, 'changes' | 'destructive' | 'downgrades'> {
  const pairing = pairObjects(before, after);
  const mixed = new MixedStates(before, after, judge);
  const instance = new InstanceChange(before, after);
  const removals = new Removals(before, after, mixed, pairing, instance);
  const destructive = instance.destructions(withTakenReleases(removals, pairing, after), removals.cascade);
  const downgrades: Downgrade[] = [];
  const changes = pairing.added.map((next) => changeOf('added', next, heldBack(next, ignoredBy(next.manifest))));

  let isCopy: ((text: string) => boolean) | undefined;
  const fieldsOf = ({ before: old, after: next }: Pair) => {
    isCopy ??= copiesOf(
      [...before.all, ...after.all].flatMap(({ id, manifest }) => (isKind(id, SECRET) ? manifest : [])),
    );
    return fieldChanges(old.manifest, next.manifest, isCopy);
  };

  const compare = (pair: Pair) => {
    const { before: old, after: next } = pair;
    const differs = !jsonEquals(old.manifest.body, next.manifest.body);
    const fields = differs && isDetailed ? fieldsOf(pair) : [];
    const isEdited = isDetailed ? fields.length > 0 : differs;
    const hasMoved = counterpart(old.layer, after) !== next.layer;
    const isRelease = isKind(next.id, HELM_RELEASE);
    // Its source alone may have changed.
    const repointing = repointed(pair, [before, after]);
    if (repointing) destructive.push(repointing);
    if (!isEdited && !hasMoved && !isRelease) return;

    const setting = whyNotUpdated(next.manifest);
    if (isEdited || hasMoved) {
      const note = hasMoved ? removals.whySafe(old) : undefined;
      const move = hasMoved && { movedFrom: old.layer.name, ...(note && { note }) };
      changes.push(changeOf('changed', next, { ...move, fields, ...ignoredEdits(pair), ...heldBack(next, setting) }));
    }
    // A generated ConfigMap under its new name is a new object, so nothing about it is immutable.
    if (setting || old.key !== next.key) return;
    for (const { field, before: from, after: to } of downgradesAmong(fields, next.manifest))
      downgrades.push({
        object: next.id,
        layer: next.layer.name,
        field,
        before: scalarText(from),
        after: scalarText(to),
      });
    // A release's chart may change through its source alone.
    const release = isRelease ? replacedRelease(pair, [before, after]) : undefined;
    const replacement = isEdited ? replacementOf(pair, after, removals.cascade, judge) : undefined;
    for (const destruction of [release, replacement]) if (destruction) destructive.push(destruction);
  };
  pairing.stayed.forEach(compare);
  pairing.moved.forEach(compare);
  destructive.push(...lostOnTheWay({ before, after, mixed, cascade: removals.cascade, judge }, destructive));

  destructive.push(...brokenByUpgrade(before, after));

  for (const old of pairing.removed) {
    const stuck = stuckInInventory(old, after);
    if (stuck) destructive.push(stuck);
    const reason = removals.whyOrphaned(old);
    const fate = reason ? { orphaned: true, note: `left in the cluster: ${reason}` } : { orphaned: false };
    changes.push(changeOf('removed', old, fate));
  }
  return { destructive, downgrades, changes };
}

/**
 * What Flux does to a cluster when its repository goes from one state to the other. A side is `undefined` when the
 * cluster is not there.
 */
export function diffClusters(
  before: ClusterModel | undefined,
  after: ClusterModel | undefined,
  options: CompareOptions = {},
): ClusterDiff {
  const [old, next] = [new Side(before, options.past), new Side(after)];
  const note = "left in the cluster: Flux prunes nothing when the cluster's folder is gone";
  const { destructive, downgrades, changes } = after
    ? compareSides(old, next, options)
    : {
        destructive: [],
        downgrades: [],
        changes: old.all.map((object) => changeOf('removed', object, { orphaned: true, note })),
      };

  const unread = notCompared(old.gaps, next.gaps, (layer) => old.layers.has(layer));
  const content = changes.length > 0 ? 'changed' : unread.length > 0 ? 'unknown' : 'unchanged';
  return {
    cluster: (after ?? before)?.name ?? '',
    status: !before ? 'added' : !after ? 'removed' : content,
    destructive: destructive.toSorted(
      (a, b) => stakeOf(worstOf(a)) - stakeOf(worstOf(b)) || b.takes.length - a.takes.length || byPlace(a, b),
    ),
    downgrades: downgrades.toSorted(byPlace),
    changes: changes.toSorted(byPlace),
    notCompared: unread,
  };
}
