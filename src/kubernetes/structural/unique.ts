import { compareText } from '../../core/identity';
import { isObject, valueAt, type JsonValue } from '../../core/json';
import { joinWords } from '../../core/text';
import { holdsUnknown } from '../unknown';
import type { SchemaNode } from './node';
import { show, type Report } from './report';

/** Text that is the same for two values exactly when they are equal. */
function canonical(value: JsonValue | undefined): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return String(value);
  const keys = Object.keys(value).sort(compareText);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`;
}

/** Reports each item that repeats an earlier one: as a whole in a set, or in the key fields of a list-map. */
export function checkUnique(items: readonly JsonValue[], node: SchemaNode, report: Report): void {
  const keys = node.uniqueBy ?? true;
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    // An item of a list-map that is no object has had its own report.
    if (keys !== true && item !== null && !isObject(item)) continue;
    const parts =
      keys === true ? [item] : keys.map((key) => valueAt(item, key) ?? node.items.child(key)?.schema.default);
    if (parts.some(holdsUnknown)) continue;
    const identity = parts.map(canonical).join();
    const first = seen.get(identity);
    if (first === undefined) {
      seen.set(identity, index);
      continue;
    }
    const values = parts.map((part) => (part === undefined ? 'unset' : show(part))).join(', ');
    const what = keys === true ? 'is the same' : `has the same ${joinWords(keys, 'and')}`;
    const shown = report.isSecret || (keys === true && typeof item === 'object') ? '' : ` (${values})`;
    report.add('invalid-value', [index], `${report.name(index)} ${what} as item ${first}${shown}; each must differ.`);
  }
}
