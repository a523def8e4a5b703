import type { Finding } from '../../../src/core/finding';
import { clusterOf, layerName, type ClusterModel, type LayerModel } from '../../../src/core/fleet';
import { manifestOf, type Manifest } from '../../../src/core/manifest';
import { inferDependencies } from '../../../src/analysis/convergence/infer';
import { convergenceRules } from '../../../src/analysis/rules/convergence';
import { runRules } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';

/** An object, or a layer with what it holds. */
export type Item = Manifest & { readonly holds?: readonly Item[]; readonly path?: string };

export const catalog = catalogFor([]);

/** `ref` is `name` or `namespace/name`. */
export function object(apiVersion: string, kind: string, ref: string, rest: any = {}): Manifest {
  const [name, namespace] = ref.split('/').reverse();
  const metadata = { name, ...(namespace && { namespace }), ...rest.metadata };
  return manifestOf({ apiVersion, kind, ...rest, metadata }, { locate: () => ({ file: `${kind}-${name}.yaml` }) });
}

export const namespace = (name: string, metadata = {}) => object('v1', 'Namespace', name, { metadata });
export const configMap = (ref: string, metadata = {}) => object('v1', 'ConfigMap', ref, { metadata });
export const secret = (ref: string) => object('v1', 'Secret', ref);
export const account = (ref: string) => object('v1', 'ServiceAccount', ref);
export const issuer = (name: string) => object('cert-manager.io/v1', 'ClusterIssuer', name);
export const widget = (ref: string) => object('example.com/v1', 'Widget', ref);
export const git = (ref: string, spec = {}) => object('source.toolkit.fluxcd.io/v1', 'GitRepository', ref, { spec });
export const externalSecret = (ref: string, spec = {}) =>
  object('external-secrets.io/v1', 'ExternalSecret', ref, { spec });

export function crd(group: string, kind: string): Manifest {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const spec = { group, scope: 'Namespaced', names: { kind, plural: `${kind.toLowerCase()}s` }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${kind.toLowerCase()}s.${group}`, { spec });
}

export function binding(ref: string, accountRef: string): Manifest {
  const [ns, name] = accountRef.split('/');
  const kind = ref.includes('/') ? 'RoleBinding' : 'ClusterRoleBinding';
  const subjects = [{ kind: 'ServiceAccount', namespace: ns, name }];
  return object('rbac.authorization.k8s.io/v1', kind, ref, { subjects });
}

export function deployment(ref: string, container: object, spec = {}): Manifest {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1', ...container }] } };
  return object('apps/v1', 'Deployment', ref, { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

export const BOOTSTRAP_SOURCE = { kind: 'GitRepository', namespace: 'flux-system', name: 'flux-system' };

export function release(ref: string, spec: object = {}, groups?: string[]): Manifest {
  const chart = { spec: { chart: './chart', sourceRef: BOOTSTRAP_SOURCE } };
  const made = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', ref, { spec: { chart, ...spec } });
  return groups ? { ...made, provides: groups.map((group) => ({ group })) } : made;
}

export const certManager = (spec = {}) => release('default/cert-manager', spec, ['cert-manager.io']);

/** A layer that waits, unless `spec` says otherwise. */
export function layer(ref: string, holds: readonly Item[] = [], spec: object = {}): Item {
  const full = ref.includes('/') ? ref : `flux-system/${ref}`;
  const body = { spec: { sourceRef: BOOTSTRAP_SOURCE, wait: true, ...spec } };
  return { ...object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', full, body), holds };
}

export const dependsOn = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });
export const after = (item: Item, ...first: Item[]): Item => ({ ...item, after: first.map(({ id }) => id) });

export type Facts = Parameters<typeof clusterOf>[2] & {
  readonly entryPath?: string;
  readonly from?: 'app' | 'repository';
};

/** A cluster whose entry layer holds these items. */
export function cluster(items: readonly Item[], facts: Facts = {}): ClusterModel {
  const layers: LayerModel[] = [];
  const declared: true | undefined = facts.from === 'repository' ? undefined : true;
  const pending: Item[] = [{ ...layer('flux-system', items, { wait: false }), path: facts.entryPath, declared }];
  for (const kustomization of pending) {
    const name = layerName(kustomization.id);
    const objects = (kustomization.holds ?? []).map((item) => ({ ...item, layer: name, declared }));
    layers.push({ name, kustomization, parent: kustomization.layer, path: kustomization.path, objects });
    for (const item of objects) if (item.holds) pending.push(item);
  }
  return clusterOf('test', layers, facts);
}

export const infer = (items: readonly Item[], facts?: Facts) => inferDependencies(cluster(items, facts), catalog);
export const check = (model: ClusterModel): Finding[] => runRules(convergenceRules, model, { catalog });
export const lint = (items: readonly Item[], facts?: Facts) => check(cluster(items, { from: 'repository', ...facts }));

/** Each finding as `severity rule name`. */
export function brief(findings: readonly Finding[]): string[] {
  return findings.map(({ severity, rule, object: id }) => `${severity} ${rule} ${id?.name}`);
}

export function specOf(model: ClusterModel, name: string): any {
  return model.layers.find((each) => each.name === name)?.kustomization.body.spec;
}

/** The names in `dependsOn`, for each layer that has some. */
export function edgesOf(model: ClusterModel): Record<string, string[]> {
  const entries = model.layers.map(({ name, kustomization }) => [name, (kustomization.body.spec as any).dependsOn]);
  return Object.fromEntries(
    entries.filter(([, list]) => list?.length).map(([name, list]) => [name, list.map((each: any) => each.name)]),
  );
}
