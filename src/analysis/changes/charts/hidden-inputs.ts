import type { ClusterModel } from '../../../core/fleet';
import { SECRET, isKind } from '../../../core/identity';
import { stringAt, textsIn, valueAt, type FieldPath, type JsonValue } from '../../../core/json';
import { isEncrypted, type Manifest } from '../../../core/manifest';
import { referencesOf } from '../../../flux/references';
import { variablesUsed } from '../../../flux/substitution';
import { variablesOf } from '../../../flux/substitution-variables';

/** What the repository has of the values that helm is not given: those of Secrets, and whatever is encrypted. */
export function hiddenInputsOf(release: Manifest, { objects, layers }: ClusterModel): JsonValue[] {
  const visited = new Set<string>();

  /** A field's own value if that is secret, and what is behind each variable in it. */
  function behind(object: Manifest, field: FieldPath): JsonValue[] {
    const value = valueAt(object.body, ...field);
    const place = JSON.stringify([object.key, field]);
    if (value === undefined || visited.has(place)) return [];
    visited.add(place);
    const own = isKind(object.id, SECRET) || isEncrypted(object.body) ? [value] : [];
    const layer = object.unknown && layers.find(({ name }) => name === object.layer);
    if (!layer) return own;
    const { defined } = variablesOf(layer.kustomization, (id) => objects.get(id));
    const names = textsIn([value], (text) => text.includes('$')).flatMap(({ text }) => variablesUsed(text));
    const variables = names.flatMap((name) => defined.get(name) ?? []);
    return [...own, ...variables.flatMap((variable) => behind(variable.source, variable.field))];
  }

  const referred = referencesOf(release).flatMap(({ field, target }) => {
    const source = field[1] === 'valuesFrom' ? objects.get(target) : undefined;
    const key = stringAt(release.body, ...field.slice(0, 3), 'valuesKey') ?? 'values.yaml';
    return source ? ['data', 'stringData'].flatMap((part) => behind(source, [part, key])) : [];
  });
  const own = ['values', 'valuesFrom', 'postRenderers', 'commonMetadata', 'chart', 'releaseName', 'targetNamespace'];
  return [...own.flatMap((key) => behind(release, ['spec', key])), ...referred];
}
