import type { GroupKind } from '../../../core/identity';
import { isUnknown } from '../../../core/manifest';
import { error, warning, type Rule } from '../rule';
import { appliedTwice } from './nested-path';

const FIELD = ['metadata', 'namespace'];

export const namespaceNotSet: Rule = {
  id: 'namespace-not-set',
  summary: 'A namespaced object names no namespace.',
  *check(cluster, { catalog, simulation, shared }) {
    const isNamespaced = (kind: GroupKind): boolean => catalog.get(kind)?.scope === 'Namespaced';
    const patched = new Set(cluster.unseen.filter(({ cause }) => cause === 'patches').map(({ layer }) => layer));
    const { index } = simulation.timeline;

    for (const { name, objects } of index.layers) {
      for (const object of objects) {
        const { id } = object;
        if (id.namespace === undefined && isNamespaced(id) && !isUnknown(object, FIELD)) {
          const message = "It has no namespace, and Flux gives it none: neither default nor its Kustomization's.";
          const hint = object.declared
            ? 'Create it inside a Namespace, or set metadata.namespace, or give its Layer a namespace.'
            : 'Set metadata.namespace, or namespace in kustomization.yaml, or targetNamespace in the Flux Kustomization.';
          const report = patched.has(name) ? warning : error;
          if (!shared(appliedTwice).outerCopies.has(object))
            yield report(object, message, { field: ['metadata'], hint });
        }
      }
    }
  },
};
