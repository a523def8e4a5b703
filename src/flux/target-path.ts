import { isObject, valueAt, type FieldPath, type JsonObject, type JsonValue } from '../core/json';

/** Helm's own limit. */
const MAX_INDEX = 65_536;

const unescape = (text: string): string => text.replace(/\\(.)/gs, '$1');

/** The field that a `targetPath` such as `hosts[0].tls\.crt` names. */
export function fieldOfTargetPath(path: string): FieldPath | undefined {
  const steps = [...path.matchAll(/\[(\d+)\]\.?|((?:\\.|[^\\.[,=])+)\.?/gsy)];
  const field = steps.map(([, index, key = '']) => (index === undefined ? unescape(key) : Number(index)));
  const isWhole = steps.map(([text]) => text).join('') === path && typeof field[0] === 'string';
  return isWhole && field.every((step) => typeof step === 'string' || step <= MAX_INDEX) ? field : undefined;
}

/** An integer is a `bigint`, since a template prints it otherwise than the numbers of a values file. */
function typed(text: string): JsonValue {
  if (/^(?:true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase()) as JsonValue;
  const isInteger = /^(?:0|[-+]\d+|[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return isInteger ? BigInt(text) : text;
}

// What `valuesFrom` sets with a `targetPath`, or nothing if Flux refuses it. The text is read as by `helm --set`, so a
// comma starts another assignment, and quotes around it only keep it from becoming a number or a boolean.
// ReplacePathValue in https://github.com/fluxcd/pkg/blob/chartutil/v1.22.1/chartutil/values.go
export function assignmentsOf(targetPath: string, text: string): [FieldPath, JsonValue][] | undefined {
  const isQuoted = /^(["']).*\1$/s.test(text);
  const line = `${targetPath}=${isQuoted ? text.replace(/^["']+|["']+$/g, '') : text}`;
  const scalar = (written: string): JsonValue => (isQuoted ? unescape(written) : typed(unescape(written)));
  const assignments: [FieldPath, JsonValue][] = [];
  const pattern = /((?:\\.|[^\\,=])+)=(?:\{((?:\\.|[^\\}])*)\},?|(?!\{)((?:\\.|[^\\,])*)(?:,|\\?$))/sy;
  while (pattern.lastIndex < line.length) {
    const [, path = '', list, value = ''] = pattern.exec(line) ?? [];
    const field = fieldOfTargetPath(path);
    if (!field) return undefined;
    const items = list === undefined ? undefined : [...`${list},`.matchAll(/((?:\\.|[^\\,])*),/gs)];
    assignments.push([field, items?.map(([, item = '']) => scalar(item)) ?? scalar(value)]);
  }
  return assignments;
}

// The value on the way to a field that stops Helm, since it is not the map or list that the path takes it for.
// key and listItem in https://github.com/helm/helm/blob/v4.2.0/pkg/strvals/parser.go
export function obstacleTo(field: FieldPath, values: JsonObject): FieldPath | undefined {
  for (let length = 1; length < field.length; length++) {
    const [above, wantsList] = [field.slice(0, length), typeof field[length] === 'number'];
    const value = valueAt(values, ...above);
    if (wantsList ? Array.isArray(value) : isObject(value)) continue;
    const isReplaced = typeof above.at(-1) === 'number' && (!wantsList || value === null);
    return value === undefined || isReplaced ? undefined : above;
  }
  return undefined;
}
