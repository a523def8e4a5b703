import { jsonEquals, valueAt, type JsonValue } from '../../core/json';

/** The indexes of one item in two lists. One is missing for an item that is added or removed. */
export interface Match {
  readonly before?: number;
  readonly after?: number;
  readonly name?: string;
}

interface Lists {
  readonly before: readonly JsonValue[];
  readonly after: readonly JsonValue[];
}

/** The fields that name an item in the lists of Kubernetes and Flux, most telling first. */
const ITEM_KEYS = [
  ['name'],
  ['kind', 'namespace', 'name'],
  ['mountPath'],
  ['containerPort'],
  ['port'],
  ['host'],
  ['path'],
  ['key'],
  ['alert'],
  ['type'],
];

/** Beyond this many edits, finding the shortest way costs more than it tells. */
const MAX_EDITS = 500;

function namesOf(list: readonly JsonValue[], keys: readonly string[]): string[] | undefined {
  const names = list.map((item) => {
    const parts = keys.map((key) => valueAt(item, key));
    return parts.filter((part) => typeof part === 'string' || typeof part === 'number').join('/');
  });
  return names.includes('') || new Set(names).size < names.length ? undefined : names;
}

function matchByName(before: readonly string[], after: readonly string[]): Match[] {
  const unmatched = new Map(before.map((name, index) => [name, index]));
  const matches = after.map((name, index): Match => {
    const match = { before: unmatched.get(name), after: index, name };
    unmatched.delete(name);
    return match;
  });
  return [...[...unmatched].map(([name, index]) => ({ before: index, name })), ...matches];
}

/** Aligns the items that are equal, and pairs those between them by position. */
function matchInOrder({ before, after }: Lists): Match[] {
  const { diffArrays } = require('diff') as typeof import('diff');
  const parts = diffArrays([...before], [...after], { comparator: jsonEquals, maxEditLength: MAX_EDITS }) ?? [];
  const matches: Match[] = [];
  let [from, to, fromEnd, toEnd] = [0, 0, 0, 0];
  const pairUp = () => {
    while (from < fromEnd || to < toEnd) {
      matches.push({ before: from < fromEnd ? from++ : undefined, after: to < toEnd ? to++ : undefined });
    }
  };
  for (const { added, removed, count } of parts) {
    if (!added && !removed) pairUp();
    if (!added) fromEnd += count;
    if (!removed) toEnd += count;
    if (!added && !removed) [from, to] = [fromEnd, toEnd];
  }
  [fromEnd, toEnd] = [before.length, after.length];
  pairUp();
  return matches;
}

/**
 * Pairs the items of two lists: by name where they have one, so that an insertion does not change all that follow.
 * @param shown The same lists with their secrets masked, from which names are taken.
 */
export function matchItems(lists: Lists, shown: Lists): Match[] {
  for (const keys of ITEM_KEYS) {
    const [old, next] = [namesOf(shown.before, keys), namesOf(shown.after, keys)];
    if (!old || !next) continue;
    // The only item of a list is the same item, whatever it is called now.
    return old.length === 1 && next.length === 1 ? [{ before: 0, after: 0, name: next[0] }] : matchByName(old, next);
  }
  return matchInOrder(lists);
}
