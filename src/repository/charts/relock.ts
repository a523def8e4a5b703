import { HELM_RELEASE } from '../../flux/kinds';
import type { Manifest } from '../../core/manifest';
import { formatLocation } from '../../core/origin';
import { together, type Steps } from '../steps';
import type { Charts, Resolved } from './charts';
import { clusterOfUser, isNamed, isRemote, type Pin } from './lock';
import type { LockNote } from './lock-result';
import { ChartStore } from './store';

/** What one cluster needs of its lock. It is plain data, since an app sends it from its own process. */
export interface ClusterPins {
  /** The lock's absolute path. */
  readonly file: string;
  /** The cluster, as the lock names it. */
  readonly cluster: string;
  /** Its name in the app or the repository. */
  readonly name: string;
  /** Whether an app writes it with the locked versions. */
  readonly isPinned?: boolean;
  readonly pins: readonly Pin[];
  /** Why a chart cannot be read. The lock then stays as it is. */
  readonly problems: readonly LockNote[];
  /** The charts that are not in the lock, when none may be fetched. */
  readonly missing: readonly LockNote[];
  /** The charts that cannot be known or fetched from here. */
  readonly leftOut: readonly LockNote[];
}

/** A cluster goes by its name or its folder. */
export const isCluster = ({ name, cluster }: Pick<ClusterPins, 'name' | 'cluster'>, given: string): boolean =>
  given === name || given.replace(/^\.\/|\/$/g, '') === cluster;

function noteOn({ id, origin }: Manifest, ...sentences: (string | undefined)[]): LockNote {
  const place = origin.locate();
  const subject = `HelmRelease ${id.namespace}/${id.name}${place ? ` (${formatLocation(place)})` : ''}`;
  return { subject, message: sentences.filter(Boolean).join('\n') };
}

export interface RelockOptions {
  readonly network: boolean;
  /** The charts to move, or with none all: each to its `version`, or else to the latest in its range. */
  readonly move?: {
    readonly charts: readonly { readonly name: string; readonly version?: string }[];
    readonly cluster?: string;
  };
}

/** A release's pins, and what kept its chart from being read. */
function* resolve(release: Manifest, charts: Charts, store: ChartStore, move: RelockOptions['move']): Steps<Resolved> {
  const { cluster, lock, lockName } = charts.context;
  const current = yield* charts.resolve(release, store);
  if (!move || !isCluster({ name: cluster.name, cluster: lockName }, move.cluster ?? lockName)) return current;
  const moving = current.pins.flatMap((pin) => {
    const chosen = move.charts.find(({ name }) => isNamed(pin, name));
    const isFree = (chosen?.version ?? pin.wanted) !== undefined && isRemote(pin);
    return isFree && (chosen || move.charts.length === 0)
      ? { chart: pin.chart, user: pin.user, version: chosen?.version }
      : [];
  });
  if (moving.length === 0) return current;
  const staying = lock.filter((pin) => !moving.some(({ chart }) => chart === pin.chart));
  return yield* charts.resolve(release, store, [...staying, ...moving.filter(({ version }) => version)]);
}

/** Works out each cluster's pins. Versions that still fit are kept, unless they are to move. */
export function relock(clusters: readonly Charts[], { network, move }: RelockOptions): Steps<ClusterPins[]> {
  const store = new ChartStore(network);
  function* pinsOf(charts: Charts): Steps<ClusterPins> {
    const { cluster, lock, lockPath, lockName } = charts.context;
    const releases = cluster.objects.ofKind(HELM_RELEASE).filter(({ helm }) => !helm);
    const results = yield* together(releases.map((release) => resolve(release, charts, store, move)));
    const [problems, missing, leftOut]: [LockNote[], LockNote[], LockNote[]] = [[], [], []];
    const settled = new Set<string>();
    const unsettled = new Set<string>();
    for (const [index, { problem }] of results.entries()) {
      const release = releases[index]!;
      (problem ? unsettled : settled).add(charts.userOf(release));
      if (!problem) continue;
      if (problem.status === 'failed') problems.push(noteOn(release, problem.message, problem.hint));
      else if (problem.cause === 'not-locked') missing.push(noteOn(release, problem.description));
      else if (problem.cause === 'other-source' || problem.cause === 'unknown')
        leftOut.push(noteOn(release, problem.description));
      else if (problem.cause !== 'not-cached') problems.push(noteOn(release, problem.description));
    }
    for (const { cause, layer, description } of cluster.unseen) {
      if (cause === 'build-failed') leftOut.push({ subject: `The releases of layer ${layer}`, message: description });
    }
    // A release in a part that cannot be read from here may well be there still.
    const isWhole = cluster.unseen.every(({ cause }) => cause === 'ciphertext');
    const fresh = results.flatMap(({ pins }) => pins);
    const kept = lock.filter(({ chart, user }) => {
      const release = user.replace(/@[^/]*$/, '');
      if (clusterOfUser(user) !== lockName || fresh.some((pin) => pin.user === user && pin.chart === chart))
        return false;
      return isWhole ? unsettled.has(release) : !settled.has(release);
    });
    return {
      file: lockPath,
      cluster: lockName,
      name: cluster.name,
      pins: [...fresh, ...kept],
      problems,
      missing,
      leftOut,
    };
  }
  return together(clusters.map(pinsOf));
}
