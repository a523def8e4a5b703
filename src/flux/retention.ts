import { jsonEquals, listAt, stringAt, withValue, type JsonObject, type JsonValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { escapeRegExp } from '../core/text';

/** https://fluxcd.io/flux/components/kustomize/kustomizations/#prune */
export const PRUNE_ANNOTATION = 'kustomize.toolkit.fluxcd.io/prune';
export const PRUNE_FIELD = ['metadata', 'annotations', PRUNE_ANNOTATION];

const PATCH = `apiVersion: v1\nkind: Any\nmetadata:\n  name: any\n  annotations:\n    ${PRUNE_ANNOTATION}: disabled\n`;

/**
 * An entry for a Kustomization's `patches` that keeps an object from being pruned, and leaves its file as it is. With a
 * target it also builds a revision from which the object has gone.
 */
export function retentionOf({ id: { group, kind, namespace, name } }: Manifest): JsonObject {
  // A target's fields are regular expressions.
  return {
    target: {
      ...(group && { group: escapeRegExp(group) }),
      kind,
      name: escapeRegExp(name),
      ...(namespace && { namespace: escapeRegExp(namespace) }),
    },
    patch: PATCH,
  };
}

export function isRetention(entry: JsonValue): boolean {
  return stringAt(entry, 'patch') === PATCH;
}

/** The objects as those entries among a Kustomization's patches leave them. */
export function withRetentions(objects: readonly Manifest[], kustomization: Manifest): readonly Manifest[] {
  const patches = listAt(kustomization.body, 'spec', 'patches').filter(isRetention);
  return objects.map((object) =>
    patches.some((patch) => jsonEquals(patch, retentionOf(object)))
      ? withBody(object, withValue(object.body, PRUNE_FIELD, 'disabled'))
      : object,
  );
}
