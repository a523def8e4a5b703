import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { formatKind, parseApiVersion } from '../../../core/identity';
import { formatField, valueAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import type { ObjectSet } from '../../../core/object-set';
import type { Catalog } from '../../../kubernetes/catalog';
import { soundsClusterScoped } from '../../facts/kinds';
import { error, warning, type Problem, type Rule } from '../rule';
import { bestApiVersion } from '../validation/api-version';
import { has, itemsAt, knownText, knownTextOr } from './values';

// ReferenceToObjMetadataSet in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/inventory/inventory.go
function* checkTargets(object: Manifest, catalog: Catalog, objects: ObjectSet): Iterable<Problem> {
  for (const field of itemsAt(object, 'spec', 'healthChecks')) {
    const kind = knownText(object, ...field, 'kind');
    const isDefaulted = !has(object, ...field, 'apiVersion');
    const apiVersion = knownTextOr('apps/v1', object, ...field, 'apiVersion');
    if (kind === undefined || apiVersion === undefined) continue;
    const target = { group: parseApiVersion(apiVersion).group, kind };
    const definition = catalog.get(target);

    if (isDefaulted && !definition) {
      const namesake = catalog.all().find((other) => other.kind === kind);
      yield error(object, `${formatField(field)} has no apiVersion, so Flux looks for ${kind} in apps/v1.`, {
        field,
        hint: `Add ${namesake ? `apiVersion: ${bestApiVersion(namesake)}` : 'its apiVersion'}.`,
      });
    } else if (definition?.scope === 'Namespaced' && !has(object, ...field, 'namespace')) {
      yield error(object, `${formatField(field)} has no namespace, and Flux has no default for it.`, {
        field,
        hint: 'Add the namespace of the object to wait for.',
      });
    } else if (!definition && !soundsClusterScoped(target) && !has(object, ...field, 'namespace')) {
      // Kustomize gives a namespace to cluster-scoped kinds too, so only one that was written tells.
      const name = knownText(object, ...field, 'name');
      const { namespace } =
        objects
          .ofKind(target)
          .map((each) => (each.written ?? each).id)
          .find((id) => id.name === name) ?? {};
      if (namespace === undefined) continue;
      const message = `${formatField(field)} has no namespace, though ${kind} ${name} has one. Flux has no default for it.`;
      yield warning(object, message, {
        field,
        hint: `Unless the kind is cluster-scoped, add namespace: ${namespace}.`,
      });
    }
  }
}

// NewStatusReader in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/cel/status_reader.go
function* checkDefinitions(object: Manifest): Iterable<Problem> {
  const seen = new Set<string>();
  for (const field of itemsAt(object, 'spec', 'healthCheckExprs')) {
    const [apiVersion, kind] = [knownText(object, ...field, 'apiVersion'), knownText(object, ...field, 'kind')];
    if (apiVersion === undefined || kind === undefined) continue;
    const key = formatKind({ group: parseApiVersion(apiVersion).group, kind });
    if (seen.has(key)) {
      const hint = 'Keep one entry: it holds for every version of the kind.';
      yield error(object, `${formatField(field)} defines the health of ${key} a second time.`, { field, hint });
    }
    seen.add(key);
  }
}

export const invalidHealthCheck: Rule = {
  id: 'invalid-health-check',
  summary: 'A health check lacks its namespace or apiVersion, or defines a kind twice.',
  *check({ objects }, { catalog }) {
    for (const object of objects.ofKind(KUSTOMIZATION)) {
      if (!valueAt(object.body, 'spec', 'wait')) yield* checkTargets(object, catalog, objects);
      yield* checkDefinitions(object);
    }
    for (const object of objects.ofKind(HELM_RELEASE)) yield* checkDefinitions(object);
  },
};
