import { chartSourceOf } from '../../../flux/chart-source';
import { HELM_CHART, HELM_RELEASE, HELM_REPOSITORY } from '../../../flux/kinds';
import type { ClusterModel } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import type { FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { has, knownText } from './values';

/** A request for a chart: a HelmChart's `spec`, or the template for one in a HelmRelease. */
export interface ChartRequest {
  readonly object: Manifest;
  readonly spec: FieldPath;
  readonly sourceKind: string | undefined;
}

const TEMPLATE = ['spec', 'chart', 'spec'];

function requestAt(object: Manifest, spec: FieldPath): ChartRequest {
  return { object, spec, sourceKind: knownText(object, ...spec, 'sourceRef', 'kind') };
}

export function chartRequests(cluster: ClusterModel): readonly ChartRequest[] {
  const releases = cluster.objects.ofKind(HELM_RELEASE).filter((release) => has(release, ...TEMPLATE));
  return [
    ...cluster.objects.ofKind(HELM_CHART).map((chart) => requestAt(chart, ['spec'])),
    ...releases.map((release) => requestAt(release, TEMPLATE)),
  ];
}

export function repositoryOf({ objects }: ClusterModel, { object }: ChartRequest): Manifest | undefined {
  const { id } = chartSourceOf(object);
  return id && isKind(id, HELM_REPOSITORY) ? objects.get(id) : undefined;
}
