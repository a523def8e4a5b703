import { isObject, jsonEquals, valueAt, withValue } from '../../../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../../../core/json';
import type { ReleaseModel } from '../../../core/fleet';
import { withBody, type Manifest } from '../../../core/manifest';

type Chart = ReleaseModel['chart'];

/** These name a subchart's version as well. A checksum covers the labels of the ConfigMap that it is of. */
const FOLLOWS_VERSION = /^(?:helm\.sh\/chart|chart|app\.kubernetes\.io\/version|checksum\/.*)$/;

/** A label cannot hold the `+` of a version. */
const spellings = (version = ''): string[] => [version, version.replace('+', '_'), version.replace(/^v|\+.*/g, '')];

function isSameButForVersion(before: string, after: string, [old, next]: readonly [Chart, Chart]): boolean {
  const [from, to] = [old, next].map(({ version, appVersion }) => [version, appVersion].flatMap(spellings));
  return from!.some((version, at) => version !== '' && before.replaceAll(version, () => to![at]!) === after);
}

/** The labels and annotations that differ. Lists are left out, since a claim template cannot change at all. */
function* marksIn(before: JsonValue | undefined, after: JsonValue, path: FieldPath): Iterable<FieldPath> {
  if (!isObject(before) || !isObject(after) || jsonEquals(before, after)) return;
  const isMarks = path.at(-1) === 'labels' || path.at(-1) === 'annotations';
  for (const [key, value] of Object.entries(after)) {
    if (isMarks) yield [...path, key];
    else yield* marksIn(valueAt(before, key), value, [...path, key]);
  }
}

/** The new object with the old value in each field that only follows the chart's version, or is never the same twice. */
export function withoutChurn(live: Manifest, next: Manifest, charts: readonly [Chart, Chart]): Manifest {
  const isUpgrade = charts[0].version !== charts[1].version;
  const stamps = [...(isUpgrade ? marksIn(live.body, next.body, []) : [])].filter((field) => {
    const [before, after] = [live, next].map(({ body }) => valueAt(body, ...field));
    if (typeof before !== 'string' || typeof after !== 'string') return false;
    return FOLLOWS_VERSION.test(String(field.at(-1))) || isSameButForVersion(before, after, charts);
  });
  const random = next.unknown?.filter((field) => live.unknown?.some((other) => jsonEquals([...other], [...field])));
  const restore = (body: JsonObject, field: FieldPath): JsonObject => {
    const old = valueAt(live.body, ...field);
    return old === undefined || valueAt(body, ...field) === undefined ? body : withValue(body, field, old);
  };
  return withBody(next, [...stamps, ...(random ?? [])].reduce(restore, next.body));
}
