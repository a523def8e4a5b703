import { isKind, type ObjectId } from '../core/identity';
import { stringAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { HELM_CHART, HELM_REPOSITORY, OCI_REPOSITORY } from './kinds';
import { referencesOf } from './references';

/** The media type of the layer in which `helm push` puts a chart. */
export const CHART_CONTENT = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

export interface ChartSource {
  /** The last part of its name, path or address. Only in a HelmRepository is that sure to be what Chart.yaml says. */
  readonly name?: string;
  /** The source that holds it, as far as the references can be followed. */
  readonly id?: ObjectId;
  /** The address of a HelmRepository or an OCIRepository that was found. */
  readonly url?: string;
}

/**
 * Where the chart of a HelmRelease or a HelmChart comes from. `find` looks up the objects on the way.
 * https://github.com/fluxcd/helm-controller/blob/v1.5.5/docs/spec/v2/helmreleases.md#chart-reference
 */
export function chartSourceOf(
  object: Manifest,
  find: (id: ObjectId) => Manifest | undefined = () => undefined,
): ChartSource {
  const { field = [], target: id } =
    referencesOf(object).find(({ field }) => field.at(-1) === 'sourceRef' || field.at(-1) === 'chartRef') ?? {};
  const source = id && find(id);
  if (source && isKind(id, HELM_CHART)) return chartSourceOf(source, find);
  const url =
    id && [HELM_REPOSITORY, OCI_REPOSITORY].some((kind) => isKind(id, kind))
      ? stringAt(source?.body, 'spec', 'url')
      : undefined;
  const path =
    field.at(-1) === 'chartRef'
      ? url
      : stringAt(object.body, 'spec', ...(isKind(object.id, HELM_CHART) ? [] : ['chart', 'spec']), 'chart');
  return { name: path?.split('/').findLast((part) => part !== '' && part !== '.'), id, url };
}
