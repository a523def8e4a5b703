import { compareText } from '../../core/identity';
import { formatField, isObject, jsonEquals, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { matchItems, type Match } from './lists';
import type { FieldChange } from './result';
import { MASK, comparableBody, masked } from './secrets';

/** A place in one version of an object: its value, and the same value as it may be shown. */
interface Cursor {
  readonly value: JsonValue | undefined;
  readonly shown: JsonValue | undefined;
}

function step({ value, shown }: Cursor, key: string | number | undefined): Cursor {
  if (key === undefined) return { value: undefined, shown: undefined };
  return { value: valueAt(value, key), shown: valueAt(shown, key) };
}

function reordering(matches: readonly Match[]): Pick<FieldChange, 'before' | 'after'> | undefined {
  const kept = matches.flatMap(({ before, after, name }) =>
    before === undefined || after === undefined || name === undefined ? [] : [{ before, name }],
  );
  const old = kept.toSorted((a, b) => a.before - b.before);
  if (old.every((item, index) => item === kept[index])) return undefined;
  return { before: old.map(({ name }) => name), after: kept.map(({ name }) => name) };
}

function* changesAt(path: FieldPath, before: Cursor, after: Cursor, item?: string): Iterable<FieldChange> {
  if (jsonEquals(before.value, after.value)) return;
  const place = { field: formatField(path), ...(item !== undefined && { item }) };
  const [old, next] = [before.shown, after.shown];

  if (isObject(old) && isObject(next)) {
    for (const key of [...new Set([...Object.keys(old), ...Object.keys(next)])].sort(compareText)) {
      yield* changesAt([...path, key], step(before, key), step(after, key), item);
    }
  } else if (Array.isArray(old) && Array.isArray(next)) {
    const matches = matchItems({ before: listOf(before), after: listOf(after) }, { before: old, after: next });
    const order = reordering(matches);
    if (order) yield { ...place, change: 'reordered', ...order };
    for (const match of matches) {
      const index = match.after ?? match.before ?? 0;
      yield* changesAt([...path, index], step(before, match.before), step(after, match.after), match.name ?? item);
    }
  } else {
    const change = old === undefined ? 'added' : next === undefined ? 'removed' : 'changed';
    if (old === MASK || next === MASK) yield { ...place, change, masked: true };
    else
      yield { ...place, change, ...(old !== undefined && { before: old }), ...(next !== undefined && { after: next }) };
  }
}

function listOf({ value }: Cursor): readonly JsonValue[] {
  return Array.isArray(value) ? value : [];
}

/** The differences between two versions of an object, with secrets masked. */
export function fieldChanges(
  before: Manifest,
  after: Manifest,
  isCopy: (text: string) => boolean = () => false,
): FieldChange[] {
  const rootOf = (manifest: Manifest, other: Manifest): Cursor => {
    const value = comparableBody(manifest, other);
    return { value, shown: masked(value, isCopy) };
  };
  return [...changesAt([], rootOf(before, after), rootOf(after, before))];
}
