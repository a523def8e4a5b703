import type { ClusterModel } from '../../../core/fleet';
import { formatId, isKind } from '../../../core/identity';
import { jsonEquals, listAt, objectAt, stringAt, valueAt, type JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { behaves } from '../../../flux/behaviour';
import { hasGate } from '../../../flux/flags';
import { HELM_CHART, HELM_RELEASE, HELM_REPOSITORY } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import { fluxOf } from '../../../flux/releases';
import { isSuspended } from '../../facts/kinds';
import type { Pair } from '../pairs';
import { whyNotUpdated } from '../policy';
import type { Placed, Side } from '../side';

/** The spec of a release's HelmChart. With an OCIRepository or an artifact there is none, and each new digest counts. */
function chartSpecOf({ manifest, target }: Placed, side: Side): JsonValue | undefined {
  const chart = referencesOf(manifest).find((reference) => isKind(reference.target, HELM_CHART))?.target;
  const holder = chart
    ? side.find(target + formatId(chart))[0]?.manifest.body
    : valueAt(manifest.body, 'spec', 'chart');
  return valueAt(holder, 'spec');
}

/**
 * Flux knows a chart by its name and version: VerifyRelease in
 * https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/verify.go
 */
function whyChartStays({ before, after }: Pair, sides: readonly [Side, Side]): string | undefined {
  const [old, next] = [sides[0].chartOf(before)?.chart, sides[1].chartOf(after)?.chart];
  if (!old || !next || old.digest === next.digest || old.name !== next.name || old.version !== next.version)
    return undefined;
  const specs = [chartSpecOf(before, sides[0]), chartSpecOf(after, sides[1])];
  const isFromGit = stringAt(specs[1], 'sourceRef', 'kind') !== HELM_REPOSITORY.kind;
  // Flux adds the source's revision to the version, and with valuesFiles the HelmChart's generation.
  const movesOn = (spec: JsonValue | undefined): boolean =>
    spec === undefined ||
    (isFromGit && stringAt(spec, 'reconcileStrategy') === 'Revision') ||
    (listAt(spec, 'valuesFiles').length > 0 && !jsonEquals(specs[0], specs[1]));
  if (specs.some(movesOn)) return undefined;
  const cure = isFromGit ? ', or the release sets reconcileStrategy: Revision' : '';
  return `edits to the chart ${next.name} are not applied until it gets a new version${cure}`;
}

/** Why Flux does not upgrade a release as the repository now has it. */
export function whyHeld(pair: Pair, sides: readonly [Side, Side]): string | undefined {
  const { manifest, layer } = pair.after;
  const isEdited = !jsonEquals(pair.before.manifest.body, manifest.body);
  const setting = isEdited ? whyNotUpdated(manifest) : undefined;
  if (setting) return `not applied: its release has ${setting}`;
  if (isSuspended(manifest)) return 'not applied until its release is resumed';
  if (isEdited && isSuspended(layer.kustomization)) return `not applied until layer ${layer.name} is resumed`;
  return whyChartStays(pair, sides);
}

/**
 * Why an upgrade leaves a CRD of `crds/` as it is. The default policy creates it, which is an update only under
 * server-side apply: https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/crds.go
 */
export function whyCrdStays({ body }: Manifest, exists: boolean, cluster: ClusterModel): string | undefined {
  const cure = 'Set spec.upgrade.crds to CreateReplace';
  const policy = stringAt(body, 'spec', 'upgrade', 'crds');
  if (policy === 'Skip') return `not applied: the release skips crds/ on an upgrade. ${cure}`;
  const mode = stringAt(body, 'spec', 'upgrade', 'serverSideApply');
  if (policy === 'CreateReplace' || !exists || mode === 'enabled') return undefined;
  const byDefault =
    behaves(fluxOf(cluster), 'helmAppliesOnServer') && !hasGate(cluster, HELM_RELEASE, 'UseHelm3Defaults');
  return mode === 'disabled' || !(valueAt(body, 'spec', 'install', 'serverSideApply') ?? byDefault)
    ? `not applied: Helm does not upgrade what comes from crds/. ${cure}`
    : `applied only if the release uses server-side apply, which one from before Flux 2.8 does not. ${cure}`;
}

/** Whether a failed upgrade ends in an uninstall. */
export function uninstallsOnFailure({ body }: Manifest, cluster: ClusterModel): boolean {
  const upgrade = valueAt(body, 'spec', 'upgrade');
  const strategy = stringAt(upgrade, 'strategy', 'name');
  if (strategy ? strategy === 'RetryOnFailure' : hasGate(cluster, HELM_RELEASE, 'DefaultToRetryOnFailure'))
    return false;
  const { strategy: remedy, retries = 0, remediateLastFailure } = objectAt(upgrade, 'remediation') ?? {};
  return remedy === 'uninstall' && (retries !== 0 || remediateLastFailure === true);
}
