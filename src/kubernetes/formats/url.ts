import { parseIp } from './ip';

/** The parts of a URL as Go's `net/url` sees them, which differs much from what browsers do. */
export interface GoUrl {
  readonly scheme: string;
  /** With the port, and with the brackets of an IPv6 address. */
  readonly host: string;
  /** As written, escapes included. */
  readonly path: string;
  readonly query: string;
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;
/** Of escapes, a host may only hold `%25` and the bytes of characters beyond ASCII. */
const BAD_IN_HOST = /[^\w!$&'()*+,;=:[\]<>".~%\P{ASCII}-]|%(?!25|[89a-fA-F][\da-fA-F])/u;

/** Reads an absolute URL or an absolute path, as Go's `ParseRequestURI` does. */
export function parseRequestUri(text: string): GoUrl | undefined {
  return parse(text, true);
}

/** Reads any URL reference, as Go's `Parse` does. */
export function parseUrl(text: string): GoUrl | undefined {
  const [reference, fragment] = cut(text, '#');
  return BAD_ESCAPE.test(fragment) ? undefined : parse(reference, false);
}

function parse(text: string, isRequest: boolean): GoUrl | undefined {
  if (/[^ -~\P{ASCII}]/u.test(text) || text.startsWith(':')) return undefined;
  if (text === '*') return { scheme: '', host: '', path: '*', query: '' };
  const scheme = /^([a-z][a-z\d+.-]*):/i.exec(text)?.[1]?.toLowerCase() ?? '';
  const [rest, query] = cut(scheme ? text.slice(scheme.length + 1) : text, '?');
  if (!rest.startsWith('/')) {
    if (scheme) return { scheme, host: '', path: '', query };
    if (isRequest || /^[^/]*:/.test(rest)) return undefined;
  }
  const hasAuthority = rest.startsWith('//') && (scheme !== '' || (!isRequest && !rest.startsWith('///')));
  const authority = hasAuthority ? cut(rest.slice(2), '/')[0] : '';
  const path = hasAuthority ? rest.slice(2 + authority.length) : rest;
  const at = authority.lastIndexOf('@');
  const [user, host] = [authority.slice(0, Math.max(at, 0)), authority.slice(at + 1)];
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(user) || BAD_ESCAPE.test(user) || BAD_ESCAPE.test(path)) return undefined;
  return isHost(host)
    ? { scheme, host: unescapeUrl(host.slice(Math.max(0, host.lastIndexOf('[')))), path, query }
    : undefined;
}

function isHost(host: string): boolean {
  if (BAD_IN_HOST.test(host)) return false;
  const bracket = host.lastIndexOf('[');
  if (bracket < 0) return !host.includes(':') || /^\d*$/.test(host.slice(host.lastIndexOf(':') + 1));
  const address = /^\[([^%\]]*)(%25.+)?\](:\d*)?$/.exec(host.slice(bracket))?.[1];
  return address !== undefined && parseIp(address)?.bits === 128;
}

function cut(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

function unescapeUrl(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

/** The host without brackets, and the port. */
export function splitHost({ host }: GoUrl): { hostname: string; port: string } {
  const port = /:(\d*)$/.exec(host);
  const name = port ? host.slice(0, port.index) : host;
  return { hostname: name.replace(/^\[(.*)\]$/, '$1'), port: port?.[1] ?? '' };
}

/** The path as written if that is a valid encoding, and otherwise encoded afresh. */
export function escapedPath({ path }: GoUrl): string {
  if (!/[^\w!$&'()*+,;=:@[\]%/.~-]/.test(path)) return path;
  const escape = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '%$&');
  return unescapeUrl(path).replace(/[^\w$&+,/:;=@.~-]/gu, (character) => escape(character).toUpperCase());
}

/** The values of each query parameter. Malformed pairs are left out, as in Go. */
export function queryOf({ query }: GoUrl): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const pair of query.split('&')) {
    if (pair === '' || pair.includes(';') || BAD_ESCAPE.test(pair)) continue;
    const [key = '', value = ''] = cut(pair.replaceAll('+', ' '), '=').map(unescapeUrl);
    if (!values.has(key)) values.set(key, []);
    values.get(key)?.push(value);
  }
  return values;
}
