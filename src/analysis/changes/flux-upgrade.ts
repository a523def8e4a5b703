import { isFluxGroup, lastServedBy, newestVersion } from '../../flux/api-versions';
import { surelyBehaves } from '../../flux/behaviour';
import { remoteLayers } from '../../flux/installation';
import { FLUX_KINDS } from '../../flux/kinds';
import { instancesAmong } from '../../repository/instances';
import { fluxOf, isStated } from '../../flux/releases';
import { hasPolicy } from '../../flux/stages';
import { formatId } from '../../core/identity';
import { valueAt } from '../../core/json';
import type { FluxModel } from '../../core/platform';
import { compareReleases, minorOf } from '../../core/version';
import { destructionOf } from './destruction';
import { counterpart } from './pairs';
import { ignoredBy, isPermanent, prunes } from './policy';
import type { Destruction } from './result';
import { MIGRATION_ROUTE } from './routes';
import type { Placed, Side } from './side';

const verdict = { cause: 'flux-upgrade', effect: 'reject' } as const;
const newestMinor = ({ releases }: FluxModel): string => minorOf(releases.at(-1)!);

/** What fails when a cluster goes to another minor of Flux. */
export function brokenByUpgrade(before: Side, after: Side): Destruction[] {
  if (!before.cluster || !after.cluster || !after.entry) return [];
  const [old, next] = [fluxOf(before.cluster), fluxOf(after.cluster)];
  const [from, to] = [newestMinor(old), newestMinor(next)];
  // Where the base did not say what it ran, the commit may only be saying so.
  if (from === to || !isStated(old) || !isStated(next)) return [];
  const { entry } = after;
  const { id, key } = entry.kustomization;
  const holder = next.found && after.find(formatId(next.found.holder))[0];
  const subject: Placed = holder ?? { manifest: entry.kustomization, layer: entry, id, key, target: '' };
  const [instance] = instancesAmong([subject.manifest]);
  const step = `Flux goes from ${old.version} to ${next.version}.`;

  if (compareReleases(to, from) < 0) {
    const sentences = [step, `Flux Operator refuses to go down a minor, so where ${from} runs, the instance fails.`];
    const hint = `Keep ${from} in the range. To go back, uninstall Flux and install it anew.`;
    const field = instance && [...instance.field, 'distribution', 'version'];
    const certain = old.releases.length === 1;
    return instance ? [destructionOf(subject, { ...verdict, certain, sentences, hint, field })] : [];
  }

  const goes = (last: string | undefined): boolean =>
    last !== undefined && compareReleases(from, last) <= 0 && compareReleases(last, to) < 0;
  const remote = remoteLayers(after.cluster.layers);
  const stranded = after.all
    .filter(({ id: own, layer }) => isFluxGroup(own.group) && !remote.has(layer.name))
    .filter(({ id: own, manifest }) => goes(lastServedBy(own, manifest.version)))
    .map((object) =>
      destructionOf(object, {
        ...verdict,
        certain: compareReleases(next.releases[0]!, lastServedBy(object.id, object.manifest.version)!) > 0,
        field: ['apiVersion'],
        sentences: [step, `${to} no longer serves ${object.manifest.version}, so layer ${object.layer.name} fails.`],
        hint: `Move it to ${object.id.group}/${newestVersion(object.id)} in an earlier commit.`,
      }),
    );

  // CRDs in the repository are compared as any others, and the operator migrates what is stored after each upgrade.
  const isSkip = Number(to.slice(2)) - Number(from.slice(2)) > 1;
  if (instance && !isSkip && valueAt(instance.spec, 'migrateResources') !== false) return stranded;
  const stored = FLUX_KINDS.filter(
    (kind) => !after.crdOf(kind) && before.cluster!.objects.ofKind(kind).length > 0,
  ).flatMap((kind) =>
    ['v1beta1', 'v1beta2', 'v2beta1', 'v2beta2']
      .filter((version) => goes(lastServedBy(kind, version)))
      .map((version) => `${kind.kind} ${version}`),
  );
  if (stored.length === 0) return stranded;
  const sentences = [
    step,
    `The new CRDs drop ${stored.join(', ')}, and a cluster that has ever stored one of these refuses them.`,
  ];
  return [destructionOf(subject, { ...verdict, certain: false, sentences, hint: MIGRATION_ROUTE }), ...stranded];
}

/** An object that cannot be deleted stays in the inventory of a later Flux, so its layer never gets past pruning. */
export function stuckInInventory(old: Placed, after: Side): Destruction | undefined {
  if (!isPermanent(old.manifest) || !after.cluster || !surelyBehaves(fluxOf(after.cluster), 'retriesPruning'))
    return undefined;
  const layer = counterpart(old.layer, after);
  if (!layer || !prunes(layer.kustomization) || after.gaps.has(layer.name)) return undefined;
  if (hasPolicy(old.manifest, 'prune', 'disabled') || ignoredBy(old.manifest)) return undefined;
  return destructionOf(old, {
    cause: 'pruned',
    effect: 'reject',
    certain: true,
    sentences: [
      `The API server refuses to delete this Namespace. Flux tries again each time, so layer ${layer.name} never becomes ready.`,
    ],
    hint: 'Keep it, and first commit the annotation kustomize.toolkit.fluxcd.io/prune: disabled on it.',
  });
}
