import { asPrefix, dnsLabel, dnsSubdomain, labelValue, letterFirstLabel, qualifiedName } from '../../builtin/names';
import { formatNamed } from '../../formats';
import { NANOS, parseQuantity, type Quantity } from '../../formats/quantity';
import { compare } from '../compare';
import { fail } from '../errors';
import { Box, optional, type Boxed, type Semver } from '../values';
import { overload, type Overload } from './overload';

const isInteger = ({ nanos, form }: Quantity): boolean =>
  form === 'whole' && BigInt.asIntN(64, nanos / NANOS) * NANOS === nanos;

function add(a: Quantity, b: Quantity, sign: bigint): Box {
  const isIn = (form: Quantity['form']): boolean =>
    [a, b].some((x) => x.form === form && (form === 'long' || x.nanos !== 0n));
  const form = isIn('long')
    ? 'long'
    : isIn('fraction')
      ? 'fraction'
      : a.nanos === 0n && b.nanos === 0n
        ? a.form
        : 'whole';
  return new Box('quantity', { nanos: a.nanos + sign * b.nanos, form });
}

const quantities: Overload[] = [
  overload('isQuantity', ['string'], (text) => parseQuantity(text) !== undefined),
  overload(
    'quantity',
    ['string'],
    (text) => new Box('quantity', parseQuantity(text) ?? fail('a value is not a quantity')),
  ),
  overload('sign', ['quantity'], ({ nanos }) => BigInt(compare(nanos, 0n))),
  overload('isInteger', ['quantity'], isInteger),
  overload('asInteger', ['quantity'], (x) => (isInteger(x) ? x.nanos / NANOS : fail('a quantity is not an integer'))),
  overload('asApproximateFloat', ['quantity'], ({ nanos }) => Number(`${nanos}e-9`)),
  ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
    overload(name, ['quantity', 'quantity'], (a, b) => add(a, b, sign)),
    overload(name, ['quantity', 'int'], (a, b) => add(a, { nanos: b * NANOS, form: 'whole' }, sign)),
  ]),
];

/** With `normalize`, a leading `v`, leading zeros and missing parts are forgiven. */
function parseSemver(text: string, normalize = false): Semver | undefined {
  const match = (normalize ? /^v?(\d+)(?:\.(\d+)(?:\.(\d*)([+-].*)?)?)?$/ : /^(\d+)\.(\d+)\.(\d+)([+-].*)?$/).exec(
    text,
  );
  const suffix = /^(?:-([\da-z.-]+))?(?:\+([\da-z.-]+))?$/i.exec(match?.[4] ?? '');
  if (!match || !suffix || (match[3] === '' && !match[4])) return undefined;
  const numbers = [1, 2, 3].map((i) => String(normalize ? BigInt(match[i] ?? 0) : match[i]));
  const [prerelease = [], build = []] = [suffix[1]?.split('.'), suffix[2]?.split('.')];
  const isBadNumber = (part: string): boolean => /^\d+$/.test(part) && (/^0./.test(part) || BigInt(part) >= 2n ** 64n);
  if ([...numbers, ...prerelease].some(isBadNumber) || [...prerelease, ...build].includes('')) return undefined;
  return { numbers: numbers.map(BigInt), prerelease };
}

const isSemver = (text: string, normalize = false): boolean => parseSemver(text, normalize) !== undefined;
const semver = (text: string, normalize = false): Box =>
  new Box('semver', parseSemver(text, normalize) ?? fail('a value is not a semantic version'));

const versions: Overload[] = [
  overload('isSemver', ['string'], isSemver),
  overload('isSemver', ['string', 'bool'], isSemver),
  overload('semver', ['string'], semver),
  overload('semver', ['string', 'bool'], semver),
  ...['major', 'minor', 'patch'].map((name, i) =>
    overload(name, ['semver'], (x) => BigInt.asIntN(64, x.numbers[i] ?? 0n)),
  ),
];

/** Kubernetes overwrites the last two bytes of a prefix, which cannot hide a longer character. */
const prefixOf =
  (rule: Boxed['format']): Boxed['format'] =>
  (text) =>
    (/\P{ASCII}/u.test(text) ? rule : asPrefix(rule))(text);

function ofSchemas(name: string): [string, Boxed['format']] {
  const format = formatNamed(name);
  return [name, (text) => (format?.accepts(text) ? undefined : `must be ${format?.expected}`)];
}

const FORMATS = new Map<string, Boxed['format']>([
  ...Object.entries({ dns1123Label: dnsLabel, dns1123Subdomain: dnsSubdomain, dns1035Label: letterFirstLabel }).flatMap(
    ([name, rule]) => [[name, rule] as const, [`${name}Prefix`, prefixOf(rule)] as const],
  ),
  ...Object.entries({ qualifiedName, labelValue }),
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map(ofSchemas),
]);

const formats: Overload[] = [
  ...[...FORMATS].map(([name, check]) => overload(`format.${name}`, [], () => new Box('format', check))),
  overload('format.named', ['string'], (name) => {
    const check = FORMATS.get(name);
    return optional(check && new Box('format', check));
  }),
  overload('validate', ['format', 'string'], (check, text) => {
    const problem = check(text);
    return optional(problem === undefined ? undefined : [problem]);
  }),
];

/** Kubernetes' libraries for quantities, semantic versions and named formats. */
export const kubernetes: Overload[] = [
  ...quantities,
  ...versions,
  ...formats,
  overload('compareTo', ['any', 'any'], (a, b) => BigInt(compare(a, b))),
  overload('isGreaterThan', ['any', 'any'], (a, b) => compare(a, b) > 0),
  overload('isLessThan', ['any', 'any'], (a, b) => compare(a, b) < 0),
];
