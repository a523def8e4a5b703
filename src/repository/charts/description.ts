import type { Subchart } from '../../flux/chart-values';
import { listAt, stringAt } from '../../core/json';
import { metadataOf, readMap } from './archive';
import { bundleSchema } from './bundle-schema';

/** A chart or subchart, as its files describe it. */
export interface Chart extends Subchart {
  readonly name: string;
  readonly version: string;
  readonly description?: string;
  readonly isLibrary: boolean;
  /** Its files' common start: empty, or such as `charts/redis/`. */
  readonly folder: string;
  readonly subcharts: readonly Chart[];
  /** The keys of the dependencies that it names, whether or not they are there. */
  readonly dependencies: readonly string[];
}

type ChartFiles = ReadonlyMap<string, Uint8Array>;

export type Warn = (file: string, message: string) => void;

export function readChart(files: ChartFiles, warn: Warn, folder = ''): Chart {
  const metadata = metadataOf(files, folder);
  const { name, version } = metadata;
  const mapIn = (file: string, dialect?: 'kustomize') => readMap(files.get(folder + file), folder + file, dialect);
  const dependencies = [metadata, mapIn('requirements.yaml', 'kustomize')].flatMap((list) =>
    listAt(list, 'dependencies'),
  );
  const subcharts = [...files.keys()]
    .filter((file) => file.startsWith(folder) && /^charts\/[^/_.][^/]*\/Chart\.yaml$/.test(file.slice(folder.length)))
    .sort()
    .map((file) => readChart(files, warn, file.slice(0, -'Chart.yaml'.length)))
    .flatMap((chart) => {
      const uses = dependencies.filter((dependency) => stringAt(dependency, 'name') === chart.name);
      return (uses.length > 0 ? uses : [{}]).map((use) => ({
        ...chart,
        key: stringAt(use, 'alias') ?? chart.name,
        conditions: stringAt(use, 'condition')?.trim().split(',') ?? [],
        tags: listAt(use, 'tags').filter((tag) => typeof tag === 'string'),
        ...(listAt(use, 'import-values').length > 0 && { exportsValues: true }),
      }));
    });

  return {
    name,
    version,
    description: stringAt(metadata, 'description'),
    isLibrary: metadata.type === 'library',
    folder,
    key: name,
    conditions: [],
    tags: [],
    defaults: mapIn('values.yaml'),
    schema: bundleSchema(
      (file) => files.get(folder + file),
      (file, message) => warn(folder + file, message),
    ),
    subcharts,
    dependencies: dependencies.flatMap((use) => stringAt(use, 'alias') ?? stringAt(use, 'name') ?? []),
  };
}
