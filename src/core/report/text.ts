import picocolors from 'picocolors';
import type { Finding } from '../finding';
import { groupBy } from '../object-set';
import { formatLocation } from '../origin';
import { countFindings, describePlace, groupFindings, type FindingGroup, type Place } from './group';
import { count, printable, type Colors } from './terminal';

/** Every error is shown, and every loss of data. Other warnings are cut short, so that they cannot bury the errors. */
const WARNING_PLACES = 5;
const WARNINGS_IN_FULL = 3;
const WARNINGS_IN_BRIEF = 15;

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

export const more = (amount: number, colors: Colors, indent = '    '): string[] =>
  amount > 0 ? [colors.dim(`${indent}and ${amount} more (the json format lists them all)`)] : [];

function inFull(group: FindingGroup, colors: Colors): string[] {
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
  const shown = group.filter((place, index) => index < WARNING_PLACES || isUrgent(place.finding));
  return [
    heading(finding, count(group.length, 'place'), colors),
    ...explanation(finding, colors),
    ...shown.map((place) => placeLine(place, colors)),
    ...more(group.length - shown.length, colors),
  ];
}

/** Further warnings of a rule that has been explained already: the place and the first line of each. */
function inBrief(groups: readonly FindingGroup[], colors: Colors): string[] {
  const places = groups.flat();
  const shown = groups.slice(0, WARNINGS_IN_BRIEF).map(([place]) => place);
  return [
    ...places.slice(0, 1).map(({ finding }) => heading(finding, count(places.length, 'more place'), colors)),
    ...shown.flatMap((place) => [...indented(place.finding.message).slice(0, 1), placeLine(place, colors)]),
    ...more(places.length - shown.length, colors),
  ];
}

export function formatText(findings: readonly Finding[], color: boolean): string {
  if (findings.length === 0) return '';
  const colors = picocolors.createColors(color);
  const groups = groupFindings(findings);
  const blocks = groups.filter(([{ finding }]) => isUrgent(finding)).map((group) => inFull(group, colors));
  const warnings = groups.filter(([{ finding }]) => !isUrgent(finding));
  for (const ofRule of groupBy(warnings, ([{ finding }]) => finding.rule).values()) {
    const explained = ofRule.length > WARNINGS_IN_FULL + 2 ? WARNINGS_IN_FULL : ofRule.length;
    blocks.push(...ofRule.slice(0, explained).map((group) => inFull(group, colors)));
    if (ofRule.length > explained) blocks.push(inBrief(ofRule.slice(explained), colors));
  }
  blocks.push([colors.bold(countFindings(groups))]);
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
