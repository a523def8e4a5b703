import { FluxcdkError } from '../../core/errors';
import { hasErrors } from '../../core/finding';
import { groupBy, uniqueBy } from '../../core/object-set';
import { SynthError } from '../synth-error';
import { relock, type ClusterPins, type RelockOptions } from '../../repository/charts/relock';
import { provenanceOf } from '../../repository/provenance';
import { readRepository, type ReadOptions } from '../../repository/read';
import { loadSettings } from '../../repository/settings/settings';
import { runSteps } from '../../repository/steps';
import { runApp } from './run-app';
import type { LockNote } from '../../repository/charts/lock-result';

/** An app is asked itself, since its tree may be out of date, and synth may need the new lock to write it. */
async function clustersOf(options: ReadOptions, how: RelockOptions): Promise<readonly ClusterPins[]> {
  const isPlain = !options.entries?.length && !options.root && !options.sources && !options.network;
  if (isPlain && loadSettings().app) {
    const { findings, locks = [] } = await runApp({ mode: 'print', lock: how });
    if (hasErrors(findings)) throw new SynthError(findings);
    return locks;
  }
  const { fleet } = await readRepository(options);
  const clusters = fleet.clusters.map((cluster) => provenanceOf(cluster).charts);
  return runSteps(relock(clusters, how));
}

/** One cause is told once, however many releases it hits. */
function describe(problems: readonly LockNote[]): string {
  const causes = [...groupBy(problems, ({ message }) => message)].map(([message, notes]) => {
    const releases = [...new Set(notes.map(({ subject }) => subject))];
    const more = releases.length > 1 ? ` and ${releases.length - 1} more` : '';
    return `${releases[0]}${more}\n${message.replace(/^/gm, '  ')}`;
  });
  return ['Not every chart can be read, so the lock stays as it was.', ...causes].join('\n\n');
}

export const notesOf = (clusters: readonly ClusterPins[], list: 'problems' | 'missing' | 'leftOut'): LockNote[] =>
  uniqueBy(
    clusters.flatMap((cluster) => cluster[list]),
    (note) => JSON.stringify(note),
  );

/** What each cluster needs of its lock. It fails if a chart cannot be read. */
export async function resolveCharts(options: ReadOptions, how: RelockOptions): Promise<readonly ClusterPins[]> {
  const clusters = await clustersOf(options, how);
  const problems = notesOf(clusters, 'problems');
  if (problems.length > 0) throw new FluxcdkError(describe(problems));
  return clusters;
}
