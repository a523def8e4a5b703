import type { GroupKind } from '../core/identity';
import { objectAt, stringAt, withValue, type FieldPath, type JsonObject } from '../core/json';
import { amended, withBody, type Manifest } from '../core/manifest';
import { variablesUsed } from './substitution';
import { isSubstitutionDisabled, mapTemplates, substituteObject } from './substitution-object';
import { variablesOf, type Lookup } from './substitution-variables';
import { renameAll } from './transform-names';

/**
 * The objects of a layer as Flux applies them: after `targetNamespace`, `namePrefix` and `nameSuffix`, substitution and
 * `commonMetadata`. An object that changes keeps its old self in `written`. If none does, the input is returned.
 * generate, build, apply in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
 *
 * @param lookup Finds the ConfigMaps and Secrets of `substituteFrom`.
 * @param isClusterScoped kustomize gives a namespace to every kind that it does not know, and the API server drops it
 * again from the cluster-scoped ones. Name those, and they get none.
 */
export function asApplied(
  written: readonly Manifest[],
  kustomization: Manifest,
  lookup: Lookup,
  isClusterScoped?: (kind: GroupKind) => boolean,
): Manifest[] {
  const [namespace, prefix = '', suffix = ''] = ['targetNamespace', 'namePrefix', 'nameSuffix'].map((field) =>
    stringAt(kustomization.body, 'spec', field),
  );
  const built = namespace || prefix || suffix ? renameAll(written, { namespace, prefix, suffix, isClusterScoped }) : [];
  return finish(written, built, kustomization, lookup);
}

/** The same for objects that kustomize has built: only substitution and `commonMetadata` are left to do. */
export function afterBuild(built: readonly Manifest[], kustomization: Manifest, lookup: Lookup): Manifest[] {
  return finish(built, [], kustomization, lookup);
}

function finish(
  objects: readonly Manifest[],
  built: JsonObject[],
  kustomization: Manifest,
  lookup: Lookup,
): Manifest[] {
  const variables = variablesOf(kustomization, lookup);
  const common = objectAt(kustomization.body, 'spec', 'commonMetadata');
  const changesNothing = built.length === 0 && variables.runs === 'no' && !common && variables.inherited.size === 0;
  if (changesNothing) return objects as Manifest[];
  const applied = objects.map((object, index) => {
    let body = built[index] ?? object.body;
    let unknown: readonly FieldPath[] = [];
    if (variables.runs !== 'no' && !isSubstitutionDisabled(body))
      ({ body, unknown } = substituteObject(body, variables));
    if (common) body = withCommonMetadata(body, common);
    if (variables.inherited.size > 0) unknown = [...unknown, ...fieldsUsing(body, variables.inherited)];
    if (body === object.body && unknown.length === 0) return object;
    const changed = amended(withBody(object, body), { written: object });
    return unknown.length > 0 ? amended(changed, { unknown: [...(object.unknown ?? []), ...unknown] }) : changed;
  });
  return applied.every((object, index) => object === objects[index]) ? (objects as Manifest[]) : applied;
}

/** `common` holds the `labels` and `annotations` to add. */
export function withCommonMetadata(body: JsonObject, common: JsonObject): JsonObject {
  return ['labels', 'annotations'].reduce((result, map) => {
    const added = objectAt(common, map) ?? {};
    if (Object.keys(added).length === 0) return result;
    return withValue(result, ['metadata', map], { ...objectAt(body, 'metadata', map), ...added });
  }, body);
}

function fieldsUsing(body: JsonObject, names: ReadonlySet<string>): FieldPath[] {
  const fields: FieldPath[] = [];
  mapTemplates(body, (text, _, field) => {
    if (variablesUsed(text).some((name) => names.has(name))) fields.push(field);
    return text;
  });
  return fields;
}
