import { overlay } from '../../flux/chart-values';
import { isEditedLive, type Lookup } from '../../flux/substitution-variables';
import { assignmentsOf, fieldOfTargetPath, obstacleTo } from '../../flux/target-path';
import type { PreparedChart } from '../../core/fleet';
import { CONFIG_MAP, SECRET } from '../../core/identity';
import { formatField, isObject, listAt, objectAt, stringAt, valueAt } from '../../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../../core/json';
import { isEncrypted, isUnknown, type Manifest } from '../../core/manifest';
import { isCiphertext } from '../../kubernetes/opaque';
import { BrokenChartError, readMap } from './archive';
import { failure } from './rendered';

/** What stands for a value that comes from a Secret, or from an object that is not in the repository. */
export const UNKNOWN = '${unknown}';
/** Text that is not known: that, or a variable that Flux fills in. */
export const PLACEHOLDER = /\$\{[^{}]*\}/g;

export type ReleaseValues = Pick<PreparedChart, 'values' | 'unknown' | 'isOpen'>;

/** A copy in which each scalar has been through `change`. */
export function mapScalars(
  value: JsonValue,
  change: (scalar: JsonValue, field: FieldPath) => JsonValue,
  field: FieldPath = [],
): JsonValue {
  if (Array.isArray(value)) return value.map((item, index) => mapScalars(item, change, [...field, index]));
  if (!isObject(value)) return change(value, field);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapScalars(item, change, [...field, key])]),
  );
}

/** Like `withValue`, but it makes lists too. */
function assign(current: JsonValue | undefined, [step, ...rest]: FieldPath, value: JsonValue): JsonValue {
  if (step === undefined) return value;
  const inner = assign(valueAt(current, step), rest, value);
  if (typeof step === 'string') return { ...objectAt(current), [step]: inner };
  const list = listAt(current);
  return Array.from({ length: Math.max(list.length, step + 1) }, (_, i) => (i === step ? inner : (list[i] ?? null)));
}

/** `field` is the entry of `valuesFrom` that sets this path. */
function checkWay(path: FieldPath, values: JsonObject, field: FieldPath): void {
  const obstacle = obstacleTo(path, values);
  // A variable may yet become a map.
  if (!obstacle || stringAt(values, ...obstacle)?.match(PLACEHOLDER)) return;
  const [name, wanted] = [formatField(obstacle), typeof path[obstacle.length] === 'number' ? 'list' : 'map'];
  throw failure('values', `Flux cannot set ${formatField(path)}, since the value ${name} is not a ${wanted}.`, {
    field: [...field, 'targetPath'],
    hint: `Remove ${name} from the values. A key with nothing after it is a null, which is in the way too.`,
  });
}

/** The text under a key of a ConfigMap or a Secret. */
function textIn({ body, id }: Manifest, key: string): string | undefined {
  const [data, plain] = [valueAt(body, 'data', key), valueAt(body, 'stringData', key)];
  if (typeof plain === 'string') return plain;
  if (typeof data !== 'string') return undefined;
  return id.kind === SECRET.kind && !isCiphertext(data) ? Buffer.from(data, 'base64').toString() : data;
}

// The values of a release: each of `valuesFrom` in turn, and then its own. Of a Secret, only the keys are read.
// ChartValuesFromReferences in https://github.com/fluxcd/pkg/blob/chartutil/v1.22.1/chartutil/values.go
export function valuesOf(release: Manifest, lookup: Lookup): ReleaseValues {
  /** The placeholders that Flux replaces. Any other is text that the chart is to get. */
  const placeholders = new Set([UNKNOWN]);
  const note = (text: string): void => text.match(PLACEHOLDER)?.forEach((each) => placeholders.add(each));
  const inlineAt = ['spec', 'values'];
  const written = valueAt(release.body, ...inlineAt) ?? {};
  let isOpen = !isObject(written);
  let inline = mapScalars(objectAt(written) ?? {}, (scalar, field) => {
    if (isCiphertext(scalar)) return UNKNOWN;
    if (typeof scalar === 'bigint') return Number(scalar);
    if (!isUnknown(release, [...inlineAt, ...field])) return scalar;
    if (typeof scalar !== 'string' || !scalar.match(PLACEHOLDER)) return UNKNOWN;
    note(scalar);
    return scalar;
  }) as JsonObject;
  isOpen ||= release.unknown?.some((path) => path[1] === 'values' && isObject(valueAt(release.body, ...path))) ?? false;

  let values: JsonObject = {};
  for (const [index, reference] of listAt(release.body, 'spec', 'valuesFrom').entries()) {
    const field = ['spec', 'valuesFrom', index];
    const kind = stringAt(reference, 'kind') === SECRET.kind ? SECRET : CONFIG_MAP;
    const key = stringAt(reference, 'valuesKey') ?? 'values.yaml';
    const targetPath = stringAt(reference, 'targetPath');
    const found = lookup({ ...kind, namespace: release.id.namespace, name: stringAt(reference, 'name') ?? '' });
    const source = found && !isEditedLive(found) && !isUnknown(release, field) ? found : undefined;
    const text = source && textIn(source, key);
    if (source && text === undefined && valueAt(reference, 'optional') === true) continue;
    const isHidden = !source || text === undefined || kind === SECRET || isEncrypted(source.body);
    const hasVariables = !isHidden && isUnknown(source, ['data', key]);
    if (hasVariables) note(text);

    if (targetPath !== undefined) {
      const target = fieldOfTargetPath(targetPath);
      if (isUnknown(release, [...field, 'targetPath']) || !target) {
        isOpen = true;
        continue;
      }
      const isLiteral = valueAt(reference, 'literal') === true;
      const assignments =
        isHidden || isLiteral ? [[target, isHidden ? UNKNOWN : text] as const] : assignmentsOf(targetPath, text);
      if (!assignments) {
        throw failure('values', `Flux reads ${key} of ${source!.key} as \`helm --set\` does, and cannot parse it.`, {
          field,
          isCertain: !hasVariables,
          hint: 'Put a backslash before each comma, and before a brace at the start.',
        });
      }
      // A map that only the inline values have is shared and not copied, so the assignment changes those too.
      const isShared = (path: FieldPath): boolean =>
        path.some((_, length) => {
          const [own, earlier] = [inline, values].map((each) => valueAt(each, ...path.slice(0, length)));
          return length > 0 && (Array.isArray(own) || (isObject(own) && !isObject(earlier)));
        });
      const shared = assignments.filter(([path]) => isShared(path));
      values = overlay(values, inline);
      const isRead = text !== undefined || valueAt(reference, 'optional') !== true;
      for (const [path, value] of assignments) {
        if (isRead && !isOpen) checkWay(path, values, field);
        values = assign(values, path, value) as JsonObject;
      }
      for (const [path, value] of shared) inline = assign(inline, path, value) as JsonObject;
    } else if (text === undefined || isCiphertext(text)) {
      isOpen = true;
    } else {
      try {
        const read = readMap(text, key);
        values = overlay(values, isHidden ? (mapScalars(read, () => UNKNOWN) as JsonObject) : read);
        isOpen ||= hasVariables && /^\s*\$\{/m.test(text);
      } catch (error) {
        if (!(error instanceof BrokenChartError)) throw error;
        if (isHidden || hasVariables) isOpen = true;
        else throw failure('values', `The values in ${source.key} cannot be read: ${error.message}.`, { field });
      }
    }
  }

  const unknown: FieldPath[] = [];
  values = mapScalars(overlay(values, inline), (scalar, field) => {
    if (typeof scalar === 'string' && scalar.match(PLACEHOLDER)?.some((each) => placeholders.has(each)))
      unknown.push(field);
    return scalar;
  }) as JsonObject;
  return { values, unknown, isOpen };
}
