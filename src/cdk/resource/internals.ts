import type { ApiObject, JsonPatch } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Operation } from 'fast-json-patch';
import { setKey, type JsonObject, type JsonValue } from '../../core/json';

// cdk8s's `toJson` drops nulls and sorts keys, so what the user gave survives only in private fields. All reading of
// those is here, and a test holds it against the oldest and the newest cdk8s that we support.

interface ObjectInternals {
  readonly props: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly metadata?: { readonly [Key in 'name' | 'namespace' | 'labels' | 'annotations']?: unknown };
  };
  readonly patches: readonly JsonPatch[];
}

interface MetadataInternals {
  readonly labels: object;
  readonly annotations: object;
  readonly finalizers: readonly unknown[];
  readonly ownerReferences: readonly unknown[];
  readonly _additionalAttributes: object;
}

export function internalsOf(object: ApiObject): ObjectInternals {
  return object as unknown as ObjectInternals;
}

/** The object's metadata as it stands now, with its values not yet resolved. */
export function rawMetadataOf({ metadata }: ApiObject): object {
  const { labels, annotations, finalizers, ownerReferences, _additionalAttributes } =
    metadata as unknown as MetadataInternals;
  const own = { name: metadata.name, namespace: metadata.namespace, labels, annotations, finalizers, ownerReferences };
  return withOthers(own, _additionalAttributes);
}

/** Adds to `target`, after its own entries, those of `others` whose keys it lacks. */
export function withOthers<Target extends object>(target: Target, others: object | undefined): Target {
  for (const key of Object.keys(others ?? {})) {
    if (!Object.hasOwn(target, key)) setKey(target as JsonObject, key, (others as JsonObject)[key] as JsonValue);
  }
  return target;
}

export function operationsOf(object: ApiObject): Operation[] {
  return internalsOf(object).patches.map((patch) => (patch as unknown as { _toJson(): Operation })._toJson());
}

/** Gives a function that takes back the dependencies which are added from now on. */
export function rememberDependencies(root: IConstruct): () => void {
  const declared = root.node.findAll().map(({ node }) => {
    const internals = node as unknown as { _dependencies?: Set<unknown> };
    return [internals, new Set(internals._dependencies)] as const;
  });
  return () => {
    for (const [internals, dependencies] of declared) internals._dependencies = dependencies;
  };
}
