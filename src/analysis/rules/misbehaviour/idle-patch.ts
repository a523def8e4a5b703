import { HELM_RELEASE } from '../../../flux/kinds';
import { hasErrors, type Finding } from '../../../core/finding';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt, scalarText } from '../../../core/json';
import { amended } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { defineRule, findingOf, isWaived, warning } from '../../../core/rule';
import { didYouMean } from '../../../kubernetes/suggest';
import { sourceOf } from '../../../repository/origin';
import { candidateOf, maySelect, targetUses, type TargetUse } from '../../../repository/patch-targets';
import type { Provenance } from '../../../repository/provenance';

export const idlePatch = defineRule({
  id: 'idle-patch',
  summary: "A patch's target selects nothing, so it is dropped in silence.",
});

interface Use extends TargetUse {
  readonly cluster: string;
  readonly layer: LayerModel;
}

/**
 * What tells one patch from another, in however many builds it is met. A Kustomization may have got its patch from a
 * parent that hands it to all its children. One of those that names no object is a default, which need not apply yet.
 */
function identityOf({ settings, field, target, layer: { kustomization } }: Use): string | undefined {
  if (settings.file) return JSON.stringify([settings.file.repositoryPath, field]);
  const source = sourceOf(kustomization);
  const entry = valueAt(settings.body, ...field);
  const written = listAt((source?.document() ?? kustomization).body, 'spec', field[0]);
  const isOwn = written.some((each) => jsonEquals(valueAt(each, 'target'), valueAt(entry, 'target')));
  if (target.name === undefined && !isOwn) return undefined;
  // A copy on each layer, as from an app's defaults, is one patch too.
  const place = isOwn && target.name !== undefined && !kustomization.declared ? source?.file : undefined;
  return JSON.stringify([place, Object.entries(target).map(String), stringAt(entry, 'patch')]);
}

function hintFor({ target, missed = [], layer, settings }: Use): string {
  const built = layer.objects.find((object) => maySelect(target, candidateOf(object)));
  const written = built && sourceOf(built)?.document();
  if (built && written && !missed.includes(written))
    return `Its object joins the build only above ${settings.folder}. Move the patch there.`;
  if (built)
    return 'Patches run before a namespace, a prefix or common labels are set. Select the object as its file has it.';
  const ofKind = missed.filter((object) => maySelect({ kind: target.kind ?? null }, candidateOf(object)));
  const [key, known] = ofKind.length > 0 ? (['name', ofKind] as const) : (['kind', missed] as const);
  const wanted = stringAt(target, key) ?? '';
  const names = known.map(({ id }) => id[key]);
  const guess = names.includes(wanted) ? undefined : didYouMean(wanted, names);
  const isForChart = ofKind.length === 0 && missed.some(({ id }) => isKind(id, HELM_RELEASE));
  return (
    guess ??
    `Correct the target, or remove the patch.${isForChart ? " Only a HelmRelease's postRenderers reach its chart's objects." : ''}`
  );
}

/** A patch is idle only if it is so in every build of every cluster that has it. */
export function idlePatches(fleet: readonly (ClusterModel & { readonly provenance?: Provenance })[]): Finding[] {
  const uses = fleet.flatMap((cluster) =>
    (cluster.provenance?.builds ?? []).flatMap(({ inputs, findings }, index) => {
      const isBuilt = inputs?.top && !inputs.isUnbuildable && !hasErrors(findings);
      return (isBuilt ? targetUses(inputs) : []).map((use) => ({
        ...use,
        cluster: cluster.name,
        layer: cluster.layers[index]!,
      }));
    }),
  );
  if (!uses.some(({ missed }) => missed)) return [];
  return [...groupBy(uses, identityOf)].flatMap(([identity, same]) => {
    if (identity === undefined || !same.every(({ missed }) => missed)) return [];
    const use = same.find(({ layer }) => !isWaived({ object: layer.kustomization }, idlePatch));
    if (!use) return [];
    const { settings, target, layer, cluster } = use;
    const selector = Object.entries(target).map(([key, value]) => `${key}: ${scalarText(value)}`);
    // Its value comes from the cluster.
    if (!settings.file && selector.some((part) => part.includes('${'))) return [];
    const object = amended(layer.kustomization, {
      layer: layer.name,
      ...(settings.file && { origin: settings.origin }),
    });
    const field = [...(settings.file ? [] : ['spec']), ...use.field, 'target'];
    const message = `The target { ${selector.join(', ')} } selects no object, so kustomize drops the patch without a word.`;
    return findingOf(warning(object, message, { field, hint: hintFor(use) }), idlePatch, cluster);
  });
}
