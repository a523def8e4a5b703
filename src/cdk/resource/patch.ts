import type { Operation } from 'fast-json-patch';
import { messageOf } from '../../core/errors';
import { stepsOfPointer, type FieldPath, type JsonObject } from '../../core/json';
import { unwritableValue } from '../../analysis/rules/synth';
import type { Resolver } from './resolve';

export function fieldOfPointer(pointer: string): FieldPath {
  return stepsOfPointer(pointer).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** Applies JSON patches in place. cdk8s's own way passes the values through JSON text, which turns `NaN` into null. */
export function applyPatches(body: JsonObject, operations: readonly Operation[], resolver: Resolver): JsonObject {
  const { applyOperation } = require('fast-json-patch') as typeof import('fast-json-patch');
  let patched = body;
  for (const operation of operations) {
    const field = fieldOfPointer(operation.path);
    const resolved = 'value' in operation ? { ...operation, value: resolver.at(field, operation.value) } : operation;
    // cdk8s takes an undefined value to mean that the field is not set.
    const isUnset = 'value' in resolved && resolved.value === undefined && resolved.op !== 'test';
    try {
      const effective: Operation = isUnset ? { op: 'remove', path: operation.path } : resolved;
      if (isUnset && typeof field.at(-1) !== 'string' && operation.op === 'add') continue;
      patched = applyOperation(patched, effective).newDocument;
    } catch (error) {
      // The library's message goes on to print the whole object, which may be a Secret.
      const cause = error instanceof TypeError ? 'the path does not exist' : messageOf(error).split('\n')[0];
      const message = `The JSON patch "${operation.op} ${operation.path}" cannot be applied: ${cause}.`;
      resolver.problems.push({ rule: unwritableValue, field, message });
    }
  }
  return patched;
}
