import * as path from 'node:path';
import type { Finding } from '../finding';
import { isInside, toPosix } from '../system/paths';
import { countFindings, describePlace, groupFindings, type Place } from './group';
import { printable } from './terminal';

const percentEncoded = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

/** GitHub takes a path from the top of the checkout, whatever folder the step runs in. */
function inWorkspace(file: string | undefined): string | undefined {
  const workspace = process.env.GITHUB_WORKSPACE;
  if (file === undefined || !workspace || !isInside(workspace, path.resolve(file))) return file;
  return toPosix(path.relative(workspace, file));
}

function annotation(place: Place): string {
  const { severity, rule, file, line, field, message, hint } = place.finding;
  const properties = Object.entries({
    file: inWorkspace(file),
    line: file === undefined ? undefined : line,
    title: rule,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${percentEncoded(printable(String(value)), /[%:,]/g)}`);
  const subject = [describePlace(place), field].filter(Boolean).join('  ');
  const lines = [subject, ...message.split('\n'), ...(hint?.split('\n') ?? [])].filter(Boolean).map(printable);
  return `::${severity} ${properties.join(',')}::${percentEncoded(lines.join('\n'), /[%\n]/g)}`;
}

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function formatGithub(findings: readonly Finding[]): string {
  if (findings.length === 0) return '';
  const groups = groupFindings(findings);
  return `${[...groups.flat().map(annotation), countFindings(groups)].join('\n')}\n`;
}
