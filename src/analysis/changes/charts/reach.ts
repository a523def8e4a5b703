import { CRD, NAMESPACE, formatId, isKind } from '../../../core/identity';
import { jsonEquals } from '../../../core/json';
import { HELM_RELEASE } from '../../../flux/kinds';
import { isBuiltIn, isFluxKind } from '../../facts/kinds';
import { objectRules } from '../../rules';
import { chartFails } from '../../rules/helm/chart-fails';
import type { ClusterDiff } from '../result';
import type { Versions } from './selection';

// How far a change reaches into the releases that are the same on both sides.

export function releaseKeys(versions: Versions): string[] {
  return versions.flatMap((cluster) => cluster?.objects.ofKind(HELM_RELEASE).map(({ key }) => key) ?? []);
}

/** The API groups of the custom resources that are new or edited. A chart may hold the CRD that says what that means. */
export function editedGroups([before, after]: Versions): Set<string> {
  const custom = after?.objects.all.filter(({ id }) => !isBuiltIn(id) && !isFluxKind(id)) ?? [];
  return new Set(custom.flatMap(({ id, body }) => (jsonEquals(before?.objects.get(id)?.body, body) ? [] : id.group)));
}

/** The API groups whose CRDs change. */
export function redefinedGroups({ changes }: ClusterDiff): string[] {
  return [
    ...new Set(changes.flatMap(({ object }) => (isKind(object, CRD) ? object.name.replace(/^[^.]*\./, '') : []))),
  ];
}

/** The releases that may lose something. A Namespace or a CRD takes objects from any. */
export function releasesAtStake({ destructive }: ClusterDiff, versions: Versions): string[] {
  const lost = destructive.flatMap(({ object, takes }) => [object, ...takes.map((loss) => loss.object)]);
  if (lost.some((id) => isKind(id, NAMESPACE) || isKind(id, CRD))) return releaseKeys(versions);
  return lost.flatMap((id) => (isKind(id, HELM_RELEASE) ? formatId(id) : []));
}

/** Whether a reviewed diff has a new finding that other charts may cure. */
export function needsAllCharts({ findings = [] }: ClusterDiff, versions: Versions): boolean {
  const isLocal = (id: string): boolean => [...objectRules, chartFails].some((rule) => rule.id === id);
  return releaseKeys(versions).length > 0 && findings.some(({ rule }) => !isLocal(rule));
}
