import { chartSourceOf } from '../../../flux/chart-source';
import { GIT_REPOSITORY, HELM_CHART, HELM_RELEASE, OCI_REPOSITORY } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import { compareTagVersions } from '../../../flux/tag-order';
import { CRD, SECRET, formatId, isKind, type ObjectId } from '../../../core/identity';
import { formatField, isObject, stringAt, type FieldPath, type JsonValue } from '../../../core/json';
import { isEncrypted, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import type { Side } from '../side';
import type { Edit, ReleaseEdit } from './edits';
import type { Remarked, VersionChange } from './result';

/** A digest does not order, and a simple range such as `^1.2.0` or `1.x` counts as its least version. */
const orderable = (version: string): string => version.replace(/@.*/, '').replace(/^[\^~=> ]+|(?:\.[x*])+$/gi, '');

function jumpOf(before: string, after: string): Pick<VersionChange, 'jump'> {
  const [old, next] = [orderable(before), orderable(after)];
  const order = compareTagVersions(next, old);
  if (order < 0) return { jump: 'downgrade' };
  // A year or a build's number is no major version.
  const [from, to] = [old, next].map((version) => /^v?(\d{1,3})(?!\d)/.exec(version)?.[1]);
  return order > 0 && from && to && from !== to ? { jump: 'major' } : {};
}

type Named = { readonly name: string; readonly version: string };

function changeOf(type: VersionChange['type'], place: Remarked, old: Named | undefined, next: Named): VersionChange[] {
  const change = { type, name: next.name, after: next.version, ...place };
  if (!old) return [change];
  if (old.name === next.name && old.version === next.version) return [];
  const before = old.name === next.name ? old.version : `${old.name}:${old.version}`;
  return [{ ...change, before, ...(lastPart(old) === lastPart(next) && jumpOf(old.version, next.version)) }];
}

const lastPart = ({ name }: Named): string | undefined => name.split('/').at(-1);

function revisionOf(source: Manifest | undefined): string | undefined {
  const ref = (key: string): string | undefined => stringAt(source?.body, 'spec', 'ref', key);
  const [name, pin] = [ref('name') ?? ref('semver') ?? ref('tag') ?? ref('branch'), ref('digest') ?? ref('commit')];
  return name !== undefined && pin !== undefined ? `${name}@${pin}` : (name ?? pin);
}

/** As the repository asks for it, which may be a range. */
function chartOf(release: Manifest, side: Side): Named & { source?: ObjectId } {
  const find = (id: ObjectId): Manifest | undefined => side.lookup(id)?.manifest;
  const { name = release.id.name, id } = chartSourceOf(release, find);
  const ref = referencesOf(release).find(({ field }) => field.at(-1) === 'chartRef')?.target;
  const holder = ref && isKind(ref, HELM_CHART) ? find(ref)?.body : release.body.spec;
  const asked = stringAt(holder, ...(ref ? [] : ['chart']), 'spec', 'version');
  return { name, version: revisionOf(id && find(id)) ?? asked ?? '*', source: id };
}

const REFERENCE = /^([\w.-]+(?::\d+)?(?:\/[\w.-]+)+|[\w.-]+)(?::([\w.${}:=+-]+))?(@\w+:\w+)?$/;

function* imagesAt(value: JsonValue, path: FieldPath): Iterable<Named> {
  const isImage = /image(?:Name)?$/i.test(String(path.at(-1)));
  if (typeof value === 'string') {
    const [, name, tag = '', digest = ''] = (isImage && REFERENCE.exec(value)) || [];
    if (name && (tag || digest || /ontainers$/.test(String(path.at(-3)))))
      yield { name, version: tag + digest || 'latest' };
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* imagesAt(item, [...path, index]);
  } else if (isObject(value)) {
    const { tag, registry, repository } = value;
    if (isImage && (typeof tag === 'string' || typeof tag === 'number') && tag !== '') {
      const parts = [registry, repository].filter((part) => typeof part === 'string' && part !== '') as string[];
      yield { name: typeof repository === 'string' ? parts.join('/') : formatField(path), version: String(tag) };
    }
    for (const [key, item] of Object.entries(value)) yield* imagesAt(item, [...path, key]);
  }
}

function imagesIn(objects: readonly Manifest[]): Map<string, Named> {
  const open = objects.filter(({ id, body }) => !isKind(id, SECRET) && !isKind(id, CRD) && !isEncrypted(body));
  const images = open.flatMap(({ body }) => [...imagesAt(body.spec ?? null, ['spec'])]);
  return new Map(images.map((image) => [`${image.name} ${image.version}`, image]));
}

function imageChanges(place: Remarked, olds: readonly Manifest[], nexts: readonly Manifest[]): VersionChange[] {
  const [before, after] = [imagesIn(olds), imagesIn(nexts)];
  const only = (own: typeof before, other: typeof before) =>
    [...own].flatMap(([key, one]) => (other.has(key) ? [] : one));
  // An image that moves to another registry keeps its last part.
  const gone = groupBy(only(before, after), lastPart);
  return only(after, before).flatMap((image) => {
    const candidates: readonly Named[] = gone.get(lastPart(image)) ?? [];
    return changeOf('image', place, candidates.find(({ name }) => name === image.name) ?? candidates[0], image);
  });
}

/** The images of a chart count for the release as a whole, since an upgrade may rename what runs them. */
export function versionChanges(
  edits: readonly Edit[],
  releases: readonly ReleaseEdit[],
  [before, after]: readonly [Side, Side],
): VersionChange[] {
  const chartSources = new Set<string>();
  const ofReleases = releases.flatMap(({ old, next, place, inside }) => {
    const asked = chartOf(next, after);
    if (asked.source) chartSources.add(formatId(asked.source));
    const [from, to] = inside
      ? [old && before.cluster?.releases?.get(old.key)?.chart, after.cluster!.releases!.get(next.key)!.chart]
      : [old && chartOf(old, before), asked];
    const [olds, nexts] = inside ?? [old ? [old] : [], [next]];
    return [...changeOf('chart', place, from, to), ...imageChanges(place, olds, nexts)];
  });
  const ofObjects = edits.flatMap(({ old, next, place }) => {
    if (place.release || isKind(next.id, HELM_RELEASE) || chartSources.has(next.key)) return [];
    if (!isKind(next.id, GIT_REPOSITORY) && !isKind(next.id, OCI_REPOSITORY))
      return imageChanges(place, old ? [old] : [], [next]);
    const [from, to] = [old, next].map((source) => ({ name: next.id.name, version: revisionOf(source) ?? 'default' }));
    return old ? changeOf('source', place, from, to!) : [];
  });
  return [...ofReleases, ...ofObjects];
}
