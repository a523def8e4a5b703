import picocolors from 'picocolors';
import { formatId } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import { printable, type Colors } from '../../../core/report/terminal';
import type { ClusterDiff, Destruction, RepositoryDiff } from '../../../analysis/changes/result';
import { changeLines, lineText, type Line } from './lines';
import {
  actionOf,
  describeBase,
  describeDowngrade,
  describeUnread,
  groupDestructions,
  placeOf,
  routeOf,
  summarize,
  verdictOf,
} from './wording';

function paintLine(line: Line, colors: Colors): string {
  const paint = { '+': colors.green, '-': colors.red, '!': colors.yellow, ' ': String }[line.sign];
  return `  ${paint(lineText(line))}`;
}

function destructionLines(destruction: Destruction, colors: Colors): string[] {
  const remark = (text: string) => colors.dim(`(${printable(text)})`);
  const action = colors.bold(colors.red(actionOf(destruction)));
  return [
    `  ${action} ${colors.bold(printable(formatId(destruction.object)))} ${remark(placeOf(destruction))}`,
    ...destruction.takes.map(
      (loss) =>
        `    ${colors.red(actionOf(loss))} ${printable(formatId(loss.object))} ${remark(routeOf(loss, destruction))}`,
    ),
  ];
}

/** What is destructive comes last, where a terminal leaves it in view. */
function clusterBlocks(diff: ClusterDiff, colors: Colors): string[][] {
  return [
    [`${colors.bold(`cluster ${printable(diff.cluster)}`)}: ${summarize(diff)}`],
    ...[...groupBy(diff.changes, ({ layer }) => layer)].map(([layer, changes]) => [
      `  ${colors.cyan(`layer ${printable(layer)}`)}`,
      ...changes.flatMap(changeLines).map((line) => paintLine(line, colors)),
    ]),
    diff.notCompared.map(
      (unread) => `  ${colors.yellow('not compared')} ${printable(`layer ${unread.layer} ${describeUnread(unread)}`)}`,
    ),
    diff.downgrades.map(
      (image) =>
        `  ${colors.bold(colors.yellow('downgrade'))} ${printable(`${formatId(image.object)} (layer ${image.layer}) ${describeDowngrade(image)}`)}`,
    ),
    ...groupDestructions(diff.destructive).map((group) => [
      ...group.flatMap((destruction) => destructionLines(destruction, colors)),
      `    ${printable(group[0].message)}`,
      `    ${colors.green(printable(group[0].hint))}`,
    ]),
  ];
}

export function formatText(diff: RepositoryDiff, color: boolean): string {
  const colors = picocolors.createColors(color);
  const blocks = [
    ...diff.clusters.flatMap((cluster) => clusterBlocks(cluster, colors)),
    [colors.bold(`Compared with ${printable(describeBase(diff))}: ${verdictOf(diff)}.`)],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n')}\n`;
}
