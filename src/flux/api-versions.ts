import { formatKind, type GroupKind } from '../core/identity';
import * as kinds from './kinds';

/** For each version that is on its way out, the last Flux release that serves it. */
type Retired = Readonly<Record<string, string>>;

const UNTIL_2_7: Retired = { v1beta1: '2.6', v1beta2: '2.7' };
const UNTIL_2_8: Retired = { v1beta1: '2.6', v1beta2: '2.8' };

// latestAPIVersions in https://github.com/fluxcd/flux2/blob/v2.8.8/cmd/flux/migrate.go
const HISTORY: readonly (readonly [GroupKind, newest: string, Retired])[] = [
  [kinds.GIT_REPOSITORY, 'v1', UNTIL_2_7],
  [kinds.HELM_REPOSITORY, 'v1', UNTIL_2_7],
  [kinds.HELM_CHART, 'v1', UNTIL_2_7],
  [kinds.BUCKET, 'v1', UNTIL_2_7],
  [kinds.OCI_REPOSITORY, 'v1', { v1beta2: '2.7' }],
  [kinds.EXTERNAL_ARTIFACT, 'v1', {}],
  [kinds.ARTIFACT_GENERATOR, 'v1beta1', {}],
  [kinds.KUSTOMIZATION, 'v1', UNTIL_2_7],
  [kinds.HELM_RELEASE, 'v2', { v2beta1: '2.6', v2beta2: '2.7' }],
  [kinds.ALERT, 'v1beta3', UNTIL_2_8],
  [kinds.PROVIDER, 'v1beta3', UNTIL_2_8],
  [kinds.RECEIVER, 'v1', UNTIL_2_8],
  [kinds.IMAGE_REPOSITORY, 'v1', UNTIL_2_8],
  [kinds.IMAGE_POLICY, 'v1', UNTIL_2_8],
  [kinds.IMAGE_UPDATE_AUTOMATION, 'v1', UNTIL_2_8],
];

const BY_KIND = new Map(HISTORY.map(([kind, newest, retired]) => [formatKind(kind), { newest, retired }]));

/** The HelmRelease of Flux v1's Helm operator, which is another kind than today's. */
export const LEGACY_HELM_RELEASE = { group: 'helm.fluxcd.io', kind: 'HelmRelease' } as const;

export function isFluxGroup(group: string): boolean {
  return group.endsWith('.toolkit.fluxcd.io') || group === kinds.ARTIFACT_GENERATOR.group;
}

/** The newest version of one of Flux's kinds. */
export function newestVersion(kind: GroupKind): string | undefined {
  return BY_KIND.get(formatKind(kind))?.newest;
}

/** The last Flux release, such as `2.6`, that serves an old version of a kind. */
export function lastServedBy(kind: GroupKind, version: string): string | undefined {
  const retired = BY_KIND.get(formatKind(kind))?.retired;
  return retired && Object.hasOwn(retired, version) ? retired[version] : undefined;
}
