// What the listed sources were when they were last imported, so that stale modules show without helm or the network.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../core/errors';
import type { Finding } from '../core/finding';
import { formatJson, objectAt, parseJson, valueAt, type JsonValue } from '../core/json';
import { defineRule, fileFinding } from '../core/rule';
import { displayPath } from '../core/system/paths';
import { readFileBytes, readFileText, utf8Of } from '../core/system/read';
import { findFiles } from '../core/yaml/files';
import type { Settings } from './settings/settings';
import { sortedRecord } from './state-file';

export const IMPORT_RECORD = '.fluxcdk-imports.json';

/** These sources differ from one machine to the next. */
export const MACHINE_SOURCES = ['flux', 'cluster'];

export const staleImport = defineRule({
  id: 'stale-import',
  summary: 'A source in cdk8s.yaml has changed since it was imported.',
});

/** For each source, the kinds that were chosen and, if it is local, a digest of its files. */
export type ImportRecord = Record<string, { readonly only?: readonly string[]; readonly digest?: string }>;

const OF_CHART = /^(?:Chart|values)\.yaml$|^values\.schema\.json$/;

export function digestOf(contents: readonly (Uint8Array | string)[]): string {
  const hash = createHash('sha256');
  for (const content of contents) {
    const text = typeof content === 'string' ? content : utf8Of(content);
    hash.update(text?.replace(/^\ufeff/, '').replaceAll('\r\n', '\n') ?? content);
  }
  return hash.digest('hex').slice(0, 16);
}

/** Of a folder, only the files that shape a module count. */
function digestOfSource(source: string, folder: string): string | undefined {
  const start = path.resolve(folder, source.replace(/^helm:/, ''));
  if (source.includes('://') || !fs.existsSync(start)) return undefined;
  const contents = findFiles(start, () => {}).flatMap((file) => {
    const content = readFileBytes(file);
    const isOfChart = source.startsWith('helm:') && OF_CHART.test(path.basename(file));
    return file === start || isOfChart || content.includes('CustomResourceDefinition') ? [content] : [];
  });
  return digestOf(contents);
}

const keyOf = (source: string): string => source.replace(/^(helm:)?\.\//, '$1').replace(/\/$/, '');

export function formatRecord(record: ImportRecord): string {
  const sources = sortedRecord(Object.entries(record).map(([source, stamp]) => [keyOf(source), stamp]));
  return formatJson({ version: 1, sources });
}

/** One that is damaged gives `null`. It vouches for nothing, and the next import writes it anew. */
function readRecord(folder: string): ImportRecord | null | undefined {
  const file = path.join(folder, IMPORT_RECORD);
  return fs.existsSync(file) ? parseRecord(readFileText(file), file) : undefined;
}

export function parseRecord(text: string, file: string): ImportRecord | null {
  const value = parseJson(text);
  const version = valueAt(value, 'version');
  if (typeof version === 'number' && version > 1)
    throw new FluxcdkError(`${displayPath(file)} has format ${version}, from a newer fluxcdk. Upgrade fluxcdk.`);
  const sources = objectAt(value, 'sources');
  return sources ? Object.assign(Object.create(null), sources) : null;
}

type Sources = Pick<Settings, 'folder' | 'imports' | 'importOnly'>;

const recordable = ({ imports }: Sources): string[] => imports.filter((source) => !MACHINE_SOURCES.includes(source));

/** The record's text once the `fresh` ones among the listed sources are imported, if that changes it. */
export function nextRecord(settings: Sources, fresh: readonly string[]): string | undefined {
  const { folder, importOnly } = settings;
  const before = readRecord(folder);
  if (!before && !recordable(settings).some((source) => fresh.includes(source))) return undefined;
  const stamps = recordable(settings).flatMap((source) => {
    const stamp = fresh.includes(source)
      ? { only: importOnly?.get(source), digest: digestOfSource(source, folder) }
      : before?.[keyOf(source)];
    return stamp ? [[source, stamp] as const] : [];
  });
  const text = formatRecord(Object.fromEntries(stamps));
  return before && text === formatRecord(before) && stamps.length > 0 ? undefined : text;
}

/** The listed sources whose modules are out of date. It needs neither a program nor the network. */
export function staleImports(settings: Settings, severity: Finding['severity']): Finding[] {
  const sources = recordable(settings);
  // The first release wrote no record, so until its projects import again only `import --check` can tell.
  const record = sources.length > 0 ? readRecord(settings.folder) : undefined;
  if (record === undefined) return [];
  const place = { file: displayPath(settings.file!), hint: 'Run `fluxcdk import`, and commit the result.' };
  if (!record) {
    const message = `${IMPORT_RECORD} is damaged: it is not JSON with \`sources\`.`;
    return [fileFinding(staleImport, message, { ...place, severity })];
  }
  return sources.flatMap((source) => {
    const stamp = record[keyOf(source)] as JsonValue | undefined;
    const stale = (why: string, level = severity): Finding =>
      fileFinding(staleImport, `${source} ${why}.`, { ...place, severity: level });
    if (!stamp) return stale('is listed, but has not been imported');
    if (JSON.stringify(valueAt(stamp, 'only')) !== JSON.stringify(settings.importOnly?.get(source)))
      return stale('was imported with another `only`');
    const digest = digestOfSource(source, settings.folder);
    if (digest === valueAt(stamp, 'digest')) return [];
    return digest ? stale('has changed since it was imported') : stale('is not there to be compared', 'warning');
  });
}
