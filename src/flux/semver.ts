const OPERATOR = /(?:!=|>=|=>|<=|=<|~>|[=><~^])?[\t\n\f\r ]*/y;
const IDENTIFIERS = '[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*';
const VERSION = new RegExp(`v?([0-9xX*]+(?:\\.[0-9xX*]+){0,2})(?:-(${IDENTIFIERS}))?(?:\\+${IDENTIFIERS})?`, 'y');
const SEPARATOR = /[\t\n\f\r ]*,[\t\n\f\r ]*|[\t\n\f\r ]+(-[\t\n\f\r ]+)?/y;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function isVersion([, numbers = '', prerelease = '']: RegExpExecArray): boolean {
  // Whatever follows a wildcard is not read.
  const firstOdd = numbers.split('.').find((part) => !/^\d+$/.test(part) || BigInt(part) >= 2n ** 64n);
  return (firstOdd === undefined || /^[xX*]$/.test(firstOdd)) && !/(^|\.)0\d+(\.|$)/.test(prerelease);
}

/** Comparisons that must all hold, joined by spaces or commas, or as the two ends of `1.0 - 2.0`. */
function isConjunction(text: string): boolean {
  let index = 0;
  let isUpperEnd = false;
  for (;;) {
    const operator = isUpperEnd ? '' : (matchAt(OPERATOR, text, index)?.[0] ?? '');
    const version = matchAt(VERSION, text, index + operator.length);
    if (!version || !isVersion(version)) return false;
    index += operator.length + version[0].length;
    if (index === text.length) return true;

    const separator = matchAt(SEPARATOR, text, index);
    const isHyphen = separator?.[1] !== undefined;
    // The library puts a space after a range with a hyphen, so nothing more has to separate it from what follows.
    if (isHyphen ? isUpperEnd || operator !== '' : !separator && !isUpperEnd) return false;
    isUpperEnd = isHyphen;
    index += separator?.[0].length ?? 0;
  }
}

// Whether Flux and Helm can read a version range. Their syntax is not npm's.
// NewConstraint in https://github.com/Masterminds/semver/blob/v3.4.0/constraints.go
export function isSemverRange(range: string): boolean {
  return range.split('||').every((alternative) => isConjunction(alternative.trim()));
}

const TERM = /(!=|>=|=>|<=|=<|~>|[=><~^])?\s*v?([\dxX*]+(?:\.[\dxX*]+){0,2})(?:-([\w.-]+))?(?:\+[\w.-]+)?/g;
const EXACT = new RegExp(`^v?(\\d+\\.\\d+\\.\\d+)(?:-(${IDENTIFIERS}))?(?:\\+${IDENTIFIERS})?$`);

interface Version {
  /** Those before any wildcard. */
  readonly numbers: readonly number[];
  readonly prerelease?: string;
}

function versionOf(digits: string, prerelease?: string): Version {
  const given = digits.split('.').map(Number);
  return { numbers: given.slice(0, [...given, NaN].findIndex(Number.isNaN)), prerelease };
}

function exactVersion(text: string): Version | undefined {
  const [, digits, prerelease] = EXACT.exec(text) ?? [];
  return digits === undefined ? undefined : versionOf(digits, prerelease);
}

/** https://semver.org/#spec-item-11 */
function comparePrereleases(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  const [left, right] = [a.split('.'), b.split('.')];
  const index = left.findIndex((part, i) => part !== right[i]);
  const [x, y] = [left[index], right[index]];
  if (x === undefined || y === undefined) return left.length - right.length;
  const [isNumber, isOtherNumber] = [/^\d+$/.test(x), /^\d+$/.test(y)];
  if (isNumber && isOtherNumber) return Number(x) - Number(y);
  return Number(isOtherNumber) - Number(isNumber) || (x < y ? -1 : 1);
}

/** By as many of the bound's numbers as `length` says. */
function compareNumbers(version: Version, bound: Version, length = 3): number {
  const differences = bound.numbers.slice(0, length).map((number, index) => version.numbers[index]! - number);
  return differences.find((difference) => difference !== 0) ?? 0;
}

function compare(version: Version, bound: Version): number {
  const isExact = bound.numbers.length === 3;
  return compareNumbers(version, bound) || (isExact ? comparePrereleases(version.prerelease, bound.prerelease) : 0);
}

function holds(operator: string, bound: Version, version: Version): boolean {
  const order = compare(version, bound);
  const shares = (length: number): boolean => order >= 0 && compareNumbers(version, bound, length) === 0;
  if (operator.startsWith('~')) return bound.numbers.join('.') === '0.0.0' ? order >= 0 : shares(2);
  if (operator === '^') return shares([...bound.numbers, 1].findIndex((number) => number > 0) + 1);
  if (operator === '!=') return order !== 0;
  return order === 0 ? operator === '' || operator.includes('=') : operator.includes(order > 0 ? '>' : '<');
}

/** Whether a range takes in a version of three numbers. Only one that names a prerelease takes in prereleases. */
export function allows(range: string, text: string): boolean {
  const version = exactVersion(text);
  if (!version) return false;
  return range.split('||').some((alternative) => {
    const terms = [...alternative.replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2').matchAll(TERM)].map(
      ([, operator = '', digits = '', prerelease]) => ({ operator, bound: versionOf(digits, prerelease) }),
    );
    return (
      terms.some(({ bound }) => version.prerelease === undefined || bound.prerelease !== undefined) &&
      terms.every(({ operator, bound }) => holds(operator, bound, version))
    );
  });
}

/** The tag that a source's `ref.semver` picks. */
export function highestVersion(range: string, tags: readonly string[]): string | undefined {
  return tags
    .filter((tag) => allows(range, tag))
    .sort((a, b) => compare(exactVersion(a)!, exactVersion(b)!))
    .at(-1);
}
