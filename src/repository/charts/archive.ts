import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { overlay } from '../../flux/chart-values';
import { FluxcdkError, codeOf } from '../../core/errors';
import { isObject, stringAt, type JsonObject } from '../../core/json';
import { parseYaml } from '../../core/yaml/read';
import { duplicateKey } from '../../core/yaml/rules';
import { withoutBigints } from '../../kubernetes/crd-schema';

/** A chart's files by their paths from its `Chart.yaml`. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** Its message is a clause, for a sentence that names the chart. */
export class BrokenChartError extends FluxcdkError {}

/** Helm's own limit for an unpacked chart. */
const MAX_BYTES = 100 * 1024 * 1024;
const MAX_NESTING = 10;
export const PACKED_SUBCHART = /^(?:charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;

/** The regular files of an archive that is no longer compressed. */
function entriesOf(tar: Buffer): [name: string, content: Buffer][] {
  const entries: [string, Buffer][] = [];
  // The parser would unpack a second layer of gzip, past our limit.
  let isSound = tar[0] !== 0x1f;
  const { Parser } = require('tar') as typeof import('tar');
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on('error', () => (isSound = false));
  parser.on('entry', (entry: ReadEntry) => {
    const chunks: Buffer[] = [];
    if (entry.type === 'File' || entry.type === 'OldFile')
      entry.on('end', () => entries.push([entry.path, Buffer.concat(chunks)]));
    entry.on('data', (chunk) => chunks.push(chunk));
  });
  if (isSound) parser.end(tar);
  if (!isSound) throw new BrokenChartError('it is not a complete tar archive');
  return entries;
}

const BLOCK = 512;

/** The same files always give the same bytes. So it is not compressed, since zlib's releases differ. */
export function packFiles(files: readonly (readonly [string, Uint8Array])[]): Buffer {
  const { Header, Pax } = require('tar') as typeof import('tar');
  const parts = files.flatMap(([path, content]) => {
    const header = new Header({ path, size: content.length, type: 'File', mode: 0o644, mtime: new Date(0) });
    const longName = header.encode() ? [new Pax({ path }).encode()] : [];
    return [...longName, header.block!, content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK)];
  });
  return Buffer.concat([...parts, Buffer.alloc(2 * BLOCK)]);
}

const isPlainTar = (archive: Uint8Array): boolean =>
  Buffer.from(archive.subarray(257, 262)).toString() === 'ustar' && archive[0] !== 0x1f;

/** Why Helm refuses a file at the top of an archive. */
export const outsideFolder = (file: string): string =>
  `${JSON.stringify(file)} lies at its top, and Helm wants the chart in a folder`;

/** Unpacks a chart in memory, with the subcharts that are archives themselves. */
export function unpackChart(archive: Uint8Array): ChartFiles {
  const files = new Map<string, Buffer>();
  let room = MAX_BYTES;

  function unpack(packed: Uint8Array, folder: string, nesting: number): void {
    let tar: Buffer;
    try {
      tar =
        nesting === 0 && isPlainTar(packed)
          ? Buffer.from(packed)
          : gunzipSync(packed, { maxOutputLength: Math.max(room, 1) });
    } catch (error) {
      const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
      throw new BrokenChartError(isTooLarge ? 'it unpacks to more than 100 MiB' : 'it is not a gzipped archive');
    }
    room -= tar.length;
    for (const [entry, content] of entriesOf(tar)) {
      // The first step is the chart's own folder.
      const name = posix.normalize(entry.split(/[/\\]/).slice(1).join('/'));
      if (/^\.\.(?:\/|$)|^\/|^\w:/.test(name))
        throw new BrokenChartError(`its file ${JSON.stringify(entry)} lies outside it`);
      if (entry === 'Chart.yaml') throw new BrokenChartError(outsideFolder(entry));
      if (name === '.') continue;
      if (!PACKED_SUBCHART.test(name)) files.set(folder + name, content);
      else if (nesting >= MAX_NESTING) throw new BrokenChartError('its subcharts are nested too deeply');
      else unpack(content, `${folder}${name.replace(/\.tgz$/, '')}/`, nesting + 1);
    }
  }
  unpack(archive, '', 0);
  if (!files.has('Chart.yaml')) throw new BrokenChartError('it has no Chart.yaml');
  return files;
}

/** A YAML file as Helm reads values. */
export function readMap(content: string | Uint8Array | undefined, name: string, dialect?: 'kustomize'): JsonObject {
  const { documents, findings } = parseYaml(content ?? '', name, { dialect });
  // Helm lets the last of two equal keys win.
  const fault = findings.find(({ rule, severity }) => severity === 'error' && rule !== duplicateKey.id);
  if (fault) throw new BrokenChartError(`${name}:${fault.line}: ${fault.message.replace(/\.$/, '')}`);
  const maps = documents.map(({ value }) => withoutBigints(value));
  if (!maps.every(isObject)) throw new BrokenChartError(`${name} is not a map`);
  return maps.reduce(overlay, {});
}

/** The `Chart.yaml` of a chart, or of the subchart whose files start with `folder`. */
export function metadataOf(
  files: ReadonlyMap<string, Uint8Array>,
  folder = '',
): JsonObject & { name: string; version: string } {
  const file = `${folder}Chart.yaml`;
  // In this dialect a chart may be called `y` or `on`.
  const metadata = readMap(files.get(file), file, 'kustomize');
  const name = stringAt(metadata, 'name');
  const version = typeof metadata.version === 'number' ? String(metadata.version) : stringAt(metadata, 'version');
  if (name === undefined || version === undefined) throw new BrokenChartError(`${file} lacks a name or a version`);
  return { ...metadata, name, version };
}
