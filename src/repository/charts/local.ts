import { posix } from 'node:path';
import { listAt, stringAt, type JsonValue } from '../../core/json';
import { childOf, clampPath, filesBelow, isBelow, typeOf } from '../files';
import { together, type Steps } from '../steps';
import { PACKED_SUBCHART, metadataOf, readMap, type ChartFiles } from './archive';
import type { RemoteChart } from './fetch';
import type { LocalChart } from './locate';
import { isInRange } from './lock';
import { failure, skip, type Unrendered } from './rendered';
import { openArchive } from './store';

/** Flux finds no such file. That is certain only if all of the source is here. */
export function missingFile({ artifact }: LocalChart, file: string, message: string, hint?: string): Unrendered {
  const gap = artifact.gaps.find(({ folder }) => isBelow(folder, file));
  if (gap) return skip('other-source', `./${file} comes from ${gap.source}.`);
  if (artifact.isPartial) return skip('other-source', `./${file} is not among the files that are here.`);
  const reason = artifact.whyMissing?.(file);
  return failure('chart', `${message}${reason ? `: ${reason}` : ''}.`, { hint });
}

/** The files of a chart's folder or archive, with its packed subcharts unpacked. */
export function readLocalChart(chart: LocalChart): Map<string, Buffer> {
  const { artifact, path } = chart;
  if (typeOf(artifact, path) === 'file') return new Map(openArchive(artifact.read(path), `./${path}`).files);
  const gap = artifact.gaps.find(({ folder }) => isBelow(path, folder));
  if (gap) throw skip('other-source', `./${gap.folder} comes from ${gap.source}.`);
  const metadata = childOf(path, 'Chart.yaml');
  if (typeOf(artifact, metadata) !== 'file') throw missingFile(chart, metadata, `The source has no ./${metadata}`);
  const files = new Map<string, Buffer>();
  for (const file of filesBelow(artifact, path)) {
    const name = file.slice(childOf(path, '').length);
    const content = Buffer.from(artifact.read(file));
    if (!PACKED_SUBCHART.test(name)) files.set(name, content);
    else addSubchart(files, name.replace(/\.tgz$/, ''), openArchive(content, `./${file}`).files);
  }
  return files;
}

function addSubchart(files: Map<string, Buffer>, folder: string, subchart: ChartFiles): void {
  for (const [name, content] of subchart) files.set(`${folder}/${name}`, content);
}

/** The dependencies that are not below `charts/`. Helm's own lock, if there is one, has their exact versions. */
function missingDependencies(files: ChartFiles): readonly JsonValue[] {
  const lists = ['Chart.lock', 'requirements.lock', 'requirements.yaml', 'Chart.yaml'];
  const list = lists.find((name) => files.has(name))!;
  const wanted = listAt(readMap(files.get(list), list, 'kustomize'), 'dependencies');
  const present = [...files.keys()]
    .filter((file) => /^charts\/[^/_.][^/]*\/Chart\.yaml$/.test(file))
    .map((file) => metadataOf(files, file.slice(0, -'Chart.yaml'.length)).name);
  return present.length === wanted.length ? [] : wanted.filter((each) => !present.includes(stringAt(each, 'name')!));
}

// Adds what a chart's folder depends on, as source-controller does. It does not look at the dependencies of those.
// https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/helm/chart/dependency_manager.go
export function* addDependencies(
  files: Map<string, Buffer>,
  chart: LocalChart,
  remote: (dependency: RemoteChart) => Steps<ChartFiles>,
): Steps<void> {
  function* filesOf(dependency: JsonValue): Steps<ChartFiles> {
    const [name = '', url = ''] = [stringAt(dependency, 'name'), stringAt(dependency, 'repository')];
    const range = String((dependency as { version?: string | number } | null)?.version ?? '*');
    if (/^(?:oci|https?):\/\//.test(url)) return yield* remote({ url, name, wanted: { text: range, is: 'range' } });
    if (url !== '' && !url.startsWith('file://')) {
      const message = `The chart depends on ${name} from ${url}, and Flux knows no repository by a name.`;
      throw failure('chart', message, { hint: "Give the repository's URL in Chart.yaml." });
    }
    const path = clampPath(posix.join(chart.path, url === '' ? `charts/${name}` : url.slice('file://'.length)));
    const found = readLocalChart({ ...chart, path });
    const { version } = metadataOf(found);
    if (isInRange(version, range)) return found;
    throw failure('chart', `The chart depends on ${name} ${range}, but ./${path} has version ${version}.`);
  }
  if (typeOf(chart.artifact, chart.path) === 'file') return;
  for (const subchart of yield* together(missingDependencies(files).map(filesOf))) {
    const { name, version } = metadataOf(subchart);
    addSubchart(files, `charts/${`${name}-${version}`.replace(/[^\w.+-]|^[_.]/g, '-')}`, subchart);
  }
}
