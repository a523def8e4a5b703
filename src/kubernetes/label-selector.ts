import { listAt, objectAt, stringAt, valueAt, type JsonObject } from '../core/json';

/** Whether a Kubernetes label selector selects these labels. An empty one selects all. */
export function matchesSelector(selector: JsonObject, labels: JsonObject): boolean {
  const wanted = Object.entries(objectAt(selector, 'matchLabels') ?? {});
  if (wanted.some(([key, value]) => valueAt(labels, key) !== value)) return false;
  return listAt(selector, 'matchExpressions').every((expression) => {
    const value = valueAt(labels, stringAt(expression, 'key') ?? '');
    const operator = stringAt(expression, 'operator');
    const isListed = value !== undefined && listAt(expression, 'values').includes(value);
    if (operator === 'In' || operator === 'NotIn') return isListed === (operator === 'In');
    return (value !== undefined) === (operator === 'Exists');
  });
}
