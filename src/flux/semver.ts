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

const TERM = /(!=|>=|=>|<=|=<|~>|[=><~^])?\s*v?([\dxX*]+(?:\.[\dxX*]+){0,2})(?:[-+][\w.+-]+)?/g;

function holds(operator: string, bound: string, release: readonly number[]): boolean {
  const given = bound.split('.').map(Number);
  const numbers = given.slice(0, [...given, NaN].findIndex(Number.isNaN));
  const compare = (length: number): number =>
    numbers
      .slice(0, length)
      .map((number, index) => release[index]! - number)
      .find((difference) => difference !== 0) ?? 0;
  const order = compare(3);
  if (operator.startsWith('~')) return order >= 0 && compare(2) === 0;
  if (operator === '^') return order >= 0 && compare([...numbers, 1].findIndex((number) => number > 0) + 1) === 0;
  if (operator === '!=') return order !== 0;
  return order === 0 ? operator === '' || operator.includes('=') : operator.includes(order > 0 ? '>' : '<');
}

/** Whether a range takes in a version of three numbers, which is no prerelease. */
export function allows(range: string, version: string): boolean {
  const release = version.split('.').map(Number);
  return range.split('||').some((alternative) => {
    const terms = [...alternative.replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2').matchAll(TERM)];
    return terms.length > 0 && terms.every(([, operator = '', bound = '']) => holds(operator, bound, release));
  });
}
