import { formatField, isObject, jsonEquals, valueAt } from '../../../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../../../core/json';
import { overlay } from '../../../flux/chart-values';
import { suggest } from '../../../kubernetes/suggest';
import type { Chart } from '../../../repository/charts/description';
import { mentionsOf, type ChartReads } from './chart-reads';
import type { Reads } from './flow';

export interface Unread {
  readonly path: FieldPath;
  /** Where it is likely to belong. */
  readonly hint?: string;
}

/** A place in the values, as the chart knows it. */
interface Place {
  readonly path: FieldPath;
  readonly reads?: Reads;
  /** What `values.yaml` has there. A key that the chart offers is never the user's mistake. */
  readonly defaults?: JsonValue;
}

/** How many places are searched for one where a value would be read. */
const MAX_PLACES = 3000;

function defaultsOf({ defaults, subcharts }: Chart): JsonObject {
  const inner = subcharts.map((subchart): [string, JsonObject] => [subchart.key, defaultsOf(subchart)]);
  const globals = inner.map(([, { global = {} }]): JsonObject => ({ global }));
  return [...globals, Object.fromEntries(inner), defaults].reduce(overlay);
}

function step({ path, reads, defaults }: Place, key: string | number): Place | undefined {
  const isItem = typeof key === 'number';
  const below = { reads: reads?.at(key), defaults: valueAt(defaults, isItem ? 0 : key) };
  return below.reads || below.defaults !== undefined ? { path: [...path, key], ...below } : undefined;
}

function keysOf({ reads, defaults }: Place): string[] {
  return [...new Set([...Object.keys(isObject(defaults) ? defaults : {}), ...(reads?.keys ?? [])])];
}

function entriesOf(value: JsonValue): (readonly [string | number, JsonValue])[] {
  return Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
}

const isEmpty = (value: JsonValue): boolean =>
  typeof value === 'object' && entriesOf(value).every(([, v]) => isEmpty(v));

function* strays(value: JsonValue, place: Place): Iterable<readonly [parent: Place, key: string, value: JsonValue]> {
  if (!place.reads || place.reads.isWhole) return;
  for (const [key, item] of entriesOf(value)) {
    const next = step(place, key);
    if (next) yield* strays(item, next);
    else if (typeof key === 'string' && !isEmpty(item)) yield [place, key, item];
  }
}

function fits(value: JsonValue, place: Place | undefined): place is Place {
  const hasShape = isObject(value) === isObject(place?.defaults ?? value);
  return place?.reads !== undefined && hasShape && [...strays(value, place)].length === 0;
}

/** The places with a key of this name that would take the value, those that share most with its path first. */
function placesFor(key: string, value: JsonValue, parent: Place, root: Place): Place[] {
  const queue = [root];
  for (const place of queue) {
    if (queue.length > MAX_PLACES || !isObject(place.defaults)) continue;
    for (const name of Object.keys(place.defaults)) if (isObject(place.defaults[name])) queue.push(step(place, name)!);
  }
  const shared = ({ path }: Place) => path.filter((name) => parent.path.includes(name)).length;
  const distance = (place: Place) => place.path.length + parent.path.length - 3 * shared(place);
  const found = queue.flatMap((place) => {
    const next = keysOf(place).includes(key) ? step(place, key) : undefined;
    return fits(value, next) && (parent.path.length === 0 || place === root || shared(place) > 0) ? next : [];
  });
  const nearest = Math.min(...found.map(distance));
  return found.filter((place) => distance(place) === nearest);
}

function hintFor(key: string, value: JsonValue, parent: Place, root: Place): string | undefined {
  const nested = key.split('.').reduce<Place | undefined>((place, name) => {
    return place?.reads?.isWhole ? place : place && step(place, name);
  }, parent);
  if (nested)
    return `A dot in a key is no path, as it is after --set. Nest the keys: ${key.split('.').join(': { ')}: …${' }'.repeat(key.split('.').length - 1)}`;

  const spelling = suggest(key, keysOf(parent), 2);
  const isTypo = spelling !== undefined && fits(value, step(parent, spelling));
  const places = isTypo ? [{ path: [...parent.path, spelling] }] : placesFor(key, value, parent, root);
  // A key that fits in many places, such as `enabled`, points to none.
  if (places.length > 0 && places.length <= 4)
    return `Did you mean ${places.map(({ path }) => formatField(path)).join(' or ')}?`;
  const isWrapper =
    isObject(value) && Object.keys(value).every((name) => name !== 'enabled' && keysOf(parent).includes(name));
  if (isWrapper && fits(value, parent)) return `The chart reads what is inside it one level up, without ${key}.`;
  return spelling && `Did you mean ${formatField([...parent.path, spelling])}?`;
}

/** A key may be there only to carry a YAML anchor, which is no longer to be seen. */
function isAnchor(value: JsonValue, path: FieldPath, all: JsonValue): boolean {
  if (/^(?:x-|[._])/.test(String(path.at(-1)))) return true;
  const isCopy = (other: JsonValue): boolean =>
    jsonEquals(other, value) ||
    (isObject(value) && isObject(other) && Object.keys(value).length > 1 && jsonEquals({ ...other, ...value }, other));
  const holds = (other: JsonValue): boolean => isCopy(other) || entriesOf(other).some(([, item]) => holds(item));
  return (
    path.length === 1 &&
    (typeof value === 'string' || typeof value === 'object') &&
    entriesOf(all).some(([key, item]) => key !== path[0] && holds(item))
  );
}

/** The outermost keys of a release's values that neither the chart nor its subcharts can ever read. */
export function findUnread(values: JsonObject, chart: Chart, { values: reads, mentions }: ChartReads): Unread[] {
  const root: Place = { path: [], reads, defaults: defaultsOf(chart) };
  const own = mentions && mentionsOf(values);
  const isMentioned = (word: string) => mentions?.has(word) === true || own?.has(word) === true;
  return [...strays(values, root)].flatMap(([parent, key, value]) => {
    const path = [...parent.path, key];
    const chains = path.map((_, length) => ['.Values', ...path.slice(0, length)].join('.'));
    if ([key, ...chains].some(isMentioned)) return [];
    const hint = hintFor(key, value, parent, root);
    // Globals are commonly given to all releases alike, for those that have a use for them.
    if (hint === undefined && (path.includes('global') || isAnchor(value, path, values))) return [];
    return { path, hint };
  });
}
