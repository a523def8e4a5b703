import { isKind, SECRET } from '../core/identity';
import {
  formatField,
  isObject,
  stringAt,
  valueAt,
  withValue,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../core/json';
import type { KindDefinition, VersionDefinition } from '../core/kind';
import { validateBuiltIn, validateEmbeddedMetadata, validateMetadata } from './builtin';
import { SchemaNode, type Mode } from './structural/node';
import { Report } from './structural/report';
import { walk } from './structural/walk';
import { maskUnknown, UNKNOWN } from './unknown';
import type { Violation } from './violation';

export type { Violation };

/**
 * Why the API server would refuse to create this object with strict field validation. `unknown` lists the fields whose
 * values cannot be known offline: nothing is blamed on them. The body is never changed.
 *
 * Flux does not create but applies server-side, where a null in a custom resource, a repeated key in a built-in
 * list and the metadata of an exported object are refused too.
 */
export function validateObject(
  body: JsonObject,
  definition: KindDefinition,
  version: VersionDefinition,
  unknown: readonly FieldPath[] = [],
  operation: 'create' | 'apply' = 'create',
): Violation[] {
  const root = rootOf(version, definition.builtIn ? 'built-in' : 'custom');
  const report = new Report(isKind(definition, SECRET));
  report.isApplied = operation === 'apply';
  let object = maskUnknown(body, unknown);
  // The server makes up the name before it checks it.
  if (stringAt(body, 'metadata', 'generateName') && !stringAt(body, 'metadata', 'name')) {
    object = withValue(object, ['metadata', 'name'], UNKNOWN);
  }
  if (root.status && object.status !== undefined) {
    const { status, ...rest } = object;
    checkDroppedStatus(status, root.status, report);
    object = rest;
  }
  const stored = walk(object, root.node, report);
  if (version.scale && !definition.builtIn) {
    checkReplicas(stored, version.scale.specReplicasPath, report);
    if (!version.statusSubresource) checkReplicas(stored, version.scale.statusReplicasPath, report);
  }

  let violations = validateMetadata(body, definition, report.isApplied).concat(report.violations);
  for (const path of report.embeddedMetadata) {
    const metadata = valueAt(body, ...path) ?? null;
    if (metadata !== null) violations = violations.concat(validateEmbeddedMetadata(metadata, path));
  }
  if (definition.builtIn) violations = violations.concat(validateBuiltIn(body, definition, version));
  return unknown.length === 0 ? violations : violations.filter((x) => !unknown.some((path) => blames(x, path)));
}

/** Whether a violation is about an unknown value or a part of it. The name of its field is known, unless it varies too. */
function blames({ type, field }: Violation, path: FieldPath): boolean {
  if (!path.every((step, i) => step === field[i])) return false;
  return type !== 'unknown-field' || field.length > path.length || String(field.at(-1)).includes('${');
}

interface Root {
  readonly node: SchemaNode;
  /** The node of a `status` that the server drops on a create. */
  readonly status?: SchemaNode;
}

const roots = new WeakMap<VersionDefinition, Root>();

function rootOf(version: VersionDefinition, mode: Mode): Root {
  let root = roots.get(version);
  if (!root) {
    const schema = version.schema();
    const whole = new SchemaNode(schema, mode, { isRoot: true });
    const status = version.statusSubresource ? whole.child('status') : undefined;
    // Its default is dropped with it.
    const properties = { ...schema.properties, status: {} };
    root = status
      ? { node: new SchemaNode({ ...schema, properties }, mode, { isRoot: true }), status }
      : { node: whole };
    roots.set(version, root);
  }
  return root;
}

/** Only what decoding finds counts: unknown fields, and in a built-in kind wrong types. */
function checkDroppedStatus(status: JsonValue, node: SchemaNode, report: Report): void {
  const decoding = new Report(report.isSecret, ['status']);
  decoding.isDropped = true;
  walk(status, node, decoding);
  for (const violation of decoding.violations) {
    const isWrongType = node.mode === 'built-in' && violation.type === 'invalid-value';
    if (isWrongType || violation.type === 'unknown-field') report.violations.push(violation);
  }
}

/** The scale subresource has its own demands on a replica count, whatever the schema allows. */
function checkReplicas(object: JsonValue, jsonPath: string | undefined, report: Report): void {
  if (jsonPath === undefined) return;
  const path = jsonPath.replace(/^\./, '').split('.');
  const end = path.findIndex((_, i) => !isObject(valueAt(object, ...path.slice(0, i + 1))));
  const field = end < 0 ? path : path.slice(0, end + 1);
  const value = valueAt(object, ...field);
  const isCount = typeof value === 'number' && value >= 0 && value === (value | 0);
  if (value === undefined || (field.length === path.length ? isCount : value === null)) return;
  if (report.violations.some((violation) => formatField(violation.field) === formatField(field))) return;
  const message = `${formatField(path)} is the replica count, so it must be an integer from 0 to 2147483647.`;
  report.add('invalid-value', field, message);
}
