import { formatId } from '../../../core/identity';
import { count, printable } from '../../../core/report/terminal';
import type { ClusterDiff, Destruction, ObjectChange, RepositoryDiff } from '../../../analysis/changes/result';
import { dataAndUpTo, worstOf } from '../../../analysis/changes/stakes';
import { changeLines, lineText } from './lines';
import { code, diffBlock, prose } from './markup';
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

/** GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds. */
export const COMMENT_BYTES = 60_000;

/** How much is shown of each part of a report, in the order in which the parts give way, and down to what. */
const CUTS = [
  ['linesOfObject', 20],
  ['objectsWithLines', 0],
  ['objects', 0],
  ['unread', 3],
  ['takes', 0],
  ['downgrades', 3],
  ['destructions', 1],
  // What holds data gives way only when it does not fit by itself.
  ['takenData', 1],
  ['destroyedData', 1],
  ['clusters', 0],
] as const;

type Limits = Record<(typeof CUTS)[number][0], number>;

function upTo<Item>(items: readonly Item[], limit: number, show: (item: Item) => string[], indent = ''): string[] {
  const rest = items.length > limit ? [`${indent}- and ${items.length - limit} more`] : [];
  return [...items.slice(0, limit).flatMap(show), ...rest];
}

function destructionItems(destruction: Destruction, limits: Limits): string[] {
  const { object, takes } = destruction;
  return [
    `- **${actionOf(destruction)}** ${code(formatId(object))} in ${prose(placeOf(destruction))}`,
    ...upTo(
      takes,
      Math.min(dataAndUpTo(takes, limits.takes, (loss) => loss.object).length, limits.takenData),
      (loss) => [`  - ${actionOf(loss)} ${code(formatId(loss.object))} in ${prose(routeOf(loss, destruction))}`],
      '  ',
    ),
  ];
}

function destructiveBlocks({ destructive }: ClusterDiff, limits: Limits): string[] {
  const shown = dataAndUpTo(destructive, limits.destructions, worstOf).slice(0, limits.destroyedData);
  const blocks = groupDestructions(shown).flatMap((group) => [
    group.flatMap((destruction) => destructionItems(destruction, limits)).join('\n'),
    `> **Why:** ${prose(group[0].message)}\n>\n> **Safe route:** ${prose(group[0].hint)}`,
  ]);
  const rest = destructive.length - shown.length;
  return rest > 0 ? [...blocks, `**And ${count(rest, 'more destructive change')}.**`] : blocks;
}

function downgradeBlocks({ downgrades }: ClusterDiff, limits: Limits): string[] {
  const items = upTo(downgrades, limits.downgrades, (image) => [
    `- **downgrade:** ${code(formatId(image.object))} in layer ${code(image.layer)}, ${code(describeDowngrade(image))}`,
  ]);
  return items.length > 0 ? [items.join('\n')] : [];
}

function unreadBlocks({ notCompared }: ClusterDiff, limits: Limits): string[] {
  const items = upTo(notCompared, limits.unread, (unread) => [
    `- **not compared:** layer ${code(unread.layer)} ${prose(describeUnread(unread))}`,
  ]);
  return items.length > 0 ? [items.join('\n')] : [];
}

class Report {
  private readonly lines = new Map<ObjectChange, string[]>();
  private readonly clusters: readonly { readonly cluster: ClusterDiff; readonly summary: string }[];

  constructor(private readonly diff: RepositoryDiff) {
    const urgency = ({ destructive, status }: ClusterDiff) =>
      destructive.length > 0 ? 2 : Number(status !== 'unchanged');
    this.clusters = diff.clusters
      .toSorted((a, b) => urgency(b) - urgency(a))
      .map((cluster) => ({ cluster, summary: summarize(cluster) }));
  }

  /** The report, or nothing as soon as it proves longer than `maxBytes`. */
  render(limits: Limits, isCut: boolean, maxBytes: number): string | undefined {
    let [text, bytes] = ['', 0];
    for (const block of this.blocks(limits, isCut)) {
      text += text === '' ? `${block}\n` : `\n${block}\n`;
      bytes += Buffer.byteLength(block) + 2;
      if (bytes > maxBytes) return undefined;
    }
    return text;
  }

  private *blocks(limits: Limits, isCut: boolean): Iterable<string> {
    yield `## Flux diff: ${verdictOf(this.diff)}`;
    yield `Compared with ${code(describeBase(this.diff))}.`;
    for (const { cluster, summary } of this.clusters.slice(0, limits.clusters)) {
      yield `### ${code(cluster.cluster)}: ${summary}`;
      yield* destructiveBlocks(cluster, limits);
      yield* downgradeBlocks(cluster, limits);
      yield* unreadBlocks(cluster, limits);
      yield* this.changeBlocks(cluster, limits);
    }
    if (this.clusters.length > limits.clusters)
      yield `And ${count(this.clusters.length - limits.clusters, 'more cluster')}.`;
    if (isCut) yield '_Shortened to fit a comment. Run `fluxcdk diff` to see it all._';
  }

  private changeBlocks({ changes }: ClusterDiff, limits: Limits): string[] {
    const shown = changes.slice(0, limits.objects);
    if (shown.length === 0) return [];
    let detailed = 0;
    const lines = shown.flatMap((change, index) => {
      const heading = change.layer === shown[index - 1]?.layer ? [] : [`@@ layer ${printable(change.layer)} @@`];
      const hasLines = change.fields.length > 0 && detailed++ < limits.objectsWithLines;
      const all = hasLines ? this.linesOf(change) : changeLines({ ...change, fields: [] }).map(lineText);
      const rest = all.length - 1 - limits.linesOfObject;
      return [
        ...heading,
        ...all.slice(0, limits.linesOfObject + 1),
        ...(rest > 0 ? [`    … ${count(rest, 'more line')}`] : []),
      ];
    });
    if (changes.length > shown.length) lines.push(`  … ${count(changes.length - shown.length, 'more object')}`);
    return [`<details><summary>${count(changes.length, 'object')}</summary>`, diffBlock(lines), '</details>'];
  }

  private linesOf(change: ObjectChange): string[] {
    const lines = this.lines.get(change) ?? changeLines(change).map(lineText);
    this.lines.set(change, lines);
    return lines;
  }
}

/** A report for a pull request. When it is too long, details go first, and the loss of data last. */
export function formatMarkdown(diff: RepositoryDiff, maxBytes = COMMENT_BYTES): string {
  const report = new Report(diff);
  // No line is shorter than a few bytes, so more than this of anything cannot fit.
  const most = Math.ceil(maxBytes / 4);
  const limits = Object.fromEntries(CUTS.map(([part]) => [part, most])) as Limits;
  const whole = report.render(limits, false, maxBytes);
  if (whole !== undefined) return whole;

  for (const [part, least] of CUTS) {
    const renderWith = (amount: number) => report.render({ ...limits, [part]: amount }, true, maxBytes);
    let best = renderWith(least);
    limits[part] = least;
    if (best === undefined) continue;
    for (let tooMany = most; tooMany - limits[part] > 1;) {
      const middle = Math.floor((limits[part] + tooMany) / 2);
      const text = renderWith(middle);
      if (text === undefined) tooMany = middle;
      else [best, limits[part]] = [text, middle];
    }
    return best;
  }
  return report.render(limits, true, Infinity) ?? '';
}
