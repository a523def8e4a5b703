import type { FieldPath, JsonObject, JsonValue } from '../../../core/json';

/** The fields of an object whose value, or whose own name, passes the test. */
export function fieldsWhere(body: JsonObject, test: (text: JsonValue) => boolean): FieldPath[] {
  const found: FieldPath[] = [];
  const visit = (value: JsonValue, path: FieldPath): void => {
    if (typeof value !== 'object' || value === null) return;
    for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (test(step) || test(child)) found.push([...path, step]);
      else if (typeof child === 'object') visit(child, [...path, step]);
    }
  };
  visit(body, []);
  return found;
}
