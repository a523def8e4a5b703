import type { Finding } from '../finding';
import type { NotChecked } from '../fleet';
import { compareText, formatKind } from '../identity';
import { groupBy } from '../object-set';
import { formatLocation } from '../origin';
import type { FormatOptions } from './findings';
import { formatGithub } from './github';
import { mergeFindings } from './group';
import { count, printable } from './terminal';
import { formatText, styleOf, type Style } from './text';

const NO_KUSTOMIZE = 'What only kustomize can build (it is not on PATH)';
const OVERLAYS = 'Overlays that were not built';
const HEADINGS: Readonly<Record<NotChecked['cause'], string>> = {
  'build-failed': 'Layers that do not build',
  'other-source': 'Files from another source (--source names a folder for one, and --network fetches them)',
  'remote-base': 'Remote bases (lint --network fetches them)',
  'remote-file': 'Remote inputs of generators (lint --network fetches them)',
  patches: OVERLAYS,
  overlay: OVERLAYS,
  images: OVERLAYS,
  bootstrap: OVERLAYS,
  chart: 'Charts that were not rendered (`fluxcdk lock` or --network fetches them)',
  'chart-failed': 'Charts that do not render',
  generated: 'Objects that a controller generates',
  ciphertext: 'Encrypted values',
};

/** These hide no object of a layer, so a few examples do. */
const BRIEF: readonly string[] = ['chart', 'ciphertext', 'remote-file'];

/** With more lines or parts than this, a page that has to fit one screen gives each heading a single line. */
const SCREEN = 12;

/** One sort of thing that was not checked. */
interface Section {
  readonly heading: string;
  readonly lines: readonly string[];
  readonly summary: string;
}

function someOf(all: readonly string[], noun: string): string {
  const names = [...new Set(all)];
  return `${count(names.length, noun)} (${[...names.slice(0, 3), ...(names.length > 3 ? ['…'] : [])].join(', ')})`;
}

function unreadSections(notChecked: readonly NotChecked[], isWhole: boolean, style: Style): Section[] {
  const byHeading = groupBy(notChecked, ({ cause, missingTool }) =>
    missingTool === 'kustomize' ? NO_KUSTOMIZE : HEADINGS[cause],
  );
  return [...new Set([NO_KUSTOMIZE, ...Object.values(HEADINGS)])].flatMap((heading) => {
    const parts = byHeading.get(heading);
    if (!parts) return [];
    const places = [...groupBy(parts, ({ layer, description }) => `${layer}\n${description}`).values()];
    const shown = isWhole ? places : places.slice(0, BRIEF.includes(parts[0].cause) ? 2 : 10);
    const lines = shown.flatMap(([{ file, line, layer, description }]) => {
      const location = file === undefined ? '' : `${style.colors.cyan(printable(formatLocation({ file, line })))}  `;
      return [`  ${printable(description)}`, `    ${location}(layer ${printable(layer)})`];
    });
    const layers = parts.map(({ layer }) => layer);
    const summary = `${places.length} in ${someOf(layers, 'layer')}`;
    return { heading, lines: [...lines, ...style.more(places.length - shown.length, '  ')], summary };
  });
}

/** Whether it only says that a hand-written object has no schema. */
export function isSchemaless({ noSchema, severity, construct }: Finding): boolean {
  return noSchema === true && severity === 'warning' && construct === undefined;
}

/** A repository of any size uses many kinds whose CRDs are in charts. One line for each group says as much. */
function schemalessSection(findings: readonly Finding[]): Section[] {
  const ids = findings.flatMap(({ object }) => object ?? []).sort((a, b) => compareText(a.group, b.group));
  if (ids.length === 0) return [];
  const groups = groupBy(ids, ({ group }) => group);
  const lines = [...groups].map(
    ([group, ofGroup]) =>
      `  ${printable(`${group}: ${[...new Set(ofGroup.map(({ kind }) => kind))].sort().join(', ')}`)}`,
  );
  const summary = `${new Set(ids.map(formatKind)).size} in ${someOf([...groups.keys()], 'group')}`;
  return [{ heading: 'Kinds with no schema (pass --schemas or --crds)', lines, summary }];
}

function notCheckedBlocks(
  notChecked: readonly NotChecked[],
  schemaless: Finding[],
  options: FormatOptions,
): string[][] {
  const style = styleOf(options);
  const sections = [...unreadSections(notChecked, options.detail === 'all', style), ...schemalessSection(schemaless)];
  const label = style.colors.bold('not checked');
  const blocks = sections.map(({ heading, lines }) => [`${label}  ${heading}`, ...lines]);
  if (options.detail !== 'screen' || Math.max(blocks.flat().length, notChecked.length) <= SCREEN) return blocks;
  const summaries = sections.map(({ heading, summary }) => `  ${heading}: ${printable(summary)}`);
  return [[`${label}  ${style.colors.dim('(--all lists each)')}`, ...summaries]];
}

/** The findings, and then what was not checked. */
export function formatChecked(
  {
    findings,
    notChecked,
    clusters,
  }: {
    readonly findings: readonly Finding[];
    readonly notChecked: readonly NotChecked[];
    readonly clusters?: readonly object[];
  },
  options: FormatOptions = {},
): string {
  const { format = 'text' } = options;
  if (format === 'json')
    return `${JSON.stringify({ findings: mergeFindings(findings), notChecked, clusters }, undefined, 2)}\n`;
  const color = format === 'text' && options.color;
  const blocks = notCheckedBlocks(notChecked, findings.filter(isSchemaless), { ...options, color });
  const others = findings.filter((finding) => !isSchemaless(finding));
  if (format === 'text') return formatText(others, options, blocks);
  // GitHub would run what looks like a command.
  const page = formatText([], {}, blocks)
    .replace(/^( *):(?=:)/gm, '$1: ')
    .replaceAll('##[', '## [');
  return page + formatGithub(others);
}
