import picocolors from 'picocolors';
import type { Finding } from '../../core/finding';
import { compareText } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import { formatLocation } from '../../core/origin';
import { formatFindings, type FormatOptions } from '../../core/report/findings';
import { count, printable } from '../../core/report/terminal';
import type { LintResult, NotChecked } from './types';

const HEADINGS: Readonly<Record<NotChecked['cause'], string>> = {
  'build-failed': 'Layers that do not build',
  'other-source': 'Files from another source',
  'remote-base': 'Remote bases (--network fetches them)',
  'remote-file': 'Remote inputs of generators (--network fetches them)',
  patches: 'Overlays that were not built',
  generated: 'Objects that a controller generates',
  ciphertext: 'Encrypted values',
};

/** These hide values and no objects, so a few examples do. */
const BRIEF: readonly string[] = ['ciphertext', 'remote-file'];

function notCheckedLines(notChecked: readonly NotChecked[], color: boolean): string[] {
  const colors = picocolors.createColors(color);
  return Object.entries(HEADINGS).flatMap(([cause, heading]) => {
    const parts = notChecked.filter((part) => part.cause === cause);
    const places = [...groupBy(parts, ({ layer, description }) => `${layer}\n${description}`).values()];
    const shown = places.slice(0, BRIEF.includes(cause) ? 2 : 10);
    if (shown.length === 0) return [];
    return [
      `${colors.bold('not checked')}  ${heading}`,
      ...shown.flatMap(([{ file, line, layer, description }]) => {
        const location = file === undefined ? '' : `${colors.cyan(printable(formatLocation({ file, line })))}  `;
        return [`  ${printable(description)}`, `    ${location}(layer ${printable(layer)})`];
      }),
      ...(places.length > shown.length
        ? [colors.dim(`  and ${places.length - shown.length} more (the json format lists them all)`)]
        : []),
      '',
    ];
  });
}

/** A repository of any size uses many kinds whose CRDs are in charts. One line for each group says as much. */
function schemalessLines(findings: readonly Finding[], color: boolean): string[] {
  const kinds = findings.flatMap(({ object }) => object ?? []);
  const groups = [...groupBy(kinds, ({ group }) => group)].sort(([a], [b]) => compareText(a, b));
  if (groups.length === 0) return [];
  return [
    `${picocolors.createColors(color).bold('not checked')}  Kinds with no schema (pass their CRDs with --crds)`,
    ...groups.map(
      ([group, ids]) => `  ${printable(`${group}: ${[...new Set(ids.map(({ kind }) => kind))].sort().join(', ')}`)}`,
    ),
    '',
  ];
}

function isSchemaless({ rule, severity, hint }: Finding): boolean {
  return rule === 'unknown-kind' && severity === 'warning' && hint?.startsWith('Import') === true;
}

/** What `fluxcdk lint` prints. What was not checked comes first, so that the findings and their count end the page. */
export function formatLint({ findings, notChecked }: LintResult, options: FormatOptions = {}): string {
  const { format = 'text' } = options;
  if (format === 'json') return `${JSON.stringify({ findings, notChecked }, undefined, 2)}\n`;
  const color = format === 'text' && options.color === true;
  const lines = [...notCheckedLines(notChecked, color), ...schemalessLines(findings.filter(isSchemaless), color)];
  const page = lines.map((line) => `${line}\n`).join('');
  // GitHub would run what looks like a command.
  const inert = format === 'github' ? page.replace(/^( *):(?=:)/gm, '$1: ').replaceAll('##[', '## [') : page;
  return (
    inert +
    formatFindings(
      findings.filter((finding) => !isSchemaless(finding)),
      options,
    )
  );
}

/** `Checked 2 clusters: 8 layers, 32 objects.` */
export function summarize({ clusters }: LintResult): string {
  const total = (part: 'layers' | 'objects'): number => clusters.reduce((sum, cluster) => sum + cluster[part], 0);
  const names = clusters.map(({ name }) => printable(name)).join(', ');
  return `Checked ${count(total('objects'), 'object')} in ${count(total('layers'), 'layer')} of ${count(clusters.length, 'cluster')} (${names}).`;
}
