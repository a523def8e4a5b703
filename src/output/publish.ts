import * as path from 'node:path';
import { FluxcdkError } from '../core/errors';
import { hasErrors } from '../core/finding';
import type { NotChecked } from '../core/fleet';
import { fileFinding } from '../core/rule';
import { atLevels, type Analysis } from '../analysis/analyze';
import { foreignFile } from '../analysis/rules/synth';
import { isInside } from '../core/system/paths';
import { STATE_FILE, filesOf, readState } from '../repository/state-file';
import { inCluster, type OutputFile } from './build';
import { followMoves, planChanges, recordOf, type Changes } from './changes';
import { checkOutputFolder, type Places } from './conflicts';
import { Disk } from './disk';
import { describeChanges } from './drift';
import { checkEntryFolder, checkListedResources, checkGitIgnore } from './entry-folder';
import { History } from './history';
import { LAYERS_FILE } from './layout';
import { whileLocked } from './lock';
import { checkHandEdits, checkInputs, listedFiles } from './protect';
import type { SynthReply, SynthRequest } from './protocol';
import type { Layout } from './review';
import { HEADER } from './text';
import { isStateCurrent, isStateEnough, planOf, writeOutput, writeTree } from './write';

/** Compares a layout with the disk and, unless there is an error or the mode forbids it, writes it. */
export function publish(
  layout: Layout,
  places: Places,
  { mode, overwrite, trial }: Pick<SynthRequest, 'mode' | 'overwrite' | 'trial'>,
  extra: readonly OutputFile[],
): SynthReply {
  const { root, outdir, settings, inputs } = places;
  const outputs = [...layout.clusters.map(({ stream }) => stream), ...layout.charts, ...extra];
  const output = new Disk(outdir);
  const builds = layout.clusters.map(({ build }) => build);
  const findings = [...layout.findings, ...checkOutputFolder(builds, places)];
  const notChecked = [...layout.notChecked];
  const failed = (): boolean => hasErrors(atLevels(findings, settings));
  const reply = (more: Partial<SynthReply> = {}): SynthReply => ({
    findings: atLevels(findings, settings),
    notChecked,
    changes: [],
    outputs: [
      ...outputs.map((file) => output.absolute(file.path)),
      ...[...inputs].filter((file) => isInside(outdir, file)),
    ],
    owned: [],
    streams: [],
    clusters: [...builds.map(({ model }) => model.name), ...(layout.skipped ?? [])],
    ...more,
  });

  for (const file of outputs) {
    const obstacle = output.obstacleTo(file.path);
    const message = `This is in the way of ${file.path}.`;
    if (obstacle) findings.push(fileFinding(foreignFile, message, { file: output.shown(obstacle.path) }));
  }
  if (mode === 'write' && inputs.size > 0) {
    const replaced = outputs.filter((file) => !output.holds(file.path, file.content)).map((file) => file.path);
    findings.push(...checkInputs(replaced, inputs, output));
  }
  if (failed()) return reply();
  if (mode === 'print') return reply({ streams: streamsOf(layout) });

  if (layout.clusters.length === 0) {
    // It has nothing to change in the tree, but warns of the clusters that are there.
    findings.push(...planChanges([], readState(root), new Disk(root), layout.skipped).findings);
    // With no committed tree, the output folder is all that there is to check.
    const write = layout.charts.filter((file) => !output.holds(file.path, file.content));
    const changes = describeChanges({ write, remove: [] }, output, mode === 'check');
    if (mode === 'write' && !trial) writeOutput(outputs, output);
    return reply({ changes });
  }

  const run = (scratch?: string): SynthReply => {
    const disk = new Disk(root);
    const history = new History(disk, layout.skipped);
    if (scratch && layout.skipped?.length && history.merge)
      throw new FluxcdkError('A merge is still to be finished, and that takes all clusters. Leave out --cluster.');
    const changes = compare(layout, history, disk, settings);
    notChecked.push(...changes.notChecked);
    findings.push(
      ...changes.findings,
      ...checkInputs([...changes.write.map((file) => file.path), ...changes.remove], inputs, disk),
      ...(changes.remove.length > 0 ? checkInputs(changes.remove, listedFiles(layout.clusters, disk), disk) : []),
      ...(overwrite ? [] : checkHandEdits(changes, disk, history, mode === 'check')),
    );
    if (failed()) return reply();
    const state =
      isStateCurrent(changes, disk) || (mode === 'check' && isStateEnough(changes, disk))
        ? []
        : [{ path: STATE_FILE, content: changes.stateText, objects: [] }];
    const described = describeChanges({ ...changes, write: [...changes.write, ...state] }, disk, mode === 'check');
    if (scratch) {
      writeOutput(outputs, output);
      writeTree(changes, disk, scratch);
    }
    const owned = [STATE_FILE, ...changes.remove, ...filesOf(changes.after)];
    const plans = trial ? [planOf(changes, outputs, places, builds)] : undefined;
    return reply({ changes: described, owned: owned.map((file) => path.join(root, file)), plans });
  };
  return mode === 'write' && !trial ? whileLocked(root, run) : run();
}

function compare(
  { clusters, skipped }: Layout,
  history: History,
  disk: Disk,
  settings: Places['settings'],
): Changes & Analysis {
  const state = followMoves(history.state(), clusters, disk);
  const changes = planChanges(clusters, state, disk, skipped);
  const notChecked: NotChecked[] = [];
  const findings = clusters.flatMap((cluster) => {
    const { build, source } = cluster;
    const record = recordOf(state, { name: build.model.name, path: build.path })?.[1];
    const { checkClusterMove, checkLosses } = require('./losses') as typeof import('./losses');
    const moved = record ? [...checkClusterMove(build, record, disk)] : [];
    const losses = moved.length > 0 ? undefined : checkLosses(cluster, record, history, disk, settings);
    notChecked.push(...(losses?.notChecked ?? []));
    // It may have moved into the entry of another cluster, and so be known by that one's record.
    const named = state.clusters[build.model.name];
    const hasLeft = named && named !== record && changes.remove.includes(path.posix.join(named.path, LAYERS_FILE));
    return inCluster(build.model.name, [
      ...(source.isPartial ? checkListedResources(build, disk) : []),
      ...checkEntryFolder(build, disk),
      ...(losses?.findings ?? moved),
      ...(hasLeft ? checkClusterMove(build, named, disk) : []),
    ]);
  });
  return { ...changes, findings: [...changes.findings, ...findings, ...checkGitIgnore(changes, disk)], notChecked };
}

export function streamsOf({ clusters, charts }: Layout): SynthReply['streams'] {
  const documents = (file: OutputFile): string => String(file.content).slice(HEADER.length);
  const streams = clusters.map(({ build, stream }) => ({ cluster: build.model.name, text: documents(stream) }));
  return [...streams, { text: charts.map(documents).filter(Boolean).join('---\n') }].filter(
    (stream) => stream.text || 'cluster' in stream,
  );
}
