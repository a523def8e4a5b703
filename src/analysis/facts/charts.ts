import { chartSourceOf } from '../../flux/chart-source';
import { HELM_RELEASE } from '../../flux/kinds';
import type { ClusterModel } from '../../core/fleet';
import { isKind } from '../../core/identity';
import type { Provision } from '../../core/manifest';
import { mapObjects } from '../../repository/map-objects';
import { unusedCrdFile } from './chart-contents';

/** For a chart's name, what it installs: API groups, or single kinds as `Kind.group`. */
export type ChartApis = Readonly<Record<string, readonly string[]>>;

/** Says of each HelmRelease what its chart installs, where the project's settings know it. */
export function withChartApis(cluster: ClusterModel, charts: ChartApis): ClusterModel {
  if (Object.keys(charts).length === 0) return cluster;
  return mapObjects(cluster, (object) => {
    // An app has said itself what its charts install.
    if (!isKind(object.id, HELM_RELEASE) || object.provides || object.declared) return object;
    const { name = '' } = chartSourceOf(object, (target) => cluster.objects.get(target));
    const apis = Object.hasOwn(charts, name) ? charts[name]?.map(provisionOf) : undefined;
    // The setting speaks of a chart, and one release of it may well turn the CRDs off.
    const model = cluster.releases?.get(object.key);
    const isOn = (api: Provision): boolean => !model || model.isUncertain || !unusedCrdFile(model, api);
    return apis ? { ...object, provides: apis.filter(isOn) } : object;
  });
}

function provisionOf(api: string): Provision {
  const [, kind, group] = /^([A-Z]\w*)\.(.+)$/.exec(api) ?? [];
  return kind && group ? { group, kind } : { group: api };
}
