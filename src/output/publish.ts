import * as path from 'node:path';
import { hasErrors, type Finding } from '../core/finding';
import { fileFinding } from '../core/rule';
import { foreignFile } from '../analysis/rules/synth';
import { applyLevels } from '../repository/settings/levels';
import type { Settings } from '../repository/settings/settings';
import { displayPath, isInside } from '../core/system/paths';
import { STATE_FILE, readState } from '../repository/state-file';
import { inCluster, type OutputFile } from './build';
import { followMoves, formatState, planChanges, recordOf, type Changes } from './changes';
import { isFixed } from '../analysis/rules/registry';
import { checkOutputFolder, type Places } from './conflicts';
import { Disk } from './disk';
import { describeChanges } from './drift';
import { checkEntryFolder, checkListedResources, checkGitIgnore, withListedFiles } from './entry-folder';
import { History } from './history';
import { LAYERS_FILE } from './layout';
import { whileLocked } from './lock';
import { checkLockdown } from './lockdown';
import { checkHandEdits, checkInputs, listedFiles } from './protect';
import type { SynthReply, SynthRequest } from './protocol';
import type { Layout } from './review';
import { HEADER } from './text';
import { isStateCurrent, isStateEnough, writeOutput, writeTree } from './write';

/** The findings at the levels that the project has set. */
export function atLevels(findings: readonly Finding[], { rules }: Settings): Finding[] {
  return applyLevels(findings, Object.fromEntries(Object.entries(rules).filter(([rule]) => !isFixed(rule))));
}

/** Compares a layout with the disk and, unless there is an error or the mode forbids it, writes it. */
export function publish(
  layout: Layout,
  places: Places,
  { mode, overwrite }: Pick<SynthRequest, 'mode' | 'overwrite'>,
  extra: readonly OutputFile[],
): SynthReply {
  const { root, outdir, settings, inputs } = places;
  const outputs = [...layout.clusters.map(({ stream }) => stream), ...layout.charts, ...extra];
  const output = new Disk(outdir);
  const findings = [
    ...layout.findings,
    ...checkOutputFolder(
      layout.clusters.map(({ build }) => build),
      places,
    ),
  ];
  const failed = (): boolean => hasErrors(atLevels(findings, settings));
  const reply = (more: Partial<SynthReply> = {}): SynthReply => ({
    findings: atLevels(findings, settings),
    changes: [],
    outputs: [
      ...outputs.map((file) => output.absolute(file.path)),
      ...[...inputs].filter((file) => isInside(outdir, file)),
    ],
    owned: [],
    streams: [],
    ...more,
  });

  for (const file of outputs) {
    const obstacle = output.obstacleTo(file.path);
    if (obstacle)
      findings.push(
        fileFinding(foreignFile, `This is in the way of ${file.path}.`, {
          file: displayPath(output.absolute(obstacle.path)),
        }),
      );
  }
  if (mode === 'write' && inputs.size > 0) {
    const replaced = outputs.filter((file) => !output.holds(file.path, file.content));
    findings.push(
      ...checkInputs(
        replaced.map((file) => file.path),
        inputs,
        output,
      ),
    );
  }
  if (failed()) return reply();
  if (mode === 'print') return reply({ streams: streamsOf(layout) });

  if (layout.clusters.length === 0) {
    // It has nothing to change in the tree, but warns of the clusters that are there.
    findings.push(...planChanges([], readState(root), new Disk(root)).findings);
    // With no committed tree, the output folder is all that there is to check.
    const write = layout.charts.filter((file) => !output.holds(file.path, file.content));
    const changes = describeChanges({ write, remove: [] }, output, mode === 'check');
    if (mode === 'write') writeOutput(outputs, output);
    return reply({ changes });
  }

  const run = (scratch?: string): SynthReply => {
    const disk = new Disk(root);
    const history = new History(disk);
    const changes = compare(layout, history, disk);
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
        : [{ path: STATE_FILE, content: formatState(changes.after), objects: [] }];
    const described = describeChanges({ ...changes, write: [...changes.write, ...state] }, disk, mode === 'check');
    if (scratch) {
      writeOutput(outputs, output);
      writeTree(changes, disk, scratch);
    }
    const owned = [
      STATE_FILE,
      ...changes.remove,
      ...Object.values(changes.after.clusters).flatMap(({ files }) => files),
    ];
    return reply({ changes: described, owned: owned.map((file) => path.join(root, file)) });
  };
  return mode === 'write' ? whileLocked(root, run) : run();
}

function compare(layout: Layout, history: History, disk: Disk): Changes {
  const state = followMoves(history.state(), layout.clusters, disk);
  const records = layout.clusters.map(
    ({ build }) => recordOf(state, { name: build.model.name, path: build.path })?.[1],
  );
  const clusters = layout.clusters.map((cluster, index) => withListedFiles(cluster, records[index]?.files ?? [], disk));
  const changes = planChanges(clusters, state, disk);
  const findings = clusters.flatMap((cluster, index) => {
    const [record, { build }] = [records[index], cluster];
    const { checkClusterMove, checkLosses } = require('./losses') as typeof import('./losses');
    const moved = record ? [...checkClusterMove(build, record, disk)] : [];
    // It may have moved into the entry of another cluster, and so be known by that one's record.
    const named = state.clusters[build.model.name];
    const hasLeft = named && named !== record && changes.remove.includes(path.posix.join(named.path, LAYERS_FILE));
    return inCluster(build.model.name, [
      ...checkListedResources(build, disk),
      ...checkEntryFolder(cluster, record?.files ?? [], disk),
      ...checkLockdown(build, disk),
      ...(moved.length > 0 ? moved : checkLosses(cluster, record, history, disk)),
      ...(hasLeft ? checkClusterMove(build, named, disk) : []),
    ]);
  });
  return { ...changes, findings: [...changes.findings, ...findings, ...checkGitIgnore(changes, disk)] };
}

export function streamsOf({ clusters, charts }: Layout): SynthReply['streams'] {
  const documents = (file: OutputFile): string => String(file.content).slice(HEADER.length);
  const streams = clusters.map(({ build, stream }) => ({ cluster: build.model.name, text: documents(stream) }));
  return [...streams, { text: charts.map(documents).filter(Boolean).join('---\n') }].filter(
    (stream) => stream.text || 'cluster' in stream,
  );
}
