import { FluxcdkError, UsageError } from '../../core/errors';
import { isExact, isInRange, isNamed, isRemote, releaseOfUser, type Pin } from '../../repository/charts/lock';
import { isCluster, type ClusterPins } from '../../repository/charts/relock';
import { notesOf, resolveCharts } from '../../output/app/resolve-charts';
import type { LockNote } from '../../repository/charts/lock-result';
import { moveTo } from './move';
import type { MoveResult, PromoteOptions, UpdateOptions } from './types';

function clusterCalled(name: string, clusters: readonly ClusterPins[]): ClusterPins {
  const found = clusters.find((cluster) => isCluster(cluster, name));
  if (found) return found;
  throw new UsageError(`There is no cluster ${name}. There are: ${clusters.map((each) => each.name).join(', ')}.`);
}

/** The remote charts that these names stand for, or without a name all. */
function chosen(clusters: readonly ClusterPins[], names: readonly string[]): Pin[] {
  const pins = clusters.flatMap((cluster) => cluster.pins).filter(isRemote);
  const unknown = names.find((name) => !pins.some((pin) => isNamed(pin, name)));
  if (unknown === undefined)
    return pins.filter((pin) => names.length === 0 || names.some((name) => isNamed(pin, name)));
  const known = [...new Set(pins.map(({ chart }) => chart.slice(chart.lastIndexOf('/') + 1)))].sort().join(', ');
  const where = clusters.map(({ name }) => name).join(', ');
  throw new UsageError(
    `No chart or release in ${where} is called ${unknown}. Those with versions are: ${known || 'none'}.`,
  );
}

const noteOn = ({ chart, user }: Pin, message: string): LockNote => ({ subject: `${chart} (${user})`, message });

function unpinned(clusters: readonly ClusterPins[]): LockNote[] {
  const message = 'Without defaults.pinVersions, the lock only decides what is checked: Flux follows the ranges.';
  return clusters.flatMap(({ name, isPinned }) => (isPinned === false ? { subject: `Cluster ${name}`, message } : []));
}

export async function update({ charts = [], cluster, dryRun }: UpdateOptions = {}): Promise<MoveResult> {
  const wanted = charts.map((text) => {
    const [, name = text, version] = /^(.+)@([^@/]*)$/.exec(text) ?? [];
    if (version === undefined || isExact(version)) return { name, version };
    throw new UsageError(`${text} needs an exact version after the @, such as 1.2.3. A range belongs in the code.`);
  });
  const clusters = await resolveCharts({}, { network: true, move: { charts: wanted, cluster } });
  const moved = cluster === undefined ? clusters : [clusterCalled(cluster, clusters)];
  const names = wanted.map(({ name }) => name);
  const fixed = chosen(moved, names)
    .filter((pin) => names.length > 0 && pin.wanted === undefined)
    .map((pin) => noteOn(pin, `It asks for exactly ${pin.version}. Give it a range, or change that version.`));
  const leftOut = [...notesOf(moved, 'leftOut'), ...fixed, ...unpinned(moved)];
  return { ...(await moveTo(clusters, dryRun)), leftOut };
}

export async function promote({ from, to, charts = [], dryRun }: PromoteOptions): Promise<MoveResult> {
  const clusters = await resolveCharts({}, { network: false });
  const [source, target] = [clusterCalled(from, clusters), clusterCalled(to, clusters)];
  if (source === target) throw new UsageError(`${from} and ${to} are the same cluster.`);
  const [missing] = notesOf([source, target], 'missing');
  if (missing) throw new FluxcdkError(`${missing.subject}. ${missing.message}`);

  const leftOut = [...notesOf([target], 'leftOut'), ...unpinned([target])];
  const refused: string[] = [];
  const promoted = new Map<Pin, Pin>();
  for (const pin of chosen([target], charts)) {
    const all = source.pins.filter(({ chart }) => chart === pin.chart);
    const same = all.filter(({ user }) => releaseOfUser(user) === releaseOfUser(pin.user));
    const [model, ...others] = same.length > 0 ? same : all;
    const { version = '', digest, manifest } = model ?? {};
    if (!model) leftOut.push(noteOn(pin, `${source.name} does not have this chart.`));
    else if (others.some((other) => other.version !== version))
      leftOut.push(noteOn(pin, `${source.name} has several versions of it, and none by this release's name.`));
    else if (version === pin.version) continue;
    else if (pin.wanted && isInRange(version, pin.wanted)) promoted.set(pin, { ...pin, version, digest, manifest });
    else refused.push(`  ${releaseOfUser(pin.user)} asks for ${pin.wanted ?? pin.version}, not ${version}.`);
  }
  if (refused.length > 0) {
    const problem = `${target.name} does not take every version of ${source.name}, so nothing is promoted.`;
    throw new FluxcdkError([problem, ...refused, 'Change that first, or name the charts to promote.'].join('\n'));
  }
  const next = clusters.map((each) => ({ ...each, pins: each.pins.map((pin) => promoted.get(pin) ?? pin) }));
  return { ...(await moveTo(next, dryRun)), leftOut };
}
