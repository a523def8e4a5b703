import { ALERT, FLUX_INSTANCE, KUSTOMIZATION, RECEIVER } from '../../flux/kinds';
import { fluxOf, schemaMinorsOf } from '../../flux/releases';
import type { ClusterModel } from '../../core/fleet';
import { CRD, isKind } from '../../core/identity';
import { listAt, stringAt, valueAt, withValue, type FieldPath, type JsonObject, type JsonValue } from '../../core/json';
import type { KindDefinition, Schema } from '../../core/kind';
import { once } from '../../core/stored-kind';
import { fluxKindsOf } from '../../kubernetes/bundled';
import { Catalog } from '../../kubernetes/catalog';
import { isTooEarly } from '../../kubernetes/releases';
import { parseYaml } from '../../core/yaml/read';

/** A value that a cluster adds to an enum of a CRD. */
interface Addition {
  readonly crd: string;
  readonly field: FieldPath;
  readonly value: JsonValue;
}

const kindsIn = (list: string): FieldPath => `properties/spec/properties/${list}/items/properties/kind/enum`.split('/');

const BY_FLUX_OPERATOR: readonly Addition[] = [FLUX_INSTANCE.kind, 'ResourceSet', 'ResourceSetInputProvider'].flatMap(
  (value) => [
    { crd: `alerts.${ALERT.group}`, field: kindsIn('eventSources'), value },
    { crd: `receivers.${RECEIVER.group}`, field: kindsIn('resources'), value },
  ],
);

/** The catalog with its bundled kinds as the cluster's own Flux and Kubernetes serve them. */
export function asServedBy(catalog: Catalog, cluster: Pick<ClusterModel, 'flux' | 'kubernetes'>): Catalog {
  const [minor = '', ...later] = schemaMinorsOf(fluxOf(cluster));
  const served = (kind: KindDefinition): KindDefinition => {
    if (kind.bundled === undefined) return kind;
    // Where several could be running, the newest schemas with all versions refuse only what each of them does.
    if (!kind.builtIn) return later.length > 0 ? kind : (fluxKindsOf(minor).find((own) => isKind(own, kind)) ?? kind);
    const versions = kind.versions.filter(({ name }) => !isTooEarly({ id: kind, version: name }, cluster));
    return versions.length === kind.versions.length ? kind : { ...kind, versions };
  };
  const kinds = catalog.all();
  const own = kinds.map(served);
  // With the same catalog, the proof can use the timeline that inference has built.
  return own.every((kind, index) => kind === kinds[index]) ? catalog : new Catalog(own);
}

/**
 * Alerts and Receivers name a fixed list of kinds, which clusters extend by patching Flux's CRDs. Where those CRDs are
 * not in the repository the patches still are, so they are applied to the schemas here.
 */
export function withPatchedEnums(catalog: Catalog, { objects, existing }: ClusterModel): Catalog {
  const hasOperator = [...existing.apis, ...objects.all.flatMap(({ id, provides = [] }) => [id, ...provides])].some(
    ({ group }) => group === FLUX_INSTANCE.group,
  );
  const patches = objects.all.flatMap(({ id, body }) =>
    isKind(id, KUSTOMIZATION)
      ? listAt(body, 'spec', 'patches')
      : [
          ...listAt(body, 'spec', 'kustomize', 'patches'),
          ...listAt(body, 'spec', 'values', 'instance', 'kustomize', 'patches'),
        ],
  );
  const additions = [...(hasOperator ? BY_FLUX_OPERATOR : []), ...patches.flatMap(additionsOf)];
  return additions.length === 0 ? catalog : new Catalog(catalog.all().map((kind) => extended(kind, additions)));
}

function additionsOf(patch: JsonValue): Addition[] {
  const crd = stringAt(patch, 'target', 'name');
  if (stringAt(patch, 'target', 'kind') !== CRD.kind || crd === undefined) return [];
  return listAt(parseYaml(stringAt(patch, 'patch') ?? '', '').documents[0]?.value).flatMap((operation) => {
    const field = /\/openAPIV3Schema\/(.*\/enum)\/(?:-|\d+)$/.exec(stringAt(operation, 'path') ?? '')?.[1];
    const value = valueAt(operation, 'value');
    return field === undefined || value === undefined ? [] : { crd, field: field.split('/'), value };
  });
}

function extended(kind: KindDefinition, additions: readonly Addition[]): KindDefinition {
  const own = additions.filter(({ crd }) => crd === `${kind.plural}.${kind.group}`);
  if (own.length === 0) return kind;
  const add = (schema: JsonObject, { field, value }: Addition): JsonObject => {
    const values = listAt(schema, ...field);
    return values.length === 0 || values.includes(value) ? schema : withValue(schema, field, [...values, value]);
  };
  const versions = kind.versions.map((version) => ({
    ...version,
    schema: once(() => own.reduce(add, version.schema() as JsonObject) as Schema),
  }));
  return { ...kind, versions };
}
