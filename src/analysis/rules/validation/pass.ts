import type { ClusterModel } from '../../../core/fleet';
import { formatKind } from '../../../core/identity';
import { formatField, isWithin, textsIn, valueAt, type FieldPath, type JsonObject } from '../../../core/json';
import type { KindDefinition, VersionDefinition } from '../../../core/kind';
import { isEncrypted, isUnknown, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { lastServedBy } from '../../../flux/api-versions';
import { appliesOnServer } from '../../../flux/helm-install';
import { validateMetadata } from '../../../kubernetes/builtin';
import type { Catalog } from '../../../kubernetes/catalog';
import { hasVariable, isCiphertext } from '../../../kubernetes/opaque';
import { didYouMean } from '../../../kubernetes/suggest';
import { validateObject, type Violation } from '../../../kubernetes/validate';
import { outerOf } from '../../facts/chart-contents';
import type { RuleContext } from '../rule';
import { schemaAt } from './api-version';

export interface ObjectViolation extends Violation {
  readonly object: Manifest;
  readonly definition?: KindDefinition;
}

/** What one look at each object of a cluster finds. The validation rules share it. */
export interface ValidationPass {
  readonly violations: ObjectViolation[];
  /** Violations that substituting a variable may cure. */
  readonly doubts: ObjectViolation[];
  /** Objects whose group, version and kind have no schema. */
  readonly unmatched: Manifest[];
  readonly deprecated: { object: Manifest; definition: KindDefinition; version: VersionDefinition }[];
}

export function validate(cluster: ClusterModel, { catalog }: RuleContext): ValidationPass {
  const pass: ValidationPass = { violations: [], doubts: [], unmatched: [], deprecated: [] };
  // Nothing says whether loose files are substituted before they are applied.
  const isLoose = cluster.layers.length === 0;
  for (const object of cluster.objects.all)
    inspect(object, catalog, isLoose && !object.declared, isAppliedOnServer(object, cluster), pass);
  return pass;
}

/** Flux applies a layer on the server's side, which is stricter than a create. So does Helm 4, unless it is told not to. */
export function isAppliedOnServer(object: Manifest, cluster: ClusterModel): boolean {
  return object.helm ? appliesOnServer(outerOf(object, cluster), cluster) : object.layer !== undefined;
}

export function violationsOf({ shared }: RuleContext, type: Violation['type']): ObjectViolation[] {
  return shared(validate).violations.filter((violation) => violation.type === type);
}

/** The objects without a schema, by `apiVersion` and kind. */
export function unmatchedKinds({ shared }: RuleContext): Iterable<[Manifest, ...Manifest[]]> {
  const { unmatched } = shared(validate);
  return groupBy(unmatched, ({ id, version }) => `${formatKind(id)} ${version}`).values();
}

function inspect(
  object: Manifest,
  catalog: Catalog,
  maySubstitute: boolean,
  isOnServer: boolean,
  pass: ValidationPass,
): void {
  const definition = catalog.get(object.id);
  const version = definition?.versions.find(({ name }) => name === object.version);
  const [body, unknown] = withoutCiphertext(object);
  const record = (into: ObjectViolation[], violations: readonly Violation[]): void => {
    for (const violation of violations) into.push({ ...violation, object, definition });
  };

  if (definition && version?.deprecated) pass.deprecated.push({ object, definition, version });
  if (!version) {
    const identity = identityViolations(body);
    if (identity.length > 0) return record(pass.violations, identity);
    const isHidden = (key: string): boolean =>
      isUnknown({ ...object, unknown }, [key]) || (maySubstitute && hasVariable(body[key]));
    if (isHidden('apiVersion') || isHidden('kind')) return;
    pass.unmatched.push(object);
  }

  const operation = isOnServer ? 'apply' : 'create';
  const judge = (masked: readonly FieldPath[]): Violation[] =>
    definition && version
      ? validateObject(body, definition, version, masked, operation)
      : [...validateMetadata(body, definition, isOnServer), ...wrongInAnyVersion(object, body, catalog)].filter(
          ({ field }) => !masked.some((path) => isWithin(field, path)),
        );
  const isUnnamed = object.layer !== undefined && !object.helm && !valueAt(body, 'metadata', 'name');
  const violations = withoutRepeats(isUnnamed ? [...judge(unknown), UNNAMED] : judge(unknown));
  const variables = maySubstitute && violations.length > 0 ? textsIn(body, hasVariable).map(({ field }) => field) : [];
  if (variables.length === 0) return record(pass.violations, violations);

  const certain = withoutRepeats(judge([...unknown, ...variables]));
  const remaining = new Set(certain.map(keyOf));
  const curable = violations.filter((violation) => !remaining.has(keyOf(violation)));
  record(pass.violations, certain);
  record(pass.doubts, curable);
}

/** Flux has never changed a field's type or taken a choice from it, so a later schema tells that much of a dropped version. */
function wrongInAnyVersion(object: Manifest, body: JsonObject, catalog: Catalog): Violation[] {
  const definition = catalog.get(object.id);
  const [later] = definition?.versions ?? [];
  if (!definition || !later || lastServedBy(object.id, object.version) === undefined) return [];
  return validateObject(body, definition, later).filter(({ type, field }) => {
    const value = valueAt(body, ...field) ?? null;
    if (type !== 'invalid-value' || field[0] !== 'spec' || value === null) return false;
    const schema = schemaAt({ ...object, version: later.name }, catalog, field);
    const wanted = schema?.type?.replace('integer', 'number');
    if (schema?.enum) return !schema.enum.includes(value);
    return wanted !== undefined && wanted !== (Array.isArray(value) ? 'array' : typeof value);
  });
}

/** The object as far as it can be read: Flux takes the `sops` block off when it decrypts. */
function withoutCiphertext({ body, unknown = [] }: Manifest): [JsonObject, readonly FieldPath[]] {
  if (body.sops === undefined || !isEncrypted(body)) return [body, unknown];
  const { sops: _, ...rest } = body;
  return [rest, [...unknown, ...textsIn(rest, isCiphertext).map(({ field }) => field)]];
}

function identityViolations(body: JsonObject): Violation[] {
  return ['apiVersion', 'kind'].flatMap((key): Violation[] => {
    const value = body[key] ?? '';
    if (typeof value !== 'string')
      return [{ type: 'invalid-value', field: [key], message: `${key} must be a string.` }];
    if (value !== '') return [];
    const misspelt = Object.keys(body).find((other) => didYouMean(other, [key]));
    const hint = misspelt && `Rename ${JSON.stringify(misspelt)} to ${key}.`;
    return [{ type: 'missing-field', field: [key], message: `${key} is required in a Kubernetes object.`, hint }];
  });
}

const UNNAMED: Violation = {
  type: 'missing-field',
  field: ['metadata', 'name'],
  message: 'metadata.name is required: Flux applies objects by name, so the server cannot make one up.',
};

/** A field has one fault of a sort, though both its schema and its kind's own rules may find it. Each CEL rule counts. */
function keyOf({ type, field, message }: Violation): string {
  const sort = type === 'failed-rule' || type === 'unchecked-rule' ? message : type;
  return `${formatField(field)} ${sort}`;
}

function withoutRepeats(violations: Violation[]): Violation[] {
  if (violations.length < 2) return violations;
  const byKey = new Map<string, Violation>();
  for (const violation of violations) {
    const earlier = byKey.get(keyOf(violation));
    if (!earlier || (violation.hint && !earlier.hint)) byKey.set(keyOf(violation), violation);
  }
  return [...byKey.values()];
}
