import * as path from 'node:path';
import type { Finding } from '../finding';
import { formatLocation } from '../origin';
import { isInside, toPosix } from '../system/paths';
import { countFindings, describePlace, groupFindings, type FindingGroup, type Place } from './group';
import { count, printable } from './terminal';

/** Of a step's errors, and of its warnings, GitHub keeps this many as annotations. The rest are only in its log. */
const ANNOTATIONS = 10;
const FURTHER_PLACES = 20;

const percentEncoded = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

/** GitHub takes a path from the top of the checkout, whatever folder the step runs in. */
function inWorkspace(file: string | undefined): string | undefined {
  const workspace = process.env.GITHUB_WORKSPACE;
  if (file === undefined || !workspace || !isInside(workspace, path.resolve(file))) return file;
  return toPosix(path.relative(workspace, file));
}

function placeLine(place: Place): string {
  const { file, line } = place.finding;
  const name = inWorkspace(file);
  return `  ${name === undefined ? '' : `${formatLocation({ file: name, line })}  `}${describePlace(place)}`.trimEnd();
}

function annotation([place, ...others]: FindingGroup): string {
  const { severity, rule, file, line, field, message, hint } = place.finding;
  const properties = Object.entries({
    file: inWorkspace(file),
    line: file === undefined ? undefined : line,
    title: rule,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${percentEncoded(printable(String(value)), /[%:,]/g)}`);
  const subject = [describePlace(place), field].filter(Boolean).join('  ');
  const further = others.length === 0 ? [] : [`Also in ${count(others.length, 'more place')}:`];
  further.push(...others.slice(0, FURTHER_PLACES).map(placeLine), others.length > FURTHER_PLACES ? '  …' : '');
  const lines = [subject, ...message.split('\n'), ...(hint?.split('\n') ?? []), ...further]
    .filter(Boolean)
    .map(printable);
  return `::${severity} ${properties.join(',')}::${percentEncoded(lines.join('\n'), /[%\n]/g)}`;
}

function leftOut(groups: readonly FindingGroup[]): string[] {
  const amounts = ['error', 'warning'].flatMap((severity) => {
    const amount = groups.filter(([{ finding }]) => finding.severity === severity).length - ANNOTATIONS;
    return amount > 0 ? count(amount, `more ${severity}`) : [];
  });
  const message = `GitHub shows ${ANNOTATIONS} errors and ${ANNOTATIONS} warnings of a step. Its log has ${amounts.join(' and ')}.`;
  return amounts.length > 0 ? [`::notice title=fluxcdk::${message}`] : [];
}

/** A workflow command for each cause, the worst first. GitHub Actions shows them beside the lines of a pull request. */
export function formatGithub(findings: readonly Finding[]): string {
  if (findings.length === 0) return '';
  const groups = groupFindings(findings);
  return `${[...groups.map(annotation), ...leftOut(groups), countFindings(groups)].join('\n')}\n`;
}
