import { containsIp, formatIp, networkOf, parseCidr, parseIp, type IpAddress, type IpPrefix } from '../../formats/ip';
import { escapedPath, parseRequestUri, parseUrl, queryOf, splitHost } from '../../formats/url';
import { fail } from '../errors';
import { Box, BuiltMap } from '../values';
import { overload, type Overload } from './overload';

/** Kubernetes takes no IPv4 address in the dress of an IPv6 one. */
function unmapped<T extends IpAddress>(address: T | undefined): T | undefined {
  return address?.bits === 128 && address.value >> 32n === 0xffffn ? undefined : address;
}

const toIp = (text: string): IpAddress => unmapped(parseIp(text)) ?? fail('a value is not an IP address');
const toCidr = (text: string): IpPrefix => unmapped(parseCidr(text)) ?? fail('a value is not a CIDR');
const containsCidr = (outer: IpPrefix, inner: IpPrefix): boolean =>
  outer.length <= inner.length && containsIp(outer, inner);

const within = (address: IpAddress, networks: readonly string[]): boolean =>
  networks.some((network) => containsIp(toCidr(network), address));

const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
const NOT_GLOBAL = [...UNSPECIFIED, ...LOOPBACK, ...LINK_LOCAL, '224.0.0.0/4', 'ff00::/8', '255.255.255.255/32'];

/** Kubernetes' libraries for URLs, IP addresses and CIDRs. */
export const network: Overload[] = [
  overload('isURL', ['string'], (text) => parseRequestUri(text) !== undefined),
  overload(
    'url',
    ['string'],
    (text) => new Box('url', (parseRequestUri(text) && parseUrl(text)) ?? fail('a value is not a URL')),
  ),
  overload('getScheme', ['url'], (url) => url.scheme),
  overload('getHost', ['url'], (url) => url.host),
  overload('getHostname', ['url'], (url) => splitHost(url).hostname),
  overload('getPort', ['url'], (url) => splitHost(url).port),
  overload('getEscapedPath', ['url'], escapedPath),
  overload('getQuery', ['url'], (url) => {
    const query = new BuiltMap();
    for (const [key, values] of queryOf(url)) query.set(key, values);
    return query;
  }),

  overload('isIP', ['string'], (text) => unmapped(parseIp(text)) !== undefined),
  overload('ip', ['string'], (text) => new Box('ip', toIp(text))),
  overload('ip.isCanonical', ['string'], (text) => formatIp(toIp(text)) === text),
  overload('family', ['ip'], ({ bits }) => (bits === 32 ? 4n : 6n)),
  overload('isUnspecified', ['ip'], (ip) => within(ip, UNSPECIFIED)),
  overload('isLoopback', ['ip'], (ip) => within(ip, LOOPBACK)),
  overload('isLinkLocalUnicast', ['ip'], (ip) => within(ip, LINK_LOCAL)),
  overload('isGlobalUnicast', ['ip'], (ip) => !within(ip, NOT_GLOBAL)),
  overload('isLinkLocalMulticast', ['ip'], (ip) =>
    ip.bits === 32 ? within(ip, ['224.0.0.0/24']) : ((ip.value >> 112n) & 0xff0fn) === 0xff02n,
  ),

  overload('isCIDR', ['string'], (text) => unmapped(parseCidr(text)) !== undefined),
  overload('cidr', ['string'], (text) => new Box('cidr', toCidr(text))),
  overload('containsIP', ['cidr', 'ip'], containsIp),
  overload('containsIP', ['cidr', 'string'], (cidr, text) => containsIp(cidr, toIp(text))),
  overload('containsCIDR', ['cidr', 'cidr'], containsCidr),
  overload('containsCIDR', ['cidr', 'string'], (cidr, text) => containsCidr(cidr, toCidr(text))),
  overload('ip', ['cidr'], ({ bits, value }) => new Box('ip', { bits, value })),
  overload('prefixLength', ['cidr'], (cidr) => BigInt(cidr.length)),
  overload('masked', ['cidr'], (cidr) => new Box('cidr', { ...cidr, value: networkOf(cidr, cidr.length) })),
];
