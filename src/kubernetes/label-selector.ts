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

const REQUIREMENT = /^\s*(?:(!?)\s*([\w./-]+)|([\w./-]+)\s*(?:(!=|==?)\s*([\w.-]*)|\s(in|notin)\s*\((.*)\)))\s*$/;

/** A selector in the form of `kubectl -l`, if it is one. */
export function parseSelector(text: string): JsonObject | undefined {
  const matchExpressions: JsonObject[] = [];
  for (const requirement of text.trim() === '' ? [] : text.split(/,(?![^(]*\))/)) {
    const [, not, bare, key = '', sign, value = '', word, values] = REQUIREMENT.exec(requirement) ?? [];
    if (bare !== undefined) matchExpressions.push({ key: bare, operator: not ? 'DoesNotExist' : 'Exists' });
    else if (key === '') return undefined;
    else {
      const operator = sign === '!=' || word === 'notin' ? 'NotIn' : 'In';
      matchExpressions.push({ key, operator, values: (values ?? value).split(',').map((each) => each.trim()) });
    }
  }
  return { matchExpressions };
}
