import type { Finding } from '../../core/finding';
import { formatId } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import { formatFindings } from '../../core/report/findings';
import { count, printable } from '../../core/report/terminal';
import { displayPath } from '../../core/system/paths';
import { isOldFluxApi } from './proof/waivers';
import type { AdoptNote, AdoptResult, UpgradeNotes } from './types';

/** A note that several clusters share is printed once. */
function section(title: string, notes: readonly AdoptNote[], clusters = 1): string {
  const lineOf = ({ object, layer, field, message }: AdoptNote): string => {
    const subject = object ? formatId(object) : layer && `Layer ${layer}`;
    return subject ? `${subject}${field ? `, ${field}` : ''}: ${message}` : message;
  };
  const lines = [...groupBy(notes, lineOf)].map(([line, same]) => {
    const names = [...new Set(same.flatMap(({ cluster }) => cluster ?? []))];
    return `  ${printable(names.length > 0 && names.length < clusters ? `${line} (${names.join(', ')})` : line)}\n`;
  });
  return lines.length > 0 ? `${title}\n${lines.join('')}\n` : '';
}

export function formatUpgrades({ changes, losses }: UpgradeNotes, clusters?: number): string {
  return (
    section('Upgraded:', changes, clusters) + section('With no equivalent, or for you to decide:', losses, clusters)
  );
}

export function formatAdoption(result: AdoptResult, { color }: { readonly color: boolean }): string {
  const { clusters, differences, steps } = result;
  const findings = (title: string, some: readonly Finding[]): string =>
    some.length > 0 ? `${title}\n\n${formatFindings(some, { format: 'text', color }).trimEnd()}\n\n` : '';
  const old = [...groupBy(result.waived.filter(isOldFluxApi), ({ message }) => message)].map(
    ([message, same]) => `  ${printable(message)} (${count(same.length, 'object')})\n`,
  );
  const totals = clusters.map(
    ({ name, layers, objects }) => `  ${printable(name)}: ${count(objects, 'object')} in ${count(layers, 'layer')}\n`,
  );
  const verdict = result.proven
    ? `Proven: apart from what is listed above, each cluster gets the same objects.\n${totals.join('')}`
    : `Not proven: ${count(differences.length, 'difference')}. Do not switch to this project.\n`;
  return [
    section('What differs, as it has to:', result.allowed, clusters.length),
    formatUpgrades(result.upgrades, clusters.length),
    findings('Findings, and what fluxcdk would add. Nothing was changed for them:', result.findings),
    findings(
      'Faults that the repository already had. The code waives them:',
      result.waived.filter((each) => !isOldFluxApi(each)),
    ),
    old.length > 0
      ? `Old API versions are kept, and waived in the code. --upgrade rewrites them:\n${old.join('')}\n`
      : '',
    section('Carried through unchanged:', result.carried, clusters.length),
    section('What differs, and must not:', differences, clusters.length),
    `${verdict}\nThe project is in ${printable(displayPath(result.output))}.`,
    steps.length > 0
      ? ` To switch:\n${steps.map((step, index) => `  ${index + 1}. ${printable(step)}\n`).join('')}`
      : '\n',
  ].join('');
}
