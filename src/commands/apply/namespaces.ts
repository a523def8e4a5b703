import { objectAt, withValue } from '../../core/json';
import { withBody, type Manifest } from '../../core/manifest';

/** The same object in another namespace, or in none. */
export function inNamespace(object: Manifest, namespace: string | undefined): Manifest {
  if (namespace === object.id.namespace) return object;
  const { namespace: _, ...metadata } = objectAt(object.body, 'metadata') ?? {};
  return withBody(object, withValue(object.body, ['metadata'], { ...metadata, ...(namespace && { namespace }) }));
}

/** An object where the server will keep it: a cluster-scoped one in no namespace, any other in its own or the context's. */
export function placed(object: Manifest, namespaced: boolean, fallback: string): Manifest {
  return inNamespace(object, namespaced ? (object.id.namespace ?? fallback) : undefined);
}
