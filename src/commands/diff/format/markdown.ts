import { formatId } from '../../../core/identity';
import { count, printable } from '../../../core/report/terminal';
import type { Destruction, ObjectChange, RepositoryDiff } from '../../../analysis/changes/result';
import { dataAndUpTo, worstOf } from '../../../analysis/changes/stakes';
import { describeAhead } from '../../../repository/base';
import { changeLines, lineText } from './lines';
import { code, diffBlock, prose } from './markup';
import { SECTIONS, someOf, type Remark } from './remarks';
import { partsOf, type Part } from './shared';
import { actionOf, describeBase, ownerOf, groupDestructions, placeOf, routeOf, summarize, verdictOf } from './wording';

/** GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds. */
const COMMENT_BYTES = 60_000;
const MAX_CLUSTERS = 20;

/** How much is shown of each part of a report, in the order in which the parts give way, and down to what. */
const CUTS = [
  ['linesOfObject', 20],
  ['objectsWithLines', 0],
  ['objects', 0],
  ['remarks', 10],
  ['takes', 0],
  ['remarks', 1],
  ['destructions', 1],
  // What holds data gives way only when it does not fit by itself.
  ['takenData', 1],
  ['destroyedData', 1],
  ['parts', 0],
] as const;

type Limits = Record<(typeof CUTS)[number][0], number>;

function upTo<Item>(items: readonly Item[], limit: number, show: (item: Item) => string[], indent = ''): string[] {
  const rest = items.length > limit ? [`${indent}- and ${items.length - limit} more`] : [];
  return [...items.slice(0, limit).flatMap(show), ...rest];
}

function marked(remark: Remark): string {
  const words = remark.map((piece) => {
    if (typeof piece === 'string') return piece;
    return 'alert' in piece ? `**${piece.alert}**` : 'code' in piece ? code(piece.code) : prose(piece.prose);
  });
  return words.join('');
}

const namesOf = ({ clusters }: Part): string => marked(someOf(clusters, MAX_CLUSTERS));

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

function destructiveBlocks({ destructive }: Part, limits: Limits): string[] {
  const shown = dataAndUpTo(destructive, limits.destructions, worstOf).slice(0, limits.destroyedData);
  const blocks = groupDestructions(shown).flatMap((group) => [
    group.flatMap((destruction) => destructionItems(destruction, limits)).join('\n'),
    `> **Why:** ${prose(group[0].message)}\n>\n> **Safe route:** ${prose(group[0].hint)}`,
  ]);
  const rest = destructive.length - shown.length;
  return rest > 0 ? [...blocks, `**And ${count(rest, 'more destructive change')}.**`] : blocks;
}

class Report {
  private readonly lines = new Map<ObjectChange, string[]>();
  private readonly parts: readonly Part[];
  private readonly verdict: string;
  private readonly remarks: ReadonlyMap<Part, string[][]>;

  constructor(private readonly diff: RepositoryDiff) {
    this.parts = partsOf(diff).sort((a, b) => Number(b.destructive.length > 0) - Number(a.destructive.length > 0));
    this.verdict = verdictOf(diff, this.parts);
    this.remarks = new Map(this.parts.map((part) => [part, SECTIONS.map((each) => each.remarks(part).map(marked))]));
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
    const parts = this.parts.slice(0, limits.parts);
    yield `## Flux diff: ${this.verdict}`;
    yield `Compared with ${code(describeBase(this.diff))}.`;
    const ahead = describeAhead(this.diff.base);
    if (ahead) yield `**Note:** ${prose(ahead)}`;
    yield* this.section('Deleted, recreated or refused', parts, (part) => destructiveBlocks(part, limits));
    for (const [index, { title }] of SECTIONS.entries()) {
      yield* this.section(title, parts, (part) => {
        const items = upTo(this.remarks.get(part)![index]!, limits.remarks, (text) => [`- ${text}`]);
        return items.length > 0 ? [items.join('\n')] : [];
      });
    }
    for (const part of parts) {
      if (part.changes.length === 0 && part.status === 'changed') continue;
      yield `### ${namesOf(part)}: ${summarize(part)}`;
      yield* this.changeBlocks(part, limits);
    }
    const rest = new Set(this.parts.slice(limits.parts).flatMap(({ clusters }) => clusters));
    if (rest.size > 0) yield `And ${count(rest.size, 'more cluster')}.`;
    if (isCut) yield '_Shortened to fit a comment. Run `fluxcdk diff` to see it all._';
  }

  private *section(title: string, parts: readonly Part[], blocksOf: (part: Part) => string[]): Iterable<string> {
    let isOpen = false;
    for (const part of parts) {
      const blocks = blocksOf(part);
      if (blocks.length === 0) continue;
      if (!isOpen) yield `### ${title}`;
      isOpen = true;
      const all = this.diff.clusters.length;
      if (all > 1) yield `In ${all > 3 && part.clusters.length === all ? `all ${all} clusters` : namesOf(part)}:`;
      yield* blocks;
    }
  }

  private changeBlocks({ changes }: Part, limits: Limits): string[] {
    const shown = changes.slice(0, limits.objects);
    if (shown.length === 0) return [];
    let detailed = 0;
    const lines = shown.flatMap((change, index) => {
      const heading =
        index > 0 && ownerOf(change) === ownerOf(shown[index - 1]!) ? [] : [`@@ ${printable(ownerOf(change))} @@`];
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
    let [best, tooMany] = [renderWith(least), limits[part]];
    limits[part] = least;
    if (best === undefined) continue;
    while (tooMany - limits[part] > 1) {
      const middle = Math.floor((limits[part] + tooMany) / 2);
      const text = renderWith(middle);
      if (text === undefined) tooMany = middle;
      else [best, limits[part]] = [text, middle];
    }
    return best;
  }
  return report.render(limits, true, Infinity) ?? '';
}
