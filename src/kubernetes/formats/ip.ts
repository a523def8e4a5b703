/** An IP address as a number of 32 or 128 bits. */
export interface IpAddress {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

/** An address with the length of its network part. */
export interface IpPrefix extends IpAddress {
  readonly length: number;
}

export interface IpSyntax {
  /** Allows leading zeros, as Go did before 1.17 and as Kubernetes still does in older fields. */
  readonly sloppy?: boolean;
}

/** Reads an address as Go does. A zone is not allowed. */
export function parseIp(text: string, { sloppy = false }: IpSyntax = {}): IpAddress | undefined {
  const bits = text.includes(':') ? 128 : 32;
  const value = bits === 32 ? parseV4(text, sloppy) : parseV6(text, sloppy);
  return value === undefined ? undefined : { bits, value };
}

export function parseCidr(text: string, syntax: IpSyntax = {}): IpPrefix | undefined {
  const match = (syntax.sloppy ? /^([^/]+)\/(\d+)$/ : /^([^/]+)\/(0|[1-9]\d*)$/).exec(text);
  const address = match && parseIp(match[1] ?? '', syntax);
  const length = Number(match?.[2]);
  return address && length <= address.bits ? { ...address, length } : undefined;
}

function parseV4(text: string, sloppy: boolean): bigint | undefined {
  const parts = text.split('.');
  const digits = sloppy ? /^\d+$/ : /^(0|[1-9]\d*)$/;
  if (parts.length !== 4 || !parts.every((part) => digits.test(part) && Number(part) <= 255)) return undefined;
  return BigInt(parts.reduce((value, part) => value * 256 + Number(part), 0));
}

function parseV6(text: string, sloppy: boolean): bigint | undefined {
  const tailStart = text.lastIndexOf(':') + 1;
  const hasTail = text.includes('.');
  const tail = hasTail ? parseV4(text.slice(tailStart), sloppy) : 0n;
  const halves = (hasTail ? `${text.slice(0, tailStart)}0:0` : text).split('::');
  const [left = [], right = []] = halves.map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - left.length - right.length;
  if (tail === undefined || halves.length > 2 || (halves.length === 2 ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...left, ...Array<string>(missing).fill('0'), ...right];
  const digits = sloppy ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  if (!groups.every((group) => digits.test(group))) return undefined;
  return groups.reduce((value, group) => (value << 16n) | BigInt(`0x${group}`), 0n) | tail;
}

/** The canonical text of an address (RFC 5952). */
export function formatIp({ bits, value }: IpAddress): string {
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join('.');
  const groups = Array.from({ length: 8 }, (_, i) => ((value >> BigInt(112 - 16 * i)) & 0xffffn).toString(16));
  const text = groups.join(':');
  const longest = [...text.matchAll(/\b0(:0)+\b/g)].sort((a, b) => b[0].length - a[0].length)[0];
  if (!longest) return text;
  const [before, after] = [text.slice(0, longest.index), text.slice(longest.index + longest[0].length)];
  return `${before || ':'}${after || ':'}`;
}

/** The first address of a network. */
export function networkOf(address: IpAddress, length: number): bigint {
  const hostBits = BigInt(address.bits - length);
  return (address.value >> hostBits) << hostBits;
}

export function containsIp(prefix: IpPrefix, address: IpAddress): boolean {
  return prefix.bits === address.bits && networkOf(prefix, prefix.length) === networkOf(address, prefix.length);
}
