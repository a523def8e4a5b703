import { isFluxGroup, lastServedBy } from '../../../flux/api-versions';
import { describeFlux, fluxOf, isNewerThanKnown } from '../../../flux/releases';
import type { ClusterModel } from '../../../core/fleet';
import { formatApiVersion } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import { compareReleases } from '../../../core/version';
import type { Catalog } from '../../../kubernetes/catalog';
import {
  addedIn,
  isNewerKubernetes,
  isTooEarly,
  kubernetesOf,
  mayBeEnabled,
  removedIn,
} from '../../../kubernetes/releases';
import { error, warning, type Problem, type Rule } from '../rule';
import { mismatchOf, type Mismatch } from './api-version';
import { isFluxKnown } from './by-version';
import { unmatchedKinds } from './pass';

const field = ['apiVersion'];
const PARTLY_CHECKED =
  'Only their metadata and the types and choices of their fields were checked. `flux migrate -f .` brings them up to date.';
const OLDER_FLUX = `These have API versions that Flux has dropped, and the repository does not say which Flux runs.\n${PARTLY_CHECKED}`;
const UNCHECKED = 'There is no schema for it, so only its metadata was checked.';

/** A stable API that the cluster's Kubernetes does not have yet. */
function tooEarly(object: Manifest, cluster: ClusterModel): Problem | undefined {
  if (!isTooEarly(object, cluster)) return undefined;
  const apiVersion = formatApiVersion(object.id.group, object.version);
  const added = addedIn(apiVersion, object.id.kind);
  const message = `Kubernetes serves ${object.id.kind} in ${apiVersion} from ${added} on, and the cluster runs ${cluster.kubernetes}.`;
  return error(object, message, { field, hint: "Upgrade the cluster first, then raise its Cluster's `kubernetes`." });
}

/** A version that our schemas lack is an error, unless the cluster's own release serves it, or may. */
function judged(object: Manifest, { message, hint }: Mismatch, cluster: ClusterModel, catalog: Catalog): Problem {
  const { id, version } = object;
  const doubt = (why: string): Problem => warning(object, `${message}\n${why}`, { field, hint });
  const certain = error(object, message, { field, hint });
  const kubernetes = kubernetesOf(cluster);
  const removed = removedIn(formatApiVersion(id.group, version), id.kind);
  if (removed !== undefined)
    return compareReleases(kubernetes, removed) < 0 ? doubt(`${kubernetes} still serves it. ${UNCHECKED}`) : certain;

  const definition = catalog.get(id);
  if (definition?.bundled === undefined || !/^v\d+(?:(?:alpha|beta)\d+)?$/.test(version)) return certain;
  const isOlder = (other: { name: string }): boolean =>
    Number.parseInt(version.slice(1)) > Number.parseInt(other.name.slice(1));
  if (!isFluxGroup(id.group)) {
    if (mayBeEnabled(id, version, kubernetes))
      return doubt(`${kubernetes} serves it only where its API server is told to. ${UNCHECKED}`);
    return isNewerKubernetes(cluster) && definition.versions.every(isOlder)
      ? doubt(`The cluster runs ${kubernetes}, which may. ${UNCHECKED}`)
      : certain;
  }

  const flux = fluxOf(cluster);
  const last = lastServedBy(id, version);
  if (last === undefined)
    return isNewerThanKnown(flux) ? doubt(`The cluster runs ${flux.version}, which may. ${UNCHECKED}`) : certain;
  // A repository without Flux's CRDs need not say which Flux it runs.
  if (!isFluxKnown(cluster, object))
    return object.layer === undefined ? certain : { ...certain, severity: 'warning', facts: { summary: OLDER_FLUX } };
  if (compareReleases(flux.releases[0]!, last) <= 0) {
    const summary = `These have API versions that Flux ${flux.version} serves, and a later one drops.\n${PARTLY_CHECKED}`;
    return { ...doubt(`${flux.version} still serves it. ${UNCHECKED}`), facts: { summary } };
  }
  return flux.from === 'default'
    ? certain
    : error(object, `${message}\nThe cluster runs ${describeFlux(flux)}.`, { field });
}

export const wrongApiVersion: Rule = {
  id: 'wrong-api-version',
  summary: 'A known kind has a version that the cluster does not serve, no group, or the wrong group.',
  inCharts: true,
  *check(cluster, context) {
    const { catalog } = context;
    for (const objects of unmatchedKinds(context)) {
      const mismatch = mismatchOf(objects[0], catalog);
      for (const object of objects) {
        const problem = tooEarly(object, cluster) ?? (mismatch && judged(object, mismatch, cluster, catalog));
        if (problem) yield problem;
      }
    }
  },
};
