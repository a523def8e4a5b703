import * as fs from 'node:fs';
import * as path from 'node:path';
import { UsageError } from '../../../core/errors';
import { displayUrl, hasCredentials } from '../../../core/system/download';

/** What follows `helm:` in a source. */
export type ChartReference =
  | { readonly type: 'folder' | 'archive'; readonly path: string }
  | { readonly type: 'archive-url'; readonly url: string }
  | { readonly type: 'oci'; readonly url: string; readonly version?: string }
  | { readonly type: 'repository'; readonly url: string; readonly name: string; readonly version?: string }
  /** A repository by the name that `helm repo add` gave it. */
  | { readonly type: 'alias'; readonly alias: string; readonly name: string; readonly version?: string };

const FORMS =
  'helm:<folder>, helm:<archive>, helm:oci://<registry>/<chart>[@version] or helm:https://<repository>/<chart>[@version]';

/** The version follows `@`, or in an OCI reference the tag's colon. */
function splitVersion(text: string): [rest: string, version?: string] {
  const pattern = text.startsWith('oci://') ? /^(oci:\/\/[^/]+\/.+?)[@:]([^/@]+)$/ : /^(.+\/[^/@]+)@([^/@]+)$/;
  const [, rest, version] = pattern.exec(text) ?? [];
  return rest === undefined ? [text] : [rest, version];
}

export function parseChartReference(text: string, base: string): ChartReference {
  const refuse = (problem: string) => new UsageError(`helm:${displayUrl(text)} ${problem}`);
  const isUrl = /^(?:oci|https?):\/\//.test(text);
  if (!isUrl && text !== '') {
    const file = path.resolve(base, text);
    if (fs.existsSync(file)) return { type: fs.statSync(file).isDirectory() ? 'folder' : 'archive', path: file };
  }
  if (hasCredentials(text)) {
    throw refuse('holds credentials, which would be committed. Use `helm registry login` or `helm repo add` instead.');
  }
  if (/^https?:\/\/.+\.(?:tgz|tar\.gz)(?:\?|$)/.test(text)) return { type: 'archive-url', url: text };
  if (text.includes('@sha256:')) throw refuse('names a digest. Give the version of the chart.');

  const [rest, version] = splitVersion(text);
  if (/^oci:\/\/[^/]+\/.*[^/]$/.test(rest)) return { type: 'oci', url: rest, version };
  const [, url, name] = /^(https?:\/\/[^/]+(?:\/.*)?)\/(\w[\w.-]*)$/.exec(rest) ?? [];
  if (url && name) return { type: 'repository', url, name, version };
  const [, alias, chart] = /^(\w[\w.-]*)\/(\w[\w.-]*)$/.exec(rest) ?? [];
  if (alias && chart && !chart.endsWith('.tgz')) return { type: 'alias', alias, name: chart, version };
  throw refuse(`names no chart${isUrl ? '' : ': there is no such file or folder'}. Give ${FORMS}.`);
}

/** The path or URL of a chart's folder or archive, with `*` for the version in it. */
export function withoutVersion(source: string): string {
  const [, host = '', rest = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(source) ?? [];
  return host + rest.replace(/\d+\.\d+\.\d+(?:[-+][\w.+-]*?)?(?=\.tgz$|\.tar\.gz$|\/|$)/g, '*');
}

/** Whether two entries of `fluxcdk.imports` name one chart, in whatever versions. */
export function isSameChartSource(a: string, b: string): boolean {
  const chartOf = (entry: string) =>
    withoutVersion(splitVersion(entry.slice('helm:'.length))[0]).replace(/^\.\/|\/$/g, '');
  return a.startsWith('helm:') && b.startsWith('helm:') && chartOf(a) === chartOf(b);
}
