import { overlay, type Subchart } from '../../flux/chart-values';
import { FluxcdkError } from '../../core/errors';
import { isObject, listAt, stringAt, type JsonObject } from '../../core/json';
import { withoutBigints } from '../../kubernetes/crd-schema';
import { parseYaml } from '../../core/yaml/read';
import { duplicateKey } from '../../core/yaml/rules';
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

function readMap(files: ChartFiles, name: string, dialect?: 'kustomize'): JsonObject {
  const { documents, findings } = parseYaml(files.get(name) ?? '', name, { dialect });
  // Helm lets the last of two equal keys win.
  const fault = findings.find(({ rule, severity }) => severity === 'error' && rule !== duplicateKey.id);
  if (fault) throw new FluxcdkError(`${name}:${fault.line}: ${fault.message.replace(/\.$/, '')}`);
  const maps = documents.map(({ value }) => withoutBigints(value));
  if (!maps.every(isObject)) throw new FluxcdkError(`${name} is not a map`);
  return maps.reduce(overlay, {});
}

export function readChart(files: ChartFiles, warn: Warn, folder = ''): Chart {
  // In this dialect a chart may be called `y` or `on`.
  const metadata = readMap(files, `${folder}Chart.yaml`, 'kustomize');
  const name = stringAt(metadata, 'name');
  const version = typeof metadata.version === 'number' ? String(metadata.version) : stringAt(metadata, 'version');
  if (name === undefined || version === undefined)
    throw new FluxcdkError(`${folder}Chart.yaml lacks a name or a version`);

  const dependencies = [metadata, readMap(files, `${folder}requirements.yaml`, 'kustomize')].flatMap((list) =>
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
    defaults: readMap(files, `${folder}values.yaml`),
    schema: bundleSchema(
      (file) => files.get(folder + file),
      (file, message) => warn(folder + file, message),
    ),
    subcharts,
    dependencies: dependencies.flatMap((use) => stringAt(use, 'alias') ?? stringAt(use, 'name') ?? []),
  };
}
