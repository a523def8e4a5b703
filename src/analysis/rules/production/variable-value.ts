import { isWrittenPlain } from '../../../flux/substitution-scalar';
import { formatField, isObject, type FieldPath, type JsonValue } from '../../../core/json';
import type { Schema } from '../../../core/kind';
import type { Catalog } from '../../../kubernetes/catalog';
import { schemaAt } from '../validation/api-version';
import { error, warning, type Problem, type Rule } from '../rule';
import { analyse, isQuotable, type Substitution } from './substitutions';

const HINT = 'Flux drops the quotes of the file. Write `${QUOTE}${NAME}${QUOTE}`, with a variable QUOTE set to `"`.';

export const variableValue: Rule = {
  id: 'variable-value',
  summary: "Flux reads a variable's value as YAML, which changes its type or its text.",
  *check(_, { catalog, shared }) {
    for (const substitution of shared(analyse).substitutions) {
      const { outcome } = substitution;
      if (outcome.type !== 'done' || outcome.value === outcome.intended) continue;
      const problem = judge(substitution, outcome.intended.trim(), outcome.value, catalog);
      if (problem) yield problem;
    }
  },
};

function judge(substitution: Substitution, intended: string, value: JsonValue, catalog: Catalog): Problem | undefined {
  const { object, field, text, position, layer } = substitution;
  const details = { field, hint: HINT };
  // In hand-written YAML the change may be meant. An app that declares its variables has said what they are.
  const changed = layer.kustomization.variables ? error : warning;
  // Quotes in the value are there to be read as YAML, and a variable may well be empty.
  if (intended === '' || (isWrittenPlain(text) && /^["']/.test(intended))) return undefined;
  if (typeof value === 'string' || (value === null && /^[#&]/.test(intended))) {
    const message =
      'Flux reads the substituted text as YAML, which drops or changes a part of it, such as all after ` #`.';
    return value?.trim() === intended || position === 'key' ? undefined : changed(object, message, details);
  }

  const isScalar = typeof value !== 'object';
  const becomes =
    isQuotable(substitution) && isScalar
      ? `${intended} becomes the ${typeName(value)} ${value}`
      : `the value becomes a ${typeName(value)}`;
  const schema = schemaAt(object, catalog, field);
  if (takesOnlyText(field, schema)) {
    const report = value === null ? warning : error;
    return report(object, `This field takes text, but after substitution ${becomes}.`, details);
  }
  // Where any type will do, only a change of spelling is suspect: `8080` is fine, but `007`, `1.10` and `on` are not.
  const isRespelt = isScalar && String(value) !== intended.toLowerCase();
  return isRespelt && !schema?.type ? changed(object, `After substitution ${becomes}.`, details) : undefined;
}

function typeName(value: JsonValue): string {
  if (typeof value === 'object') return value === null ? 'null' : isObject(value) ? 'map' : 'list';
  return typeof value === 'boolean' ? 'boolean' : 'number';
}

function takesOnlyText(field: FieldPath, schema: Schema | undefined): boolean {
  if (/^metadata\.(?:name$|namespace$|(?:labels|annotations)[.[])/.test(formatField(field))) return true;
  const takesNumbers =
    schema?.['x-kubernetes-int-or-string'] || /\.(?:Quantity|IntOrString)$/.test(schema?.component ?? '');
  return schema?.type === 'string' && !takesNumbers;
}
