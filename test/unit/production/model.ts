import { asApplied } from '../../../src/flux/transform';
import type { Finding } from '../../../src/core/finding';
import { clusterOf, type ClusterModel } from '../../../src/core/fleet';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf, type Manifest } from '../../../src/core/manifest';
import { ObjectSet } from '../../../src/core/object-set';
import { productionRules } from '../../../src/analysis/rules/production';
import { mapObjects } from '../../../src/repository/map-objects';
import { runRules } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';

export function object(apiVersion: string, kind: string, name: string, fields: JsonObject = {}): Manifest {
  const metadata = { name, namespace: 'flux-system', ...(fields.metadata as JsonObject) };
  return manifestOf({ apiVersion, kind, ...fields, metadata }, { locate: () => ({ file: `apps/${name}.yaml` }) });
}

export const configMap = (data: JsonObject, name = 'settings') => object('v1', 'ConfigMap', name, { data });
export const secret = (fields: JsonObject, name = 'login') => object('v1', 'Secret', name, fields);
export const release = (values: JsonObject) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'app', { spec: { values } });
export const inline = (substitute: JsonObject): JsonObject => ({ postBuild: { substitute } });
export const ENCRYPTED = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
export const SOPS = { sops: { mac: ENCRYPTED } };

export interface Setting {
  /** The objects of the entry layer. */
  readonly beside?: Manifest[];
  readonly from?: 'app' | 'repository';
  readonly variables?: string[];
}

/** A cluster in which the layer `apps` has this spec and these objects. */
export function clusterWith(
  spec: JsonObject,
  objects: Manifest[],
  { beside = [], from, variables }: Setting = {},
): ClusterModel {
  const layer = (name: string, own: JsonObject) =>
    object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: own });
  const entry = layer('flux-system', { decryption: { provider: 'sops' } });
  const kustomization = { ...layer('apps', { path: './apps', ...spec }), variables };
  const known = new ObjectSet(beside);
  const applied = asApplied(objects, kustomization, (id) => known.get(id));
  const layers = [
    { name: 'flux-system', kustomization: entry, objects: [entry, kustomization, ...beside] },
    { name: 'apps', parent: 'flux-system', kustomization, objects: applied },
  ];
  return mapObjects(clusterOf('test', layers), (each) => (from === 'repository' ? each : { ...each, declared: true }));
}

export function check(...args: Parameters<typeof clusterWith>): Finding[] {
  return runRules(productionRules, clusterWith(...args), { catalog: catalogFor([]) });
}

/** Each finding as `severity rule field`. */
export function summary(...args: Parameters<typeof clusterWith>): string[] {
  return check(...args).map(({ severity, rule, field = '' }) => `${severity} ${rule} ${field}`.trim());
}
