import type { Unseen } from '../../../core/fleet';
import { formatId, isKind } from '../../../core/identity';
import { HELM_RELEASE } from '../../../flux/kinds';
import { isSuspended } from '../../facts/kinds';
import type { Cascade } from '../deletions';
import type { Pair, Pairing } from '../pairs';
import { whyHelmLeaves } from '../policy';
import { storageOf } from '../releases';
import type { Report } from '../report';
import { standsForTwo } from '../repointing';
import type { NotCompared } from '../result';
import type { Placed, Side } from '../side';
import { withoutChurn } from './churn';
import { Upgrade } from './upgrade';

type Sides = readonly [before: Side, after: Side];

/** A HelmRelease that takes over the Helm release of another continues it. */
function pairReleases({ stayed, moved, removed, added }: Pairing): Partial<Pair>[] {
  const isRelease = ({ id }: Placed) => isKind(id, HELM_RELEASE);
  const fresh = new Set(added.filter(isRelease));
  const gone = removed.filter(isRelease).map((before) => {
    const storage = isSuspended(before.manifest) ? storageOf(before) : undefined;
    const after = storage === undefined ? undefined : [...fresh].find((next) => storageOf(next) === storage);
    if (after) fresh.delete(after);
    return { before, after };
  });
  const kept = [...stayed, ...moved].filter(({ after }) => isRelease(after));
  return [...kept, ...gone, ...[...fresh].map((after) => ({ after }))];
}

function gapOf(release: Placed | undefined, { cluster }: Side): Unseen | undefined {
  return release && cluster?.unseen.find((part) => part.release && formatId(part.release) === release.manifest.key);
}

function unreadOf({ before, after }: Partial<Pair>, old?: Unseen, next?: Unseen): NotCompared {
  const { cause, description, refused, missingTool } = (next ?? old)!;
  const { layer, id } = (after ?? before)!;
  // The lock of the working tree no longer names that version.
  const advice = !next && refused && !missingTool ? " For the base's version, pass --network instead." : '';
  return {
    layer: layer.name,
    release: id,
    side: !next ? 'before' : old ? 'both' : 'after',
    ...(!before && { added: true }),
    // What this machine happens to lack must not let a change pass.
    ...(before && (old?.refused ?? next?.refused) && { refused: true }),
    cause,
    description: description + advice,
  };
}

/** Adds what changes inside releases to a report, and gives the releases that could not be compared. */
export function compareCharts(pairing: Pairing, sides: Sides, cascade: Cascade, report: Report): NotCompared[] {
  const unread: NotCompared[] = [];
  const replaced = new Set(
    report.destructive.flatMap(({ cause, object }) => (cause === 'release-replaced' ? object : [])),
  );
  const dropped: Placed[] = [];
  for (const { before, after } of pairReleases(pairing)) {
    const [old, next] = [before && sides[0].contentsOf(before), after && sides[1].contentsOf(after)];
    const [oldGap, nextGap] = [gapOf(before, sides[0]), gapOf(after, sides[1])];
    if (
      before &&
      after &&
      standsForTwo(sides[0].chartOf(before)?.chart.standIns, sides[1].chartOf(after)?.chart.standIns)
    ) {
      const description = 'One folder stands for both revisions of the source of its chart.';
      unread.push({ layer: after.layer.name, release: after.id, side: 'both', cause: 'other-source', description });
    }
    if (oldGap ?? nextGap) unread.push(unreadOf({ before, after }, oldGap, nextGap));
    // Beside secret values, the rest can still be compared.
    if ([oldGap, nextGap].some((gap) => gap && gap.cause !== 'ciphertext')) continue;
    if (!before) for (const object of next ?? []) report.added(object);
    else if (!after) dropped.push(...(old ?? []));
    // Flux renders a release again only when its chart or its settings change, whatever APIs have come since.
    else if (old && next && sides[0].chartOf(before)?.key !== sides[1].chartOf(after)?.key) {
      const upgrade = new Upgrade({ before, after }, sides, cascade);
      compareContents({ before, after }, sides, report, upgrade, replaced.has(after.id));
      if (nextGap || (!sides[0].chartOf(before)?.isOpen && !sides[1].chartOf(after)?.isOpen)) continue;
      const description = 'It was rendered without values that only the cluster knows, so more may change.';
      unread.push({ layer: after.layer.name, release: after.id, side: 'both', cause: 'chart', description });
    }
  }
  for (const object of dropped) {
    const isLeft = !cascade.has(object) && object.manifest.helm?.from !== 'hook';
    report.removed(
      object,
      isLeft ? (whyHelmLeaves(object.manifest, 'uninstall') ?? 'its release stays installed') : undefined,
    );
  }
  return unread;
}

function compareContents(release: Pair, sides: Sides, report: Report, upgrade: Upgrade, isReplaced: boolean): void {
  const charts = [sides[0].modelOf(release.before)!.chart, sides[1].modelOf(release.after)!.chart] as const;
  // A new kubeConfig may lead to the same cluster. If it does not, Helm deletes nothing in the old one.
  const fresh = new Map(sides[1].contentsOf(release.after)!.map((object) => [object.manifest.key, object]));
  const old = new Map(sides[0].contentsOf(release.before)!.map((object) => [object.manifest.key, object]));
  // What holds other objects comes first, so that those are listed under it.
  for (const before of [...old.values()].sort((a, b) => Number(upgrade.holds(b)) - Number(upgrade.holds(a)))) {
    const after = fresh.get(before.manifest.key);
    const destruction = isReplaced
      ? undefined
      : (upgrade.lossOf(before, after) ?? (after && upgrade.refusalOf({ before, after })));
    if (destruction) report.destructive.push(destruction);
    if (!after) {
      report.removed(
        before,
        before.manifest.helm?.from === 'hook'
          ? undefined
          : whyHelmLeaves(before.manifest, isReplaced ? 'uninstall' : 'upgrade'),
        upgrade.held,
      );
      continue;
    }
    const calm = { ...after, manifest: withoutChurn(before.manifest, after.manifest, charts) };
    const fields = report.fieldsOf({ before, after: calm });
    if (fields.length === 0) continue;
    const note = upgrade.noteOn(after, true);
    report.changed(after, { fields, ...(note && { note }) }, note === undefined);
  }
  for (const [key, object] of fresh) if (!old.has(key)) report.added(object, upgrade.noteOn(object, false));
}
