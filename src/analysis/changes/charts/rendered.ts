import type { Unseen } from '../../../core/fleet';
import { formatId } from '../../../core/identity';
import { HELM_RELEASE } from '../../../flux/kinds';
import { together, type Steps } from '../../../repository/steps';
import type { Project } from '../../analyze';
import { withReleases } from '../../releases/render';
import type { ClusterDiff } from '../result';
import { editedGroups, editsPods, mayConcernAny, mayTakeFromAny, releaseKeys } from './reach';
import type { ChangedReleases, Version, Versions } from './selection';

function* render(versions: Versions, project: Project, keys: ReadonlySet<string>): Steps<Versions> {
  function* renderOne(version: Version | undefined, side: number): Steps<Version | undefined> {
    if (!version) return undefined;
    const { cluster, findings } = yield* withReleases(version, project, {
      only: ({ key }) => keys.has(key),
      withSkipped: side === 0,
    });
    return { ...cluster, findings: [...(version.findings ?? []), ...findings] };
  }
  const [before, after] = yield* together(versions.map(renderOne));
  return [before, after];
}

/** Only a release that has changed counts as not compared. */
function withGaps(cluster: Version, { changed, hidden }: ChangedReleases): Version {
  const unseen = cluster.unseen.filter(({ release }) => !release || changed.has(formatId(release)));
  const description = 'Its secret values differ, and no chart is rendered with those.';
  const secret = cluster.objects
    .ofKind(HELM_RELEASE)
    .filter(({ key }) => hidden.has(key))
    .map(({ id, layer = '', origin }): Unseen => ({ release: id, cause: 'ciphertext', description, layer, origin }));
  return { ...cluster, unseen: [...unseen, ...secret] };
}

const both = ([before, after]: Versions, change: (version: Version) => Version): Versions => [
  before && change(before),
  after && change(after),
];

/**
 * Compares two versions of a cluster with what their releases install. Flux does not upgrade a release that is the same
 * in both, so that is rendered only if the change may reach it. The choice goes by the files alone, never by a cache.
 */
export function* compareRendered(
  versions: Versions,
  project: Project,
  compare: (versions: Versions) => ClusterDiff,
  /** Whether the result has to show only what is lost, the new findings too, or every release. */
  extent: 'losses' | 'findings' | 'all' = 'losses',
): Steps<{ diff: ClusterDiff; sides: Versions }> {
  const all = releaseKeys(versions);
  // Flux prunes nothing when the cluster is gone.
  if (!versions[1] || all.length === 0) return { diff: compare(versions), sides: versions };

  const { changedReleases, limitersOfPods, withProviders } = require('./selection') as typeof import('./selection');
  const prepared = yield* render(versions, project, new Set());
  const changes = changedReleases(prepared);
  let chosen = withProviders(extent === 'all' ? new Set(all) : changes.changed, editedGroups(prepared), prepared);
  for (;;) {
    const keys = chosen;
    const rendered = yield* render(versions, project, keys);
    const diff = compare(both(rendered, (cluster) => withGaps(cluster, changes)));
    const isFar = mayTakeFromAny(diff) || (extent === 'findings' && mayConcernAny(diff, rendered, project));
    const reached = isFar ? all : extent === 'findings' && editsPods(diff, rendered) ? limitersOfPods(prepared) : [];
    chosen = withProviders(new Set([...keys, ...reached]), editedGroups(rendered), prepared);
    if (chosen.size > keys.size) continue;
    // The values of the others need no second look.
    const chartsOf = ({ charts = new Map() }: Version) => new Map([...charts].filter(([key]) => keys.has(key)));
    return { diff, sides: both(rendered, (cluster) => ({ ...cluster, charts: chartsOf(cluster) })) };
  }
}
