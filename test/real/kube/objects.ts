import type { ApplyResult } from '../../../src/commands/apply/apply-result';
import { formatId } from '../../../src/core/identity';

export function stream(...objects: unknown[]): string {
  return objects.map((one) => JSON.stringify(one)).join('\n---\n');
}

/** An object whose `name` is `namespace/name`, or a bare name. */
export function object(apiVersion: string, kind: string, name: string, rest: Record<string, any> = {}): any {
  const [own, namespace] = name.split('/').reverse();
  return { apiVersion, kind, ...rest, metadata: { name: own, namespace, ...rest.metadata } };
}

export const namespace = (name: string) => object('v1', 'Namespace', name);
export const configMap = (name: string, data: object = { a: 'b' }) => object('v1', 'ConfigMap', name, { data });

export function deployment(name: string): any {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
  return object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: labels }, template } });
}

/** A CRD that takes any content, unless it is given a schema. */
export function crd(group: string, kind: string, versions = ['v1'], schema?: object): any {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = schema ?? { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, {
    spec: {
      group,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: versions.map((name, i) => ({ name, served: true, storage: i === 0, schema: { openAPIV3Schema } })),
    },
  });
}

/** What became of each object, by its identity. */
export function actions(result: ApplyResult): Record<string, string> {
  return Object.fromEntries(result.changes.map((change) => [formatId(change.object), change.action]));
}
