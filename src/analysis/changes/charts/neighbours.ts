import { FLUX_NAMESPACE, type PreparedChart } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { jsonEquals, textsIn, valueAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { HELM_RELEASE } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { fluxOf } from '../../../flux/releases';
import { prepare, type Project } from '../../analyze';
import { isFluxKind } from '../../facts/kinds';
import { needsOf } from '../../facts/needs';
import { NAMESPACES } from '../../facts/provider-index';
import { podOf } from '../../facts/workloads';
import { textsWith } from '../../releases/capabilities';
import type { ClusterDiff, ObjectChange } from '../result';
import { releaseKeys } from './reach';
import type { Version, Versions } from './selection';

// Which of the releases that are the same on both sides a new finding may be about, or may hang on.

/** The kinds that bear on objects which do not name them. */
const SETS_RULES =
  /^(?:Namespace|ResourceQuota|LimitRange|StorageClass|ReferenceGrant|Kustomization|FluxInstance|ResourceSet|\w+WebhookConfiguration)$/;
/** The fields of a HelmRelease that show in its own render, or nowhere. */
const OWN_BUSINESS = /^spec\.(?:values|valuesFrom|chart|chartRef|postRenderers|commonMetadata|interval|timeout)\b/;

/** To look for more in every chart would take longer than to render them. */
const MAX_NAMES = 200;

function bearsOnAll({ change, object, release, movedFrom, fields }: ObjectChange, next?: Manifest): boolean {
  if (movedFrom !== undefined) return true;
  if (isKind(object, HELM_RELEASE)) return !fields.every(({ field }) => OWN_BUSINESS.test(field));
  if (object.kind === 'ResourceSet') return fields.some(({ field }) => !/^spec\.(?:inputs|resources)/.test(field));
  if (object.kind === 'Service')
    return textsIn(next?.body ?? {}, (text) => /^(?:n|healthCheckN)odePort$/.test(text)).length > 0;
  // A chart's webhook is edited with each version, but it is there as before.
  if (release) return SETS_RULES.test(object.kind) && !(change === 'changed' && object.kind.endsWith('Configuration'));
  // The rights of a release's account, and the flags of Flux's controllers.
  const isPlatform = /Role/.test(object.kind) || (object.kind === 'Deployment' && object.namespace === FLUX_NAMESPACE);
  return isPlatform || SETS_RULES.test(object.kind);
}

const hasPart = (name: string, part: string): boolean => `-${name}-`.includes(`-${part}-`);

/** Whether a release may make or use an object of this name: it has the name in writing, or starts its names so. */
function mayName(release: Manifest, { chart, values }: PreparedChart, name: string, isTaken: boolean): boolean {
  const overrides = textsIn(values, (text) => /nameOverride$/i.test(text)).map(({ field }) =>
    valueAt(values, ...field),
  );
  const stems = [releaseOf(release).name, ...overrides, ...(isTaken ? [] : [chart.name])];
  return (
    stems.some((stem) => typeof stem === 'string' && hasPart(name, stem)) ||
    textsIn([values, valueAt(release.body, 'spec', 'postRenderers') ?? []], (text) => text.includes(name)).length > 0 ||
    textsWith(chart, name).length > 0
  );
}

/** Whether an edit makes an object ask for something that is not among what has been rendered. */
function asksAnew(edits: readonly (readonly (Manifest | undefined)[])[], after: Version, project: Project): boolean {
  const { cluster, catalog } = prepare(after, project);
  return edits.some(([old, next]) =>
    (next ? needsOf(next, cluster, catalog) : []).some(({ purpose, target, field = [] }) => {
      const isSettled =
        purpose === 'crd' || isFluxKind(target) || (purpose === 'namespace' && NAMESPACES.includes(target.name));
      const isSame = jsonEquals(valueAt(old?.body, ...field), valueAt(next!.body, ...field));
      return !isSettled && !isSame && !cluster.objects.get(target);
    }),
  );
}

export function neighboursOf({ changes }: ClusterDiff, versions: Versions, project: Project): string[] {
  const [before, after] = versions;
  if (!before || !after) return [];
  const edits = changes.map(({ object }) => versions.map((cluster) => cluster!.objects.get(object)));
  if (
    isOnAnotherPlatform(before, after) ||
    changes.some((change, index) => bearsOnAll(change, edits[index]![1])) ||
    (edits.length > 0 && asksAnew(edits, after, project))
  )
    return releaseKeys(versions);

  const releases = after.objects.ofKind(HELM_RELEASE).flatMap((release) => {
    const prepared = after.charts?.get(release.key);
    return prepared ? { release, prepared } : [];
  });
  // A name that has a release's own in it does not come from the name of a chart.
  const own = releases.flatMap(({ release, prepared }) => {
    const { name } = releaseOf(release);
    return name === prepared.chart.name ? [] : name;
  });
  const named = changes.filter(
    ({ change, object }) => change !== 'changed' || /^(?:Service|Secret|Certificate)$/.test(object.kind),
  );
  const names = [...new Set(named.flatMap(({ object }) => (isFluxKind(object) ? [] : object.name)))];
  if (names.length > MAX_NAMES) return releaseKeys(versions);
  // A quota counts all the Pods of its namespace, and a chart may bring the quota or the namespace.
  const hasPods = edits.some(([, next]) => next && podOf(next));
  const isCounted = hasPods && after.objects.ofKind({ group: '', kind: 'ResourceQuota' }).length > 0;
  const limitsPods = ({ chart }: PreparedChart): boolean =>
    ['Namespace', 'ResourceQuota', 'LimitRange'].some((kind) => textsWith(chart, `kind: ${kind}`).length > 0);
  return releases
    .filter(
      ({ release, prepared }) =>
        isCounted ||
        (hasPods && limitsPods(prepared)) ||
        names.some((name) =>
          mayName(
            release,
            prepared,
            name,
            own.some((part) => hasPart(name, part)),
          ),
        ),
    )
    .map(({ release }) => release.key);
}

function isOnAnotherPlatform(before: Version, after: Version): boolean {
  return before.kubernetes !== after.kubernetes || fluxOf(before).version !== fluxOf(after).version;
}
