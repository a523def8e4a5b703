import type { ErrorObject, ValidateFunction } from 'ajv';
import { isObject, isWithin, objectAt, stepsOfPointer, valueAt } from '../../../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../../../core/json';
import { compileRe2 } from '../../../kubernetes/regex';
import { didYouMean } from '../../../kubernetes/suggest';

/** One way in which values break a schema. It never quotes a value, which may be a password. */
export interface Mismatch {
  readonly field: FieldPath;
  readonly keyword: string;
  /** Continues a sentence that starts with the field. */
  readonly complaint: string;
  readonly hint?: string;
  /** The outermost value that a choice (`anyOf`, `oneOf`, `if`) on the way looked at. */
  readonly choice?: FieldPath;
}

/** The formats that Helm checks. */
const FORMATS = 'date date-time duration email hostname ipv4 ipv6 time uri uri-reference uuid'.split(' ');
const JUNCTIONS = new Set(['anyOf', 'oneOf', 'contains', 'propertyNames']);

const validators = new WeakMap<JsonObject, ValidateFunction>();

function validatorOf(schema: JsonObject): ValidateFunction {
  let validate = validators.get(schema);
  if (!validate) {
    const { Ajv2020 } = require('ajv/dist/2020') as typeof import('ajv/dist/2020');
    const { fullFormats } = require('ajv-formats/dist/formats') as typeof import('ajv-formats/dist/formats');
    // Patterns are Go's. ajv tells them apart by their text.
    const regExp = Object.assign((pattern: string) => ({ ...compileRe2(pattern), toString: () => pattern }), {
      code: 're2',
    });
    const ajv = new Ajv2020({
      allErrors: true,
      verbose: true,
      strict: false,
      logger: false,
      meta: false,
      validateSchema: false,
      ownProperties: true,
      inlineRefs: false,
      multipleOfPrecision: 9,
      formats: Object.fromEntries(FORMATS.map((name) => [name, fullFormats[name as keyof typeof fullFormats]])),
      code: { optimize: false, regExp },
    });
    validators.set(schema, (validate = ajv.compile(schema)));
  }
  return validate;
}

function fieldOf(pointer: string, root: JsonValue): FieldPath {
  const field: (string | number)[] = [];
  for (const step of stepsOfPointer(pointer)) field.push(Array.isArray(valueAt(root, ...field)) ? Number(step) : step);
  return field;
}

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

function describe(
  { keyword, params, message, instancePath, parentSchema, data }: ErrorObject,
  root: JsonObject,
): Mismatch {
  const field = fieldOf(instancePath, root);
  switch (keyword) {
    case 'required':
    case 'dependentRequired':
      return { keyword: 'required', field: [...field, String(params.missingProperty)], complaint: 'is required' };
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const key = String(params.additionalProperty ?? params.unevaluatedProperty);
      const hint = didYouMean(key, Object.keys(objectAt(parentSchema as JsonObject, 'properties') ?? {}));
      return { keyword, field: [...field, key], complaint: 'is not a value that the chart takes', hint };
    }
    case 'type': {
      const complaint = `must be of type ${[params.type].flat().join(' or ')}, not ${typeOf(data)}`;
      const hint =
        data === null ? 'null only deletes a default, and the chart has none here. Leave it out.' : undefined;
      return { keyword, field, complaint, hint };
    }
    case 'enum':
    case 'const': {
      const allowed = (keyword === 'enum' ? params.allowedValues : [params.allowedValue]) as JsonValue[];
      const shown = allowed.map((value) => JSON.stringify(value)).join(', ');
      return { keyword, field, complaint: `must be ${allowed.length > 1 ? 'one of ' : ''}${shown}` };
    }
    case 'false schema':
    case 'not':
      return {
        keyword: 'not',
        field,
        complaint: isObject(data) ? 'has a combination of values that the chart forbids' : 'is not allowed',
      };
    default:
      return { keyword, field, complaint: message ?? 'is not valid' };
  }
}

/** One mismatch for a failed choice: that of the branch which got furthest is likeliest to be the one meant. */
function summarize(junction: Mismatch, branches: readonly Mismatch[]): Mismatch {
  const closeness = ({ field, keyword }: Mismatch) =>
    2 * field.length + (['required', 'const', 'enum'].includes(keyword) ? 0 : 1);
  const [closest] = branches.toSorted((a, b) => closeness(b) - closeness(a));
  if (!closest) return { ...junction, choice: junction.field };
  const complaints = branches.filter(
    ({ field }) => field.length === closest.field.length && isWithin(field, closest.field),
  );
  const complaint = [...new Set(complaints.map((branch) => branch.complaint))].join(', or ');
  const hint = closest.hint ?? 'The chart takes several forms here, and this is what the closest one lacks.';
  return { keyword: junction.keyword, field: closest.field, complaint, hint, choice: junction.field };
}

/** Holds values against a schema of draft 2020-12. It throws if the schema itself is not valid. */
export function findMismatches(schema: JsonObject, values: JsonObject): Mismatch[] {
  const validate = validatorOf(schema);
  validate(values);
  const found: Mismatch[] = [];
  for (const error of validate.errors ?? []) {
    const mismatch = describe(error, values);
    if (error.keyword !== 'if' && !JUNCTIONS.has(error.keyword)) {
      found.push(mismatch);
      continue;
    }
    // ajv reports what failed in the branches, and then the choice itself.
    const branches = found.splice(found.findLastIndex(({ field }) => !isWithin(field, mismatch.field)) + 1);
    if (error.keyword === 'if') found.push(...branches.map((branch) => ({ ...branch, choice: mismatch.field })));
    else found.push(summarize(mismatch, error.params.passingSchemas ? [] : branches));
  }
  return found;
}
