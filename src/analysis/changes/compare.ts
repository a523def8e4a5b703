import { HELM_RELEASE } from '../../flux/kinds';
import type { ClusterModel } from '../../core/fleet';
import { compareIds, compareText, isKind } from '../../core/identity';
import { jsonEquals, valueAt, type JsonValue } from '../../core/json';
import type { Past } from '../../repository/past';
import { ignoredFields } from '../facts/ignored-fields';
import { isSuspended } from '../facts/kinds';
import { compareCharts } from './charts/inside';
import { brokenByUpgrade, stuckInInventory } from './flux-upgrade';
import { notCompared } from './gaps';
import { InstanceChange } from './instance';
import { lostVariableFinder } from './lost-variables';
import { lostOnTheWay } from './mixed-losses';
import { MixedStates } from './mixed-states';
import { counterpart, pairObjects, type Pair } from './pairs';
import { ignoredBy, whyNotUpdated } from './policy';
import type { Judge } from './refusals';
import { replacedRelease, withTakenReleases } from './releases';
import { Removals } from './removals';
import { replacementOf } from './replacements';
import { repointed } from './repointing';
import { Report } from './report';
import type { ClusterDiff, Destruction, NotCompared } from './result';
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

/** Says so when Flux will not write an object, for the reason given or because its layer is suspended. */
function heldBack({ layer }: Placed, setting: string | undefined): string | undefined {
  if (setting) return `not applied: it has ${setting}`;
  return isSuspended(layer.kustomization) ? `not applied until layer ${layer.name} is resumed` : undefined;
}

/** Says so when an edit is to a field that the layer's `spec.ignore` leaves alone. */
function ignoredEdits({ before, after }: Pair): string | undefined {
  const at = ({ manifest }: Placed, steps: readonly string[]) =>
    steps.reduce<JsonValue | undefined>(
      (value, step) => valueAt(value, Array.isArray(value) ? Number(step) : step),
      manifest.body,
    );
  const edited = ignoredFields(after.manifest, after.layer.kustomization).filter(
    (steps) => !jsonEquals(at(before, steps), at(after, steps)),
  );
  if (edited.length === 0 || before.key !== after.key) return undefined;
  return `not applied to the live object: ${edited.map((steps) => `/${steps.join('/')}`).join(', ')}, which its layer's spec.ignore lists`;
}

/** The objects of a chart follow their HelmRelease. */
function byPlace(a: Pick<Destruction, 'layer' | 'object' | 'release'>, b: typeof a): number {
  return (
    compareText(a.layer, b.layer) ||
    compareIds(a.release ?? a.object, b.release ?? b.object) ||
    Number(a.release !== undefined) - Number(b.release !== undefined) ||
    compareIds(a.object, b.object)
  );
}

/** Fills the report, and gives the releases whose inside could not be compared. */
function compareSides(
  before: Side,
  after: Side,
  report: Report,
  { judge, fields: isDetailed = true }: CompareOptions,
): NotCompared[] {
  const pairing = pairObjects(before, after);
  const mixed = new MixedStates(before, after, judge);
  const instance = new InstanceChange(before, after);
  const removals = new Removals(before, after, mixed, pairing, instance);
  const lostVariable = lostVariableFinder(before, after);
  const { cascade } = removals;
  const { destructive } = report;
  destructive.push(...instance.destructions(withTakenReleases(removals, pairing, after), cascade));
  for (const next of pairing.added) report.added(next, heldBack(next, ignoredBy(next.manifest)));

  const compare = (pair: Pair) => {
    const { before: old, after: next } = pair;
    const fields = report.fieldsOf(pair);
    const isEdited = isDetailed ? fields.length > 0 : !jsonEquals(old.manifest.body, next.manifest.body);
    const hasMoved = counterpart(old.layer, after) !== next.layer;
    const isRelease = isKind(next.id, HELM_RELEASE);
    // Its source alone may have changed.
    const repointing = repointed(pair, [before, after]);
    if (repointing) destructive.push(repointing);
    if (!isEdited && !hasMoved && !isRelease) return;

    const setting = whyNotUpdated(next.manifest);
    // A generated ConfigMap under its new name is a new object, so nothing about it is immutable.
    const isUpdate = !setting && old.key === next.key;
    if (isEdited || hasMoved) {
      const note = heldBack(next, setting) ?? ignoredEdits(pair) ?? (hasMoved ? removals.whySafe(old) : undefined);
      report.changed(next, { ...(hasMoved && { movedFrom: old.layer.name }), fields, ...(note && { note }) }, isUpdate);
    }
    if (!isUpdate) return;
    // A release's chart may change through its source alone.
    const release = isRelease ? replacedRelease(pair, [before, after], cascade) : undefined;
    const replacement = isEdited ? replacementOf(pair, after, cascade, judge) : undefined;
    const erasure = isEdited && !replacement ? lostVariable(pair) : undefined;
    for (const destruction of [release, replacement, erasure]) if (destruction) destructive.push(destruction);
  };
  pairing.stayed.forEach(compare);
  pairing.moved.forEach(compare);
  const unread = compareCharts(pairing, [before, after], cascade, report);
  destructive.push(...lostOnTheWay({ before, after, mixed, cascade, judge }, destructive));

  destructive.push(...brokenByUpgrade(before, after));

  for (const old of pairing.removed) {
    const stuck = stuckInInventory(old, after);
    if (stuck) destructive.push(stuck);
    report.removed(old, removals.whyOrphaned(old));
  }
  return unread;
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
  const report = new Report([old, next], options.fields);
  const unread = notCompared(old.gaps, next.gaps, (layer) => old.layers.has(layer));
  if (after) unread.push(...compareSides(old, next, report, options));
  else for (const object of old.all) report.removed(object, "Flux prunes nothing when the cluster's folder is gone");

  const { destructive, downgrades, changes } = report;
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
