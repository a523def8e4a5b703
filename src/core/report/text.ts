import picocolors from 'picocolors';
import type { Finding } from '../finding';
import { groupBy } from '../object-set';
import { formatLocation } from '../origin';
import type { FormatOptions } from './findings';
import { countFindings, describePlace, groupFindings, type FindingGroup, type Place } from './group';
import { count, printable, type Colors } from './terminal';

/** How many of a rule's warnings are explained and how many only named, and how many places each one lists. */
interface Allowance {
  readonly inFull: number;
  readonly inBrief: number;
  readonly places: number;
}

/** Every error is shown, and every loss of data. Other warnings are cut short, so that they cannot bury the errors. */
const USUAL: Allowance = { inFull: 3, inBrief: 15, places: 5 };
const ALL: Allowance = { inFull: Infinity, inBrief: 0, places: Infinity };
/** Tried in turn, until the warnings and what closes the page take no more than `SCREEN` lines. */
const SHORTER: readonly Allowance[] = [
  USUAL,
  { inFull: 1, inBrief: 5, places: 3 },
  { inFull: 1, inBrief: 2, places: 2 },
  ...[5, 3, 2, 1].map((inBrief) => ({ inFull: 0, inBrief, places: 1 })),
];
const SCREEN = 34;
/** One missing namespace may have a hundred places. */
const ERROR_ON_SCREEN: Allowance = { ...ALL, places: 10 };

/** How a page is written. */
export interface Style {
  readonly colors: Colors;
  /** The line that stands for what is left out. */
  more(amount: number, indent?: string): string[];
}

export function styleOf({ color = false, detail }: FormatOptions): Style {
  const colors = picocolors.createColors(color);
  const way = detail === 'screen' ? '--all lists them' : 'the json format lists them all';
  return {
    colors,
    more: (amount, indent = '    ') => (amount > 0 ? [colors.dim(`${indent}and ${amount} more (${way})`)] : []),
  };
}

const isUrgent = ({ severity, losesData }: Finding): boolean => severity === 'error' || losesData === true;
const locationOf = ({ file, line }: Finding): string => (file === undefined ? '' : formatLocation({ file, line }));
const indented = (text: string): string[] => text.split('\n').map((line) => `  ${printable(line)}`.trimEnd());
const columns = (...cells: string[]): string => cells.filter(Boolean).join('  ');

/** The field, unless the message names it or is about the kind as a whole. */
function fieldOf({ field, message }: Finding): string {
  return field === undefined || field === 'kind' || field === 'apiVersion' || message.includes(field) ? '' : field;
}

function heading({ severity, rule }: Finding, where: string, colors: Colors): string {
  const paint = severity === 'error' ? colors.red : colors.yellow;
  return columns(colors.bold(paint(severity)), colors.bold(printable(rule)), where && colors.cyan(printable(where)));
}

function explanation({ message, hint }: Finding, colors: Colors): string[] {
  return [...indented(message), ...(hint ? indented(hint).map((line) => colors.green(line)) : [])];
}

function placeLine(place: Place, colors: Colors): string {
  const location = printable(locationOf(place.finding));
  const subject = printable(columns(describePlace(place), fieldOf(place.finding)));
  return `    ${columns(location && colors.cyan(location), subject)}`;
}

function inFull(group: FindingGroup, { places }: Allowance, style: Style): string[] {
  const { colors } = style;
  const [first] = group;
  const { finding } = first;
  if (group.length === 1) {
    const subject = columns(describePlace(first), fieldOf(finding));
    return [
      heading(finding, locationOf(finding), colors),
      ...(subject ? [`  ${printable(subject)}`] : []),
      ...explanation(finding, colors),
    ];
  }
  const shown = group.filter((place, index) => index < places || place.finding.losesData);
  return [
    heading(finding, count(group.length, 'place'), colors),
    ...explanation(finding, colors),
    ...shown.map((place) => placeLine(place, colors)),
    ...style.more(group.length - shown.length),
  ];
}

/** Warnings of one rule: the first line and the first place of each. */
function inBrief(groups: readonly FindingGroup[], noun: string, amount: number, style: Style): string[] {
  const { colors } = style;
  const shown = groups.slice(0, amount);
  return [
    ...groups
      .slice(0, 1)
      .map(([{ finding }]) => heading(finding, groups.length > 1 ? count(groups.length, noun) : '', colors)),
    ...shown.flatMap(([place, ...others]) => [
      ...indented(place.finding.message).slice(0, 1),
      placeLine(place, colors) + (others.length > 0 ? ` and ${count(others.length, 'more place')}` : ''),
    ]),
    ...style.more(groups.length - shown.length, '  '),
  ];
}

function warningBlocks(warnings: readonly FindingGroup[], allowance: Allowance, style: Style): string[][] {
  return [...groupBy(warnings, ([{ finding }]) => finding.rule).values()].flatMap((ofRule) => {
    // Explaining the last one or two takes hardly more room than naming them.
    const explained = allowance === USUAL && ofRule.length <= USUAL.inFull + 2 ? ofRule.length : allowance.inFull;
    const rest = ofRule.slice(explained);
    return [
      ...ofRule.slice(0, explained).map((group) => inFull(group, allowance, style)),
      ...(rest.length > 0 ? [inBrief(rest, explained > 0 ? 'more finding' : 'finding', allowance.inBrief, style)] : []),
    ];
  });
}

/** The shortest form: for each rule, the first place and the first line of its first warning. */
function digest(warnings: readonly FindingGroup[], { colors }: Style): string[] {
  const byRule = [...groupBy(warnings, ([{ finding }]) => finding.rule).values()];
  const lines = byRule.flatMap(([[place], ...others]) => [
    columns(
      heading(place.finding, locationOf(place.finding) || describePlace(place), colors),
      others.length > 0 ? `and ${count(others.length, 'more finding')}` : '',
    ),
    ...indented(place.finding.message).slice(0, 1),
  ]);
  return [...lines, colors.dim('(--all gives each in full)')];
}

/** Errors, then warnings, then the blocks of `closing`, and the count. */
export function formatText(findings: readonly Finding[], options: FormatOptions, closing: string[][] = []): string {
  const style = styleOf(options);
  const groups = groupFindings(findings, options.detail === 'all');
  const warnings = groups.filter(([{ finding }]) => !isUrgent(finding));
  const page = (allowance: Allowance) => warningBlocks(warnings, allowance, style);
  const fits = (blocks: string[][]) =>
    blocks.length === 0 || [...blocks, ...closing].reduce((sum, { length }) => sum + length + 1, 0) <= SCREEN;
  const urgent = options.detail === 'screen' ? ERROR_ON_SCREEN : ALL;
  const blocks = [
    ...groups.filter(([{ finding }]) => isUrgent(finding)).map((group) => inFull(group, urgent, style)),
    ...(options.detail === 'screen'
      ? (SHORTER.map(page).find(fits) ?? [digest(warnings, style)])
      : page(options.detail === 'all' ? ALL : USUAL)),
    ...closing,
    ...(groups.length > 0 ? [[style.colors.bold(countFindings(groupFindings(findings)))]] : []),
  ];
  return blocks.map((lines) => `${lines.join('\n')}\n`).join('\n');
}
