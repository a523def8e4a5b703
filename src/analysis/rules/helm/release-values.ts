import { CONFIG_MAP } from '../../../core/identity';
import { FluxcdkError } from '../../../core/errors';
import type { ClusterModel, PreparedChart } from '../../../core/fleet';
import { listAt, objectAt, stringAt, valueAt, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { parseYaml } from '../../../core/yaml/read';
import type { Chart } from '../../../repository/charts/description';
import type { Unread } from './unread';

export const VALUES = ['spec', 'values'];

/** Releases of one chart share the work of reading it. */
function perChart<T>(compute: (chart: PreparedChart['chart']) => T): typeof compute {
  const known = new Map<string, T>();
  return (chart) => (known.has(chart.digest) ? known : known.set(chart.digest, compute(chart))).get(chart.digest) as T;
}

/** There is none for a chart whose files Helm refuses too, which rendering it reports. */
export const descriptionOf = perChart((chart): Chart | undefined => {
  const { readChart } =
    require('../../../repository/charts/description') as typeof import('../../../repository/charts/description');
  try {
    return readChart(chart.files(), () => undefined);
  } catch (error) {
    if (error instanceof FluxcdkError) return undefined;
    throw error;
  }
});

const readsOf = perChart((chart) => {
  const description = descriptionOf(chart);
  return (
    description && (require('./chart-reads') as typeof import('./chart-reads')).readsOf(description, chart.files())
  );
});

/** The values of a release that its chart never reads. */
export function unreadIn({ chart, values }: PreparedChart): Unread[] {
  const reads = Object.keys(values).length > 0 ? readsOf(chart) : undefined;
  const { findUnread } = require('./unread') as typeof import('./unread');
  return reads ? findUnread(values, descriptionOf(chart)!, reads) : [];
}

/** Where a value is written: in the release, or else in the last of its `valuesFrom` that is seen to hold it. */
export function placeOf(path: FieldPath, release: Manifest, cluster: ClusterModel): { field: FieldPath; from: string } {
  const inline = { field: [...VALUES, ...path], from: '' };
  if (path.length === 0 || valueAt(release.body, ...inline.field) !== undefined) return inline;
  const sources = listAt(release.body, 'spec', 'valuesFrom');
  const index = sources.findLastIndex((source) => {
    const target = stringAt(source, 'targetPath');
    if (target !== undefined) return target.split(/[.[]/).every((key, at) => key === (path[at] ?? key));
    const name = stringAt(source, 'name') ?? '';
    const map = cluster.objects.get({ ...CONFIG_MAP, namespace: release.id.namespace, name });
    const text = stringAt(objectAt(map?.body, 'data'), stringAt(source, 'valuesKey') ?? 'values.yaml') ?? '';
    return parseYaml(text, name).documents.some(({ value }) => valueAt(value, ...path) !== undefined);
  });
  if (index < 0) return inline;
  const from = ` from ${stringAt(sources[index], 'kind')} ${stringAt(sources[index], 'name')}`;
  return { field: ['spec', 'valuesFrom', index], from };
}
