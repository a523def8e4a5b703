import { parseCidr, parseIp } from '../formats/ip';
import type { TextRule } from './checks';

function spelling(pattern: RegExp, maxLength: number, description: string): TextRule {
  return (text) => {
    if (text.length > maxLength) return `must be at most ${maxLength} characters long, not ${text.length}`;
    return pattern.test(text) ? undefined : `must consist of ${description}`;
  };
}

const ENDS = 'and start and end with a letter or digit';

export const dnsLabel = spelling(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 63, `lower-case letters, digits and "-", ${ENDS}`);

export const letterFirstLabel = spelling(
  /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
  63,
  'lower-case letters, digits and "-", start with a letter, and end with a letter or digit',
);

export const dnsSubdomain = spelling(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  253,
  `lower-case letters, digits, "-" and ".", ${ENDS}`,
);

const word = spelling(/^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/, 63, `letters, digits, "-", "_" and ".", ${ENDS}`);
const fileName = spelling(/^[-\w.]+$/, 253, 'letters, digits, "-", "_" and "."');
const serviceName = spelling(/^[a-z0-9]+(-[a-z0-9]+)*$/, 15, `lower-case letters, digits and single "-", ${ENDS}`);

export const labelValue: TextRule = (text) => (text === '' ? undefined : word(text));

/** A label's key: `name` or `example.org/name`. */
export const qualifiedName: TextRule = (text) => {
  const slash = text.indexOf('/');
  if (slash < 0) return word(text);
  const prefix = dnsSubdomain(text.slice(0, slash));
  if (prefix) return `has a part before "/" that ${prefix}`;
  const name = word(text.slice(slash + 1));
  return name && `has a part after "/" that ${name}`;
};

/** All that the server asks of a name when its kind has no rule: it has to fit in a URL. */
export const pathSegment: TextRule = (text) =>
  text === '.' || text === '..' || /[/%]/.test(text) ? 'must not be "." or "..", or hold "/" or "%"' : undefined;

/** A key of a ConfigMap or Secret, which can become a file. */
export const dataKey: TextRule = (text) =>
  fileName(text) ?? (text === '.' || text.startsWith('..') ? 'must not be "." or start with ".."' : undefined);

export const portName: TextRule = (text) =>
  serviceName(text) ?? (/[a-z]/.test(text) ? undefined : 'must be a number without quotes, or a name with a letter');

export const variableName: TextRule = (text) =>
  /^[ -<>-~]+$/.test(text) ? undefined : 'must consist of printable ASCII characters other than "="';

export const noBacksteps: TextRule = (text) => (text.split('/').includes('..') ? 'must not contain ".."' : undefined);

export const relativePath: TextRule = (text) => (text.startsWith('/') ? 'must be a relative path' : noBacksteps(text));

/** The rule for a name to which the server may still add characters, so that it can end in a dash. */
export function asPrefix(rule: TextRule): TextRule {
  return (text) => rule(text.length > 1 && text.endsWith('-') ? `${text.slice(0, -2)}a` : text);
}

export function shorterThan(limit: number, reason: string): TextRule {
  return (text) =>
    text.length < limit ? undefined : `must be at most ${limit - 1} characters long, not ${text.length}: ${reason}`;
}

// Kubernetes' older fields allow leading zeros.
export const isIp = (text: string): boolean => parseIp(text, { sloppy: true }) !== undefined;

export const ipAddress: TextRule = (text) => (isIp(text) ? undefined : 'must be an IP address, such as 10.9.8.7');

export const cidr: TextRule = (text) =>
  parseCidr(text, { sloppy: true }) ? undefined : 'must be a CIDR, such as 10.9.8.0/24';

/** The name of a controller: `example.org/name`. */
export const domainPath: TextRule = (text) => {
  const [, domain] = /^([^/]+)\/./s.exec(text) ?? [];
  return domain === undefined || dnsSubdomain(domain)
    ? 'must be a domain and a path, such as example.org/name'
    : undefined;
};

export const absolutePath: TextRule = (text) => (text.startsWith('/') ? undefined : 'must start with "/"');

/** The rule for a name in which upper case is allowed too. */
export const inAnyCase =
  (rule: TextRule): TextRule =>
  (text) =>
    rule(text.toLowerCase());

/** A domain with at least so many parts. */
export const domain =
  (parts: number): TextRule =>
  (text) =>
    dnsSubdomain(text) ??
    (text.split('.').length < parts ? `must be a domain with at least ${parts} parts` : undefined);
