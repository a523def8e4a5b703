import { listAt, stringAt } from '../../core/json';
import { KUSTOMIZATION } from '../../flux/kinds';
import { waitsForAll } from '../facts/kinds';
import type { Lag } from './mixed-states';
import { counterpart } from './pairs';
import type { Side } from './side';
import { haveOneSource, type Waits } from './waits';

const RETAIN = 'retain() on it (in YAML, the annotation kustomize.toolkit.fluxcd.io/prune: disabled)';

/** Flux goes by what is in the cluster, so protection must be there before the change is. */
function twoCommits(goal: string, protection: string, change: string): string {
  return `${goal}, use two commits: first ${protection}; then, once Flux has applied that, ${change}.`;
}

export const REMOVAL_ROUTE = twoCommits('To leave it in the cluster', RETAIN, 'remove it');

export const MOVE_ROUTE = twoCommits('To move it safely', RETAIN, 'move it');

/** Flux Operator does not read kustomize-controller's annotation, which is what retain() sets. */
export const SET_ROUTE = twoCommits(
  'To keep what a ResourceSet made',
  'the annotation fluxcd.controlplane.io/prune: disabled in its template or commonMetadata',
  'make this change',
);

/** Flux skips the whole apply of such an object, so an annotation that is added later never reaches it. */
export const SKIPPED_ROUTE = twoCommits(
  'Flux does not update this object, so only its layer can protect it. To keep it',
  'retain() on the layer that it leaves (in YAML, prune: false)',
  'take the object out, with the layer still retained',
);

/**
 * A suspended HelmRelease is deleted without an uninstall: reconcileDelete in
 * https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/controller/helmrelease_controller.go
 */
export const RELEASE_ROUTE = twoCommits(
  'To hand its Helm release to another HelmRelease',
  'spec.suspend: true on the old one, with no retain()',
  'replace it with the new one',
);

export const LAYER_ROUTE = twoCommits(
  'To keep its objects',
  'retain() on the layer (in YAML, prune: false and no deletionPolicy but Orphan)',
  'rename, move or remove the layer, with that protection still on it',
);

export const MIGRATION_ROUTE =
  'Before this is merged, run `flux migrate -f .` on the repository and commit that, then `flux migrate` on the cluster.';

export const CHART_ROUTE = twoCommits(
  'To keep it',
  'the annotation helm.sh/resource-policy: keep on it, through the values or a post-renderer',
  'make this change',
);

export const CRD_ROUTE =
  'Undo the edit. To retire a version, keep it listed with served: false until its objects are migrated and it has left status.storedVersions. Force would delete every resource of the kind.';

/** How to make a change without the mixed states that come of these lags. */
export function routeAround(lags: readonly Lag[], before: Side, waits: Waits): string {
  return [...new Set(lags.map((lag) => routeOf(lag, before, waits)))].join(' ');
}

function routeOf({ layer, what, writer }: Lag, before: Side, waits: Waits): string {
  if (what === 'spec' && !writer) return LAYER_ROUTE;
  if (what === 'inputs') return twoCommits('To move an input', 'add it in its new place', 'take it out of the old one');
  if (layer.parent === undefined || (what === 'variables' && writer === layer)) {
    return twoCommits(
      `Layer ${layer.name} applies its own settings. To change them`,
      'the new settings, with files that work under both',
      'change the files',
    );
  }
  const canWait =
    (what === 'spec' || what === 'variables') &&
    writer &&
    counterpart(writer, before) &&
    haveOneSource(layer.kustomization, writer.kustomization) &&
    writer.parent !== layer.name &&
    !waits.specWaits(writer.kustomization, layer);
  if (!canWait) {
    return `To hold layer ${layer.name} back, use three commits, each once Flux has applied the last: spec.suspend: true on it; this change; and the end of the suspension.`;
  }
  const steps = [`add ${writer.name} to the dependsOn of layer ${layer.name}`];
  // The two would wait for each other.
  if (writer.name === layer.parent && waitsForAll(writer.kustomization))
    steps.push(`set spec.wait: false on layer ${writer.name}`);
  const checks = listAt(writer.kustomization.body, 'spec', 'healthChecks');
  if (
    checks.some(
      (check) =>
        stringAt(check, 'kind') === KUSTOMIZATION.kind && stringAt(check, 'name') === layer.kustomization.id.name,
    )
  )
    steps.push(`take it out of the healthChecks of layer ${writer.name}`);
  return twoCommits(
    'To make the layer wait',
    steps.join(', and '),
    'make this change, with the dependency still in place',
  );
}
