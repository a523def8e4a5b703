import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { FluxcdkError, codeOf } from '../../../core/errors';

/** A chart's files by their paths from its `Chart.yaml`. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** Helm's own limit for an unpacked chart. */
const MAX_BYTES = 100 * 1024 * 1024;
const MAX_NESTING = 10;
const PACKED_SUBCHART = /^(?:charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;

/** The regular files of an archive that is no longer compressed. */
function entriesOf(tar: Buffer): [name: string, content: Buffer][] {
  const entries: [string, Buffer][] = [];
  // The parser would unpack a second layer of gzip, past our limit.
  let isSound = tar[0] !== 0x1f;
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on('error', () => (isSound = false));
  parser.on('entry', (entry: ReadEntry) => {
    const chunks: Buffer[] = [];
    if (entry.type === 'File' || entry.type === 'OldFile')
      entry.on('end', () => entries.push([entry.path, Buffer.concat(chunks)]));
    entry.on('data', (chunk) => chunks.push(chunk));
  });
  if (isSound) parser.end(tar);
  if (!isSound) throw new FluxcdkError('it is not a complete tar archive');
  return entries;
}

/** Unpacks a chart in memory, with the subcharts that are archives themselves. */
export function unpackChart(archive: Uint8Array): ChartFiles {
  const files = new Map<string, Buffer>();
  let room = MAX_BYTES;

  function unpack(packed: Uint8Array, folder: string, nesting: number): void {
    let tar: Buffer;
    try {
      tar = gunzipSync(packed, { maxOutputLength: Math.max(room, 1) });
    } catch (error) {
      const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
      throw new FluxcdkError(isTooLarge ? 'it unpacks to more than 100 MiB' : 'it is not a gzipped archive');
    }
    room -= tar.length;
    for (const [entry, content] of entriesOf(tar)) {
      // The first step is the chart's own folder.
      const name = posix.normalize(entry.split(/[/\\]/).slice(1).join('/'));
      if (/^\.\.(?:\/|$)|^\/|^\w:/.test(name))
        throw new FluxcdkError(`its file ${JSON.stringify(entry)} lies outside it`);
      if (name === '.') continue;
      if (!PACKED_SUBCHART.test(name)) files.set(folder + name, content);
      else if (nesting >= MAX_NESTING) throw new FluxcdkError('its subcharts are nested too deeply');
      else unpack(content, `${folder}${name.replace(/\.tgz$/, '')}/`, nesting + 1);
    }
  }
  unpack(archive, '', 0);
  if (!files.has('Chart.yaml')) throw new FluxcdkError('it has no Chart.yaml');
  return files;
}
