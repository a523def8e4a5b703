import { HELM_RELEASE } from '../../flux/kinds';
import { isKind } from '../../core/identity';
import { formatField, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { FieldChange } from './result';

const PRERELEASE = /^-(dev|snapshot|pre|alpha|beta|rc)(?![a-z])/i;
const STAGES = ['dev', 'snapshot', 'pre', 'alpha', 'beta', 'rc'];
const HASH = /(?<![a-z\d])g?[a-f\d]{7,40}(?![a-z\d])/;
const DATE = /^20\d\d[01]\d[0-3]\d/;

/** Tags can be ordered only within one scheme: the same prefix, and numbers of the same sort. */
function versionOf(tag: string): { scheme: string; numbers: number[]; suffix: string } | undefined {
  // The scheme that Flux recommends: https://fluxcd.io/flux/guides/sortable-image-tags/
  const [, branch, build] = /^(.+)-[a-f\d]{7,40}-(\d+)$/.exec(tag) ?? [];
  if (build !== undefined && !/^v?\d/.test(tag))
    return { scheme: `${branch} ${build.length > 7 ? build.length : 0}`, numbers: [Number(build)], suffix: '' };

  const [, prefix, digits, suffix = ''] = /^((?:[a-z][a-z_-]*[-_.])?)v?(\d+(?:\.\d+)*)([-_+].*)?$/i.exec(tag) ?? [];
  if (digits === undefined) return undefined;
  const parts = digits.split('.');
  const { length } = parts[0]!;
  // A commit's hash may happen to have no letter.
  if (length >= 7 && length !== 10 && length !== 13 && !DATE.test(digits)) return undefined;
  return { scheme: `${prefix} ${length > 7 ? length : Number(length >= 4)}`, numbers: parts.map(Number), suffix };
}

/** By the first place in which both have a number and they differ: `1.25` follows `1.25.3`, and is not below it. */
function compareNumbers(a: readonly number[], b: readonly number[]): number {
  return a.map((number, index) => number - (b[index] ?? number)).find((difference) => difference !== 0) ?? 0;
}

function isLower(nextTag: string, oldTag: string): boolean {
  const [next, old] = [versionOf(nextTag), versionOf(oldTag)];
  if (!next || !old || next.scheme !== old.scheme) return false;
  const order = compareNumbers(next.numbers, old.numbers);
  if (order !== 0 || next.numbers.length !== old.numbers.length) return order < 0;

  const stageOf = (suffix: string): number =>
    STAGES.indexOf(PRERELEASE.exec(suffix)?.[1]?.toLowerCase() ?? '') + 1 || Infinity;
  if (stageOf(next.suffix) !== stageOf(old.suffix)) return stageOf(next.suffix) < stageOf(old.suffix);
  // What is left is a count of builds, as in `-rc.2` or `-debian-12-r5`.
  const [to, from] = [next.suffix, old.suffix].map((suffix) => suffix.split('+')[0]!) as [string, string];
  if (HASH.test(to) || HASH.test(from) || to.replace(/\d+/g, '') !== from.replace(/\d+/g, '')) return false;
  const numbersIn = (text: string): number[] => text.match(/\d+/g)?.map(Number) ?? [];
  return compareNumbers(numbersIn(to), numbersIn(from)) < 0;
}

/** The image and the tag in a whole reference, or in a tag alone. */
function referenceOf(value: JsonValue | undefined, isTag: boolean): { image: string; tag: string } | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).replace(/@.*/, '');
  const [, image, tag] = /^(.+):([^:/]+)$/.exec(text) ?? (isTag ? ['', '', text] : []);
  if (image === undefined || tag === undefined) return undefined;
  return { image: image.replace(/^(?:index\.)?docker\.io\//, '').replace(/^library\//, ''), tag };
}

/** The fields beside a tag that say of which image it is. */
const NAMING = /^(?:registry|repository|repo|name|newName|image|imageName|imageRepository)$/;

/** The changes of an object that set an image to a lower version of itself. */
export function downgradesAmong(changes: readonly FieldChange[], { id, markers = [] }: Manifest): FieldChange[] {
  const marked = new Set(markers.flatMap(({ field, part = 'tag' }) => (part === 'tag' ? formatField(field) : [])));
  const split = (field: string): [string, string] => [field.replace(/\w*$/, ''), /\w*$/.exec(field)![0]];
  const renamed = new Set(
    changes.map(({ field }) => split(field)).flatMap(([map, key]) => (NAMING.test(key) ? map : [])),
  );
  return changes.filter(({ field, before, after }) => {
    const [map, key] = split(field);
    const isTag =
      /image_?tag$/i.test(key) ||
      (/^(?:tag|version)$/.test(key) && /image\.$|images(?:\.\w+|\[\d+\])\.$/i.test(map)) ||
      (key === 'tag' && isKind(id, HELM_RELEASE) && map.startsWith('spec.values.') && !/\b(?:git|ref)\.$/.test(map)) ||
      key === 'newTag';
    if (!isTag && !marked.has(field) && !/image(?:Name)?$/i.test(key)) return false;
    const [old, next] = [before, after].map((value) => referenceOf(value, isTag || marked.has(field)));
    if (!old || !next || old.image !== next.image || (old.image === '' && renamed.has(map))) return false;
    return isLower(next.tag, old.tag);
  });
}
