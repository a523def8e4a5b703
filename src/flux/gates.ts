import type { FluxModel } from '../core/platform';
import { compareReleases } from '../core/version';

const CACHE = 'CacheSecretsAndConfigMaps ObjectLevelWorkloadIdentity';
const APPLIERS = `${CACHE} AdditiveCELDependencyCheck ExternalArtifact CancelHealthCheckOnNewRevision DisableConfigWatchers DirectSourceFetch`;

/**
 * The feature gates of each controller in Flux 2.8 and 2.9, as `name` or `name@first release`. From
 * https://github.com/fluxcd/kustomize-controller/blob/v1.9.4/internal/features/features.go, and that file of the others.
 */
const GATES: Readonly<Record<string, string>> = {
  'source-controller': CACHE,
  'kustomize-controller': `${APPLIERS} DisableStatusPollerCache DisableFailFastBehavior StrictPostBuildSubstitutions GroupChangeLog MigrateAPIVersion@2.8.6`,
  'helm-controller': `${APPLIERS} DetectDrift CorrectDrift AllowDNSLookups OOMWatch AdoptLegacyReleases DisableChartDigestTracking UseHelm3Defaults DefaultToRetryOnFailure@2.8.2`,
  'notification-controller': `${CACHE} DisableConfigWatchers`,
  'image-reflector-controller': `${CACHE} FluxStorage@2.9.0`,
  'image-automation-controller': `${CACHE} GitForcePushBranch GitShallowClone GitAllBranchReferences GitSparseCheckout`,
  'source-watcher': 'DirectSourceFetch',
};

/** The gates that a controller has in the newest release that could be running, and when each of the others came. */
export function gatesOf(controller: string, { releases }: FluxModel): { known: string[]; later: Map<string, string> } {
  const gates = (GATES[controller] ?? '').split(' ').map((gate) => `${gate}@2`.split('@', 2) as [string, string]);
  const later = new Map(gates.filter(([, since]) => compareReleases(releases.at(-1)!, since) < 0));
  return { known: gates.map(([name]) => name).filter((name) => !later.has(name)), later };
}
