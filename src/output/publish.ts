import * as path from 'node:path';
import { applyLevels } from '../repository/settings/levels';
import type { Settings } from '../repository/settings/settings';
import { hasErrors, type Finding } from '../core/finding';
import { displayPath, isInside } from '../core/system/paths';
import { STATE_FILE, readState } from '../repository/state-file';
import type { OutputFile } from './build';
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
import type { Report } from './report';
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
  report: Report,
  extra: readonly OutputFile[],
): SynthReply {
  const { root, outdir, settings, inputs } = places;
  const outputs = [...layout.clusters.map(({ stream }) => stream), ...layout.charts, ...extra];
  const output = new Disk(outdir);
  const failed = (): boolean => hasErrors(atLevels(report.findings, settings));
  const reply = (more: Partial<SynthReply> = {}): SynthReply => ({
    findings: atLevels(report.findings, settings),
    changes: [],
    outputs: [
      ...outputs.map((file) => output.absolute(file.path)),
      ...[...inputs].filter((file) => isInside(outdir, file)),
    ],
    owned: [],
    streams: [],
    ...more,
  });

  checkOutputFolder(
    layout.clusters.map(({ build }) => build),
    places,
    report,
  );
  for (const file of outputs) {
    const obstacle = output.obstacleTo(file.path);
    if (obstacle)
      report.addPlain('foreign-file', {
        file: displayPath(output.absolute(obstacle.path)),
        message: `This is in the way of ${file.path}.`,
      });
  }
  if (mode === 'write' && inputs.size > 0) {
    const replaced = outputs.filter((file) => !output.holds(file.path, file.content));
    checkInputs(
      replaced.map((file) => file.path),
      inputs,
      output,
      report,
    );
  }
  if (failed()) return reply();
  if (mode === 'print') return reply({ streams: streamsOf(layout) });

  if (layout.clusters.length === 0) {
    // It has nothing to change in the tree, but warns of the clusters that are there.
    planChanges([], readState(root), new Disk(root), report);
    // With no committed tree, the output folder is all that there is to check.
    const write = layout.charts.filter((file) => !output.holds(file.path, file.content));
    const changes = describeChanges({ write, remove: [] }, output, mode === 'check');
    if (mode === 'write') writeOutput(outputs, output);
    return reply({ changes });
  }

  const run = (scratch?: string): SynthReply => {
    const disk = new Disk(root);
    const history = new History(disk);
    const changes = compare(layout, history, disk, report);
    checkInputs([...changes.write.map((file) => file.path), ...changes.remove], inputs, disk, report);
    if (changes.remove.length > 0) checkInputs(changes.remove, listedFiles(layout.clusters, disk), disk, report);
    if (!overwrite) checkHandEdits(changes, disk, history, report, mode === 'check');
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

function compare(layout: Layout, history: History, disk: Disk, report: Report): Changes {
  const state = followMoves(history.state(), layout.clusters, disk);
  const records = layout.clusters.map(
    ({ build }) => recordOf(state, { name: build.model.name, path: build.path })?.[1],
  );
  const clusters = layout.clusters.map((cluster, index) => withListedFiles(cluster, records[index]?.files ?? [], disk));
  const changes = planChanges(clusters, state, disk, report);
  clusters.forEach((cluster, index) => {
    const [record, about] = [records[index], report.about(cluster.build.model.name)];
    checkListedResources(cluster.build, disk, about);
    checkEntryFolder(cluster, record?.files ?? [], disk, about);
    checkLockdown(cluster.build, disk, about);
    const { checkClusterMove, checkLosses } = require('./losses') as typeof import('./losses');
    if (!record || !checkClusterMove(cluster.build, record, disk, about))
      checkLosses(cluster, record, history, disk, about);
    // It may have moved into the entry of another cluster, and so be known by that one's record.
    const named = state.clusters[cluster.build.model.name];
    if (named && named !== record && changes.remove.includes(path.posix.join(named.path, LAYERS_FILE)))
      checkClusterMove(cluster.build, named, disk, about);
  });
  checkGitIgnore(changes, disk, report);
  return changes;
}

export function streamsOf({ clusters, charts }: Layout): SynthReply['streams'] {
  const documents = (file: OutputFile): string => String(file.content).slice(HEADER.length);
  const streams = clusters.map(({ build, stream }) => ({ cluster: build.model.name, text: documents(stream) }));
  return [...streams, { text: charts.map(documents).filter(Boolean).join('---\n') }].filter(
    (stream) => stream.text || 'cluster' in stream,
  );
}
