import { FLUX_NAMESPACE } from '../../../core/fleet';
import { CRD, isKind } from '../../../core/identity';
import { jsonEquals, valueAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { HELM_RELEASE } from '../../../flux/kinds';
import { fluxOf } from '../../../flux/releases';
import { prepare, type Project } from '../../analyze';
import { isBuiltIn, isFluxKind } from '../../facts/kinds';
import { needsOf } from '../../facts/needs';
import { NAMESPACES } from '../../facts/preexisting';
import { podOf } from '../../facts/workloads';
import { objectRules } from '../../rules';
import { chartFails } from '../../rules/helm/chart-fails';
import type { ClusterDiff, ObjectChange } from '../result';
import type { Version, Versions } from './selection';

// How far a change reaches into the releases that are the same on both sides. A template can compute any name, so only
// its render shows what it names.

export function releaseKeys(versions: Versions): string[] {
  return versions.flatMap((cluster) => cluster?.objects.ofKind(HELM_RELEASE).map(({ key }) => key) ?? []);
}

/** The API groups of the custom resources that are new or edited. A chart may hold the CRD that says what that means. */
export function editedGroups([before, after]: Versions): Set<string> {
  const custom = after?.objects.all.filter(({ id }) => !isBuiltIn(id) && !isFluxKind(id)) ?? [];
  return new Set(custom.flatMap(({ id, body }) => (jsonEquals(before?.objects.get(id)?.body, body) ? [] : id.group)));
}

/** Whether any release may lose something: an object that it uses, or its custom resources. */
export function mayTakeFromAny({ destructive, changes }: ClusterDiff): boolean {
  return destructive.length > 0 || changes.some(({ change, object }) => change === 'removed' || isKind(object, CRD));
}

/** The kinds whose fields bear on other objects. */
const BEARS_ON_OTHERS =
  /^(?:Service|Gateway|Secret|ExternalSecret|Certificate|Namespace|ResourceQuota|LimitRange|StorageClass|ReferenceGrant|Kustomization|FluxInstance)$/;
/** The fields of a HelmRelease that show in its own render, or nowhere. */
const OWN_BUSINESS = /^spec\.(?:values|valuesFrom|chart|chartRef|postRenderers|commonMetadata|interval|timeout)\b/;

function bearsOnAll({ change, object, release, movedFrom, fields }: ObjectChange): boolean {
  if (change !== 'changed' || movedFrom !== undefined || BEARS_ON_OTHERS.test(object.kind)) return true;
  if (isKind(object, HELM_RELEASE)) return !fields.every(({ field }) => OWN_BUSINESS.test(field));
  if (object.kind === 'ResourceSet') return fields.some(({ field }) => !/^spec\.(?:inputs|resources)/.test(field));
  // A chart's webhook is edited with each version, but it is there as before.
  if (release) return false;
  // The rights of a release's account, and the flags of Flux's controllers.
  const isFlux = object.kind === 'Deployment' && object.namespace === FLUX_NAMESPACE;
  return isFlux || /Role|WebhookConfiguration$/.test(object.kind);
}

/** Whether an edit makes an object ask for something that is not among what has been rendered. */
function asksAnew(edited: readonly Manifest[], before: Version, after: Version, project: Project): boolean {
  if (edited.length === 0) return false;
  const { cluster, catalog } = prepare(after, project);
  return edited.some((next) =>
    needsOf(next, cluster, catalog).some(({ purpose, target, field = [] }) => {
      const isSettled =
        purpose === 'crd' || isFluxKind(target) || (purpose === 'namespace' && NAMESPACES.includes(target.name));
      const isSame = jsonEquals(valueAt(before.objects.get(next.id)?.body, ...field), valueAt(next.body, ...field));
      return !isSettled && !isSame && !cluster.objects.get(target);
    }),
  );
}

const editedIn = ({ changes }: ClusterDiff, after: Version | undefined): Manifest[] =>
  changes.flatMap(({ object }) => after?.objects.get(object) ?? []);

export const editsPods = (diff: ClusterDiff, [, after]: Versions): boolean => editedIn(diff, after).some(podOf);

/** Whether a new finding may be about any release, or may hang on one. */
export function mayConcernAny(diff: ClusterDiff, versions: Versions, project: Project): boolean {
  const [before, after] = versions;
  if (!before || !after) return false;
  return (
    before.kubernetes !== after.kubernetes ||
    fluxOf(before).version !== fluxOf(after).version ||
    diff.changes.some(bearsOnAll) ||
    // A quota counts all the Pods of its namespace.
    (editsPods(diff, versions) && after.objects.ofKind({ group: '', kind: 'ResourceQuota' }).length > 0) ||
    asksAnew(editedIn(diff, after), before, after, project)
  );
}

/** Whether a reviewed diff has a new finding that other charts may cure. */
export function needsAllCharts({ findings = [] }: ClusterDiff, versions: Versions): boolean {
  const isLocal = (id: string): boolean => [...objectRules, chartFails].some((rule) => rule.id === id);
  return releaseKeys(versions).length > 0 && findings.some(({ rule }) => !isLocal(rule));
}
