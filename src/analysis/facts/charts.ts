import { chartSourceOf } from '../../flux/chart-source';
import { HELM_RELEASE, HELM_REPOSITORY } from '../../flux/kinds';
import type { ClusterModel } from '../../core/fleet';
import { CONFIG_MAP, isKind } from '../../core/identity';
import { isObject, listAt, stringAt, valueAt, type JsonValue } from '../../core/json';
import { isUnknown, type Manifest, type Provision } from '../../core/manifest';
import { mapObjects } from '../../repository/map-objects';
import { parseYaml } from '../../core/yaml/read';
import { WELL_KNOWN_CHARTS, type WellKnownChart } from './well-known-charts';

/** For a chart's name, what it installs: API groups, or single kinds as `Kind.group`. */
export type ChartApis = Readonly<Record<string, readonly string[]>>;

/** Says of each HelmRelease what its chart installs, where the project or the list of well-known charts knows it. */
export function withChartApis(cluster: ClusterModel, own: ChartApis): ClusterModel {
  return mapObjects(cluster, (object) => {
    // An app has said itself what its charts install.
    if (!isKind(object.id, HELM_RELEASE) || object.provides || object.declared) return object;
    const { name = '', id, url } = chartSourceOf(object, (target) => cluster.objects.get(target));
    const address = id && isKind(id, HELM_REPOSITORY) ? (url ?? '') : url;
    const known = Object.hasOwn(WELL_KNOWN_CHARTS, name) ? WELL_KNOWN_CHARTS[name] : undefined;
    // A folder in a Git repository may have a famous name and any content.
    const isIt = known && address?.includes(known.from ?? '') && installsCrds(known, object, cluster);
    const apis = Object.hasOwn(own, name) ? own[name] : isIt ? known.apis : undefined;
    return apis ? { ...object, provides: apis.map(provisionOf) } : object;
  });
}

function provisionOf(api: string): Provision {
  const [, kind, group] = /^([A-Z]\w*)\.(.+)$/.exec(api) ?? [];
  return kind && group ? { group, kind } : { group: api };
}

/** False when the values switch CRDs off, or might. The chart then counts as unknown. */
function installsCrds(chart: WellKnownChart, release: Manifest, cluster: ClusterModel): boolean {
  if (chart.apis.length === 0) return true;
  const sources = listAt(release.body, 'spec', 'valuesFrom').filter(
    (entry) => stringAt(entry, 'targetPath') === undefined,
  );
  const values = [
    ...sources.map((entry) => valuesIn(entry, release, cluster)),
    valueAt(release.body, 'spec', 'values') ?? {},
  ];
  if (chart.optIn) {
    const settings = chart.optIn.map((key) => values.map((layer) => valueAt(layer, ...key.split('.'))));
    return settings.some((layers) => layers.findLast((value) => value !== undefined) === true);
  }
  return values.every((layer) => layer !== undefined && !switchesCrdsOff(layer, ''));
}

function valuesIn(entry: JsonValue, release: Manifest, { objects }: ClusterModel): JsonValue | undefined {
  if (stringAt(entry, 'kind') !== CONFIG_MAP.kind) return undefined;
  const holder = objects.get({ ...release.id, ...CONFIG_MAP, name: stringAt(entry, 'name') ?? '' });
  const field = ['data', stringAt(entry, 'valuesKey') ?? 'values.yaml'];
  const text = holder && !isUnknown(holder, ['metadata']) ? stringAt(holder.body, ...field) : undefined;
  return text === undefined ? undefined : (parseYaml(text, '').documents[0]?.value ?? {});
}

/** Charts spell this switch in many ways: `installCRDs`, `crds.enabled`, `crd.create`, `skipCRDs`. */
function switchesCrdsOff(value: JsonValue, path: string): boolean {
  if (isObject(value)) return Object.entries(value).some(([key, inner]) => switchesCrdsOff(inner, `${path}.${key}`));
  if (/skip\w*crds?$|crds?\.skip$/i.test(path)) return value !== false;
  return /crds?(?:\.(?:enabled?|create|install))?$/i.test(path) && value !== true;
}
