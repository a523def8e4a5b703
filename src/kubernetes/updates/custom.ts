import {
  isObject,
  jsonEquals,
  valueAt,
  withoutValue,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../../core/json';
import type { Schema, ValidationRule } from '../../core/kind';
import { toValue } from '../cel/data';
import { EvaluationError, useBudget } from '../cel/errors';
import { optional } from '../cel/values';
import { SchemaNode } from '../structural/node';
import { Report } from '../structural/report';
import { parseFieldPath, programOf } from '../structural/rules';
import { walk } from '../structural/walk';
import type { Refusal } from './refusal';

/** Whether a rule on `oldSelf` fails. One that cannot be evaluated here may, if the value changes. */
function fails(rule: ValidationRule, node: SchemaNode, old: JsonValue, next: JsonValue): boolean | 'maybe' {
  try {
    const program = programOf(rule.rule);
    if (!program.usesOldSelf) return false;
    const oldSelf = toValue(old, node);
    return program.run(toValue(next, node), rule.optionalOldSelf ? optional(oldSelf) : oldSelf) === false;
  } catch (error) {
    return error instanceof EvaluationError || (!jsonEquals(old, next) && 'maybe');
  }
}

/** Server-side apply leaves a null where it takes the last field out of a map, unless another manager has one there. */
function isEmptied(node: SchemaNode, old: JsonValue, next: JsonValue): boolean {
  const takesNull = node.type !== 'object' || node.nullable || node.default !== undefined;
  return !takesNull && jsonEquals(next, {}) && !jsonEquals(old, {});
}

function* refusalsAt(
  node: SchemaNode,
  path: FieldPath,
  old?: JsonValue,
  next?: JsonValue,
  isAtomic = false,
): Iterable<Refusal> {
  if (old === undefined || old === null || next === undefined || next === null) return;
  isAtomic ||= node.schema['x-kubernetes-map-type'] === 'atomic' || path[0] === 'metadata';
  if (!isAtomic && isEmptied(node, old, next)) {
    yield {
      field: path,
      certain: false,
      reason: 'cannot be emptied to {} by server-side apply (leave it out instead)',
    };
  }
  for (const rule of node.rules ?? []) {
    const verdict = rule.rule.includes('oldSelf') && fails(rule, node, old, next);
    if (!verdict) continue;
    const text = (rule.message ?? rule.rule).trim().replace(/\s+/g, ' ');
    yield {
      field: [...path, ...parseFieldPath(rule.fieldPath ?? '')],
      // Only the live object has a status.
      certain: verdict === true && !(path.length === 0 && /\bstatus\b/.test(rule.rule)),
      ...(!/^(self==oldSelf|oldSelf==self)$/.test(rule.rule.replace(/\s/g, '')) && {
        reason: `breaks a rule of its CRD (${text})`,
      }),
    };
  }
  if (isObject(next)) {
    for (const [key, value] of Object.entries(next)) {
      const child = node.child(key);
      if (child) yield* refusalsAt(child, [...path, key], valueAt(old, key), value, isAtomic);
    }
  }
  // Only in a list with keys does an item have an earlier version.
  const keys = node.uniqueBy;
  if (!Array.isArray(keys) || !Array.isArray(old) || !Array.isArray(next)) return;
  for (const [index, item] of next.entries()) {
    const earlier = old.find((x) => keys.every((key: string) => jsonEquals(valueAt(x, key), valueAt(item, key))));
    yield* refusalsAt(node.items, [...path, index], earlier, item, isAtomic);
  }
}

/**
 * The changes to a custom resource that its schema makes the server refuse. A transition rule holds only where both versions
 * have a value, once defaults are filled in.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.3/pkg/apiserver/schema/cel/validation.go
 */
export function refusedBySchema(schema: Schema, before: JsonObject, after: JsonObject): Refusal[] {
  const root = new SchemaNode(schema, 'custom', { isRoot: true });
  const [old, next] = [before, after].map((body) => walk(withoutValue(body, ['status']), root, new Report(false)));
  useBudget(new Report(false).budget);
  return [...refusalsAt(root, [], old, next)];
}
