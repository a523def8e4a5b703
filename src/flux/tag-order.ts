import { compareNumbers } from '../core/version';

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

/** Above 0 if the first tag is the later version, below 0 if the second is, and 0 if that cannot be told. */
export function compareTagVersions(nextTag: string, oldTag: string): number {
  const [next, old] = [versionOf(nextTag), versionOf(oldTag)];
  if (!next || !old || next.scheme !== old.scheme) return 0;
  const order = compareNumbers(next.numbers, old.numbers);
  if (order !== 0 || next.numbers.length !== old.numbers.length) return order;

  const stageOf = (suffix: string): number =>
    STAGES.indexOf(PRERELEASE.exec(suffix)?.[1]?.toLowerCase() ?? '') + 1 || Infinity;
  if (stageOf(next.suffix) !== stageOf(old.suffix)) return Math.sign(stageOf(next.suffix) - stageOf(old.suffix));
  // What is left is a count of builds, as in `-rc.2` or `-debian-12-r5`.
  const [to, from] = [next.suffix, old.suffix].map((suffix) => suffix.split('+')[0]!) as [string, string];
  if (HASH.test(to) || HASH.test(from) || to.replace(/\d+/g, '') !== from.replace(/\d+/g, '')) return 0;
  const numbersIn = (text: string): number[] => text.match(/\d+/g)?.map(Number) ?? [];
  return compareNumbers(numbersIn(to), numbersIn(from));
}
