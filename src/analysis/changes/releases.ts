import { chartSourceOf } from '../../flux/chart-source';
import { HELM_RELEASE, HELM_REPOSITORY } from '../../flux/kinds';
import { releaseOf } from '../../flux/release';
import { formatId, isKind, type ObjectId } from '../../core/identity';
import { jsonEquals, objectAt, valueAt, type FieldPath } from '../../core/json';
import { isUnknown } from '../../core/manifest';
import { isSuspended } from '../facts/kinds';
import type { Cascade } from './deletions';
import { destructionOf, lossesOf } from './destruction';
import type { Pair, Pairing } from './pairs';
import type { Removals } from './removals';
import type { Destruction } from './result';
import { RELEASE_ROUTE } from './routes';
import { targetOf, type Placed, type Side } from './side';

/** The names of the chart on both sides. Only Chart.yaml counts, and a HelmRepository lists what that says. */
function chartNames(pair: Pair, sides: readonly [Side, Side]): { names: (string | undefined)[]; certain: boolean } {
  const releases = [pair.before, pair.after].map((release, at) => ({ release, side: sides[at]! }));
  const read = releases.map(({ release, side }) => {
    // A mixed state may ask for another chart than its side does.
    const asksAlike = (key: string) =>
      jsonEquals(
        valueAt(release.manifest.body, 'spec', key),
        valueAt(side.find(release.key)[0]?.manifest.body, 'spec', key),
      );
    return ['chart', 'chartRef'].every(asksAlike) ? side.chartOf(release)?.chart.name : undefined;
  });
  if (!read.includes(undefined)) return { names: read, certain: true };
  const sources = releases.map(({ release: { manifest, target }, side }) =>
    chartSourceOf(manifest, (id) => side.find(target + formatId(id))[0]?.manifest),
  );
  return {
    names: sources.map(({ name }) => name),
    certain: sources.every(({ id }) => id && isKind(id, HELM_REPOSITORY)),
  };
}

interface IdentityChange {
  readonly text: string;
  readonly field: FieldPath;
  readonly certain: boolean;
  readonly hint: string;
}

function* identityChanges({ before, after }: Pair, sides: readonly [Side, Side]): Iterable<IdentityChange> {
  const [old, next] = [releaseOf(before.manifest), releaseOf(after.manifest)];
  const parts = [
    ['name', 'release name', 'releaseName'],
    ['targetNamespace', 'target namespace', 'targetNamespace'],
    ['storageNamespace', 'storage namespace', 'storageNamespace'],
  ] as const;
  for (const [part, label, field] of parts) {
    if (old[part] === next[part]) continue;
    const text = `${label} changes from ${old[part]} to ${next[part]}`;
    yield { text, field: ['spec', field], certain: true, hint: `set spec.${field} to ${old[part]}` };
  }

  const { body } = after.manifest;
  const {
    names: [from, to],
    certain,
  } = chartNames({ before, after }, sides);
  if (!from || !to || from === to) return;
  if (valueAt(body, 'spec', 'upgrade', 'chartNameChangeStrategy') === 'InPlaceUpdate') return;
  yield {
    text: `chart changes from ${from} to ${to}`,
    field: objectAt(body, 'spec', 'chartRef') ? ['spec', 'chartRef'] : ['spec', 'chart', 'spec', 'chart'],
    certain,
    hint: 'set spec.upgrade.chartNameChangeStrategy to InPlaceUpdate (Flux 2.9)',
  };
}

/** Whether a HelmRelease comes to stand for another release, so that Flux uninstalls the old one. */
export function replacedRelease(
  pair: Pair,
  sides: readonly [before: Side, after: Side],
  cascade?: Cascade,
): Destruction | undefined {
  const changes = [...identityChanges(pair, sides)];
  if (changes.length === 0) return undefined;
  const isSure = changes.some((change) => change.certain);
  const waits = isSuspended(pair.after.manifest) || isSuspended(pair.after.layer.kustomization);
  return destructionOf(pair.after, {
    cause: 'release-replaced',
    effect: 'recreate',
    certain: isSure && !waits,
    field: changes[0]?.field,
    takes: lossesOf(cascade?.uninstall(pair.before, isSure && !waits) ?? [], sides[1]),
    sentences: [
      `Its ${changes.map((change) => change.text).join(', and its ')}.`,
      `${isSure ? 'Flux' : 'Unless both have the same name in Chart.yaml, Flux'} uninstalls the old release, with any volume claims and CRDs among its templates, and installs a new one.`,
      waits && 'It is suspended, so this happens when it is resumed.',
    ],
    hint: `To keep the release, ${changes.map((change) => change.hint).join(' and ')}.`,
  });
}

/** Where Helm keeps the release of a HelmRelease. */
export function storageOf({ id, manifest, layer }: Placed): string | undefined {
  const naming = ['releaseName', 'targetNamespace', 'storageNamespace'];
  if (!isKind(id, HELM_RELEASE) || naming.some((field) => isUnknown(manifest, ['spec', field]))) return undefined;
  const { name, storageNamespace } = releaseOf(manifest);
  return JSON.stringify([targetOf(layer), valueAt(manifest.body, 'spec', 'kubeConfig'), storageNamespace, name]);
}

/** Adds the HelmReleases that take over the Helm release of one that leaves without letting go of it. */
export function withTakenReleases(
  { destructions, cascade }: Removals,
  { removed }: Pairing,
  after: Side,
): Destruction[] {
  const leaving = new Map(
    removed.flatMap((old) => (isSuspended(old.manifest) ? [] : [[storageOf(old), old] as const])),
  );
  leaving.delete(undefined);
  const replaced = new Set<ObjectId>();
  const taken = (leaving.size > 0 ? after.all : []).flatMap((next) => {
    const old = leaving.get(storageOf(next));
    if (!old) return [];
    replaced.add(old.id);
    const isDeleted = cascade.has(old);
    return destructionOf(next, {
      cause: 'release-taken',
      effect: 'recreate',
      certain: false,
      sentences: [
        `It takes over the Helm release ${releaseOf(next.manifest).name} from ${old.manifest.key},`,
        isDeleted
          ? 'whose deletion uninstalls that release, with any volume claims and CRDs among its templates.'
          : "which stays in the cluster. The two undo each other's work, and deleting either uninstalls the release.",
      ],
      hint: RELEASE_ROUTE,
    });
  });
  // Retaining the old one, as for any other removal, would only leave the release with two owners.
  return [
    ...destructions.map((each) => (replaced.has(each.object) ? { ...each, hint: RELEASE_ROUTE } : each)),
    ...taken,
  ];
}
