import { jsonEquals, listAt, stringAt, valueAt, withValue, type JsonObject, type JsonValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { SUBSTITUTE_KEY } from './substitution';

const REASON = '# Keeps Flux from substituting in the decrypted values.';
const ANNOTATION = `  annotations:\n    ${SUBSTITUTE_KEY}: disabled\n`;

/** An entry for a Kustomization's `patches` that exempts an object from substitution, and leaves its file as it is. */
export function exemptionOf({ body, id: { kind, name, namespace } }: Manifest): JsonObject {
  const head = `apiVersion: ${stringAt(body, 'apiVersion')}\nkind: ${kind}\nmetadata:\n  name: ${JSON.stringify(name)}\n`;
  return { patch: `${REASON}\n${head}${namespace ? `  namespace: ${JSON.stringify(namespace)}\n` : ''}${ANNOTATION}` };
}

/** Whether a patch is one of those, which take no kustomize to follow. */
export function isExemption(entry: JsonValue): boolean {
  const text = stringAt(entry, 'patch') ?? '';
  const isBare = text.split('\n').length <= 9 && valueAt(entry, 'target') === undefined;
  return isBare && text.startsWith(REASON) && text.endsWith(ANNOTATION);
}

/** The objects as the exemptions among a Kustomization's patches leave them. */
export function withExemptions(objects: readonly Manifest[], kustomization: Manifest): readonly Manifest[] {
  const patches = listAt(kustomization.body, 'spec', 'patches').filter(isExemption);
  if (patches.length === 0) return objects;
  return objects.map((object) =>
    patches.some((patch) => jsonEquals(patch, exemptionOf(object)))
      ? withBody(object, withValue(object.body, ['metadata', 'annotations', SUBSTITUTE_KEY], 'disabled'))
      : object,
  );
}
