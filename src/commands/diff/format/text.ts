import picocolors from 'picocolors';
import { formatId } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import { printable, type Colors } from '../../../core/report/terminal';
import type { Destruction, RepositoryDiff } from '../../../analysis/changes/result';
import { describeAhead } from '../../../repository/base';
import { changeLines, lineText, type Line } from './lines';
import { SECTIONS, type Remark } from './remarks';
import { partsOf, type Part } from './shared';
import { actionOf, describeBase, ownerOf, groupDestructions, placeOf, routeOf, summarize, verdictOf } from './wording';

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

function remarkLine(remark: Remark, colors: Colors): string {
  const words = remark.map((piece) => {
    if (typeof piece === 'string') return piece;
    return 'alert' in piece
      ? colors.bold(colors.yellow(piece.alert))
      : printable('code' in piece ? piece.code : piece.prose);
  });
  return `  ${words.join('')}`;
}

/** What is destructive comes last, where a terminal leaves it in view. */
function clusterBlocks(diff: Part, colors: Colors): string[][] {
  return [
    [
      `${colors.bold(`cluster${diff.clusters.length > 1 ? 's' : ''} ${printable(diff.clusters.join(', '))}`)}: ${summarize(diff)}`,
    ],
    ...[...groupBy(diff.changes, ownerOf)].map(([owner, changes]) => [
      `  ${colors.cyan(printable(owner))}`,
      ...changes.flatMap(changeLines).map((line) => paintLine(line, colors)),
    ]),
    ...SECTIONS.toReversed().map((section) => {
      const lines = section.remarks(diff).map((remark) => remarkLine(remark, colors));
      if (section.isPlain || lines.length === 0) return lines;
      return [`  ${colors.cyan(section.title)}`, ...lines.map((line) => `  ${line}`)];
    }),
    ...groupDestructions(diff.destructive).map((group) => [
      ...group.flatMap((destruction) => destructionLines(destruction, colors)),
      `    ${printable(group[0].message)}`,
      `    ${colors.green(printable(group[0].hint))}`,
    ]),
  ];
}

export function formatText(diff: RepositoryDiff, color: boolean): string {
  const colors = picocolors.createColors(color);
  const parts = partsOf(diff);
  const ahead = describeAhead(diff.base);
  const blocks = [
    ...parts.flatMap((part) => clusterBlocks(part, colors)),
    [
      colors.bold(`Compared with ${printable(describeBase(diff))}: ${verdictOf(diff, parts)}.`),
      ...(ahead ? [printable(ahead)] : []),
    ],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n')}\n`;
}
