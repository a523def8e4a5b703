import picocolors from 'picocolors';
import type { Finding } from '../finding';
import type { NotChecked } from '../fleet';
import { compareText } from '../identity';
import { groupBy } from '../object-set';
import { formatLocation } from '../origin';
import { formatFindings, type FormatOptions } from './findings';
import { printable } from './terminal';
import { more } from './text';

const NO_KUSTOMIZE = 'What only kustomize can build (it is not on PATH)';
const OVERLAYS = 'Overlays that were not built';
const HEADINGS: Readonly<Record<NotChecked['cause'], string>> = {
  'build-failed': 'Layers that do not build',
  'other-source': 'Files from another source',
  'remote-base': 'Remote bases (lint --network fetches them)',
  'remote-file': 'Remote inputs of generators (lint --network fetches them)',
  patches: OVERLAYS,
  overlay: OVERLAYS,
  images: OVERLAYS,
  bootstrap: OVERLAYS,
  generated: 'Objects that a controller generates',
  ciphertext: 'Encrypted values',
};

/** These hide values and no objects, so a few examples do. */
const BRIEF: readonly string[] = ['ciphertext', 'remote-file'];

function notCheckedLines(notChecked: readonly NotChecked[], color: boolean): string[] {
  const colors = picocolors.createColors(color);
  const byHeading = groupBy(notChecked, ({ cause, missingTool }) => (missingTool ? NO_KUSTOMIZE : HEADINGS[cause]));
  return [...new Set([NO_KUSTOMIZE, ...Object.values(HEADINGS)])].flatMap((heading) => {
    const parts = byHeading.get(heading);
    if (!parts) return [];
    const places = [...groupBy(parts, ({ layer, description }) => `${layer}\n${description}`).values()];
    const shown = places.slice(0, BRIEF.includes(parts[0].cause) ? 2 : 10);
    return [
      `${colors.bold('not checked')}  ${heading}`,
      ...shown.flatMap(([{ file, line, layer, description }]) => {
        const location = file === undefined ? '' : `${colors.cyan(printable(formatLocation({ file, line })))}  `;
        return [`  ${printable(description)}`, `    ${location}(layer ${printable(layer)})`];
      }),
      ...more(places.length - shown.length, colors, '  '),
      '',
    ];
  });
}

/** Whether it only says that a hand-written object has no schema. */
export function isSchemaless({ noSchema, severity, construct }: Finding): boolean {
  return noSchema === true && severity === 'warning' && construct === undefined;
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

/** What was not checked comes first, so that the findings and their count end the page. */
export function formatChecked(
  { findings, notChecked }: { readonly findings: readonly Finding[]; readonly notChecked: readonly NotChecked[] },
  options: FormatOptions = {},
): string {
  const { format = 'text' } = options;
  if (format === 'json') return `${JSON.stringify({ findings, notChecked }, undefined, 2)}\n`;
  const color = format === 'text' && options.color === true;
  const lines = [...notCheckedLines(notChecked, color), ...schemalessLines(findings.filter(isSchemaless), color)];
  const page = lines.map((line) => `${line}\n`).join('');
  // GitHub would run what looks like a command.
  const inert = format === 'github' ? page.replace(/^( *):(?=:)/gm, '$1: ').replaceAll('##[', '## [') : page;
  const others = findings.filter((finding) => !isSchemaless(finding));
  return inert + formatFindings(others, options);
}
