import { formatKind } from '../../../core/identity';
import { isObject, type JsonValue } from '../../../core/json';
import type { Schema } from '../../../core/kind';
import { warning, type Rule } from '../rule';

export const unusableReference: Rule = {
  id: 'unusable-reference',
  summary: 'A path in the setting `references` does not lead to a name.',
  *check({ objects, references }, { catalog }) {
    for (const [kind, fields] of references ?? []) {
      const own = objects.all.filter(({ id }) => formatKind(id) === kind);
      for (const field of fields) {
        const path = field.shape === 'string' ? field.path : [...field.path, 'name'];
        const schemas = (own[0] && catalog.get(own[0].id)?.versions.map((version) => version.schema())) ?? [];
        const isRuledOut = schemas.length > 0 && !schemas.some((schema) => mayBeText(schema, path));
        const object = isRuledOut ? own[0] : own.find(({ body }) => contradicts(body, path));
        if (!object) continue;
        const shown = path.join('.').replaceAll('.*', '[]');
        const message = `fluxcdk.references lists ${shown} for ${kind}, which holds no name there. So it is not checked.`;
        yield warning(object, message, { hint: 'Give the path to the name itself, like spec.backends[].name.' });
      }
    }
  },
};

function mayBeText(schema: Schema, [step, ...rest]: readonly string[]): boolean {
  if (step === undefined) return (schema.type ?? 'string') === 'string';
  const inner = step === '*' ? schema.items : (schema.properties?.[step] ?? schema.additionalProperties);
  if (typeof inner === 'object') return step === 'metadata' || mayBeText(inner, rest);
  return inner === true || step === 'metadata' || schema['x-kubernetes-preserve-unknown-fields'] === true;
}

/** Whether a value has another form than the path supposes. A field that is not set says nothing. */
function contradicts(value: JsonValue | undefined, [step, ...rest]: readonly string[]): boolean {
  if (value === undefined || value === null) return false;
  if (step === undefined) return typeof value === 'object';
  if (step === '*') return !Array.isArray(value) || value.some((item) => contradicts(item, rest));
  return !isObject(value) || contradicts(value[step], rest);
}
