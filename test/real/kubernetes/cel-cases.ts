import type { JsonValue } from '../../../src/core/json';
import { FORMAT_SAMPLES } from '../../support/schema-values';

/** Expressions of `self`, each to be evaluated on every input. */
export interface Group {
  schema: object;
  inputs: JsonValue[];
  expressions: string[];
}

const text = { type: 'string', maxLength: 100 };
const lines = (strings: TemplateStringsArray) =>
  strings.raw
    .join('')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const calls = (target: string, methods: string) => methods.split(' ').map((method) => `${target}.${method}()`);
const NAMED =
  'dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix labelValue uri uuid byte date datetime';
const CLOCK =
  'getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds';

export const GROUPS: Record<string, Group> = {
  strings: {
    schema: text,
    inputs: ['', 'a', 'banana', 'a,b,,c', ' Éa😀Za\u0085', '\ufeffa"\\\t', 'aXbXc 12 345', '\uff5e'],
    expressions: lines`
      [size(self), self.size(), size(bytes(self))]
      [self.contains('an'), self.startsWith('a'), self.endsWith('a'), self < '😀', self >= 'b']
      self.charAt(3)
      [self.indexOf('a'), self.indexOf(''), self.lastIndexOf('a'), self.lastIndexOf(''), self.lastIndexOf('ana')]
      [self.indexOf('a', 3), self.lastIndexOf('a', 4), self.indexOf('', 9), self.lastIndexOf('na', 5)]
      self.indexOf('a', -1)
      self.lowerAscii() + self.upperAscii() + self.trim()
      self.replace('a', '$&') + self.replace('a', '-', 1) + self.replace('a', '-', 0) + self.replace('a', '-', -1)
      self.replace('', '-') + self.replace('', '-', 2)
      [self.split(','), self.split(',', 2), self.split('a', 1)]
      self.split('')
      self.split('', 2)
      [self.split(',', 0).size(), self.split(',').size(), self.split('').size()]
      self.substring(2) + self.substring(1, 4)
      strings.quote(self)
      [self.matches('^a.*c$'), matches(self, r'\d{3}'), self.matches('(?i)É')]
      '1'.matches(self)
      self.find('[0-9]+')
      self.findAll('[0-9]+') + self.findAll('a*') + self.findAll('[a-zÉ]', 2)
      '%d%% %x %X %o %b %.2f %f %s'.format([size(self), self, 255, 8, 5, 1234.567, 0.5, {'b': [1.5], 'a': [2.0]}])
      "\x41\101\u00e9\U0001F600\"" + '''it's''' + r'\n' + string(b'\303\251') // comment`,
  },
  words: {
    schema: { type: 'array', maxItems: 5, items: text },
    inputs: [[], ['a'], ['b', '', 'B']],
    expressions: ['self.join()', "self.join('|')", 'self.min()', 'self.isSorted()'],
  },
  conversions: {
    schema: text,
    inputs: [
      '0',
      '-7',
      '+7',
      '1.5',
      '1e3',
      '1e21',
      '1234567.8',
      '.00001',
      'true',
      'F',
      'inf',
      'NaN',
      '0x10',
      '9223372036854775808',
      ' 1',
    ],
    expressions: lines`
      int(self)
      uint(self)
      double(self)
      bool(self)
      int(double(self))
      uint(double(self))
      [double(self) < 1, double(self) >= 1u, double(self) == double(self)]
      string(uint(self) - 1u)
      type(dyn(self)) == string && type(1u) == uint && type([]) == list && type(null) == null_type`,
  },
  integers: {
    schema: { type: 'integer' },
    inputs: [0, 1, -7, 2, 100, 2n ** 63n - 1n, -(2n ** 63n)],
    expressions: lines`
      self + 1
      self - 1
      self * 2
      -self
      [7 / self, 7 % self, self / 2, self % 2]
      self % -1
      self / -1
      1 + 2 * 3 - -self / 4 % 5 + 0x1F
      [self < 1.5, self <= 1u, self in [1, 2], !!(self > 0), dyn(self) == 1.0]
      self > 0 ? 'up' : self < 0 ? 'down' : 'level'
      [10, 20][self]
      [10, 20][?self].orValue(-1)
      {1: 'a', 2: 'b',}[self]
      [1 / self > 0 || true, 1 / self > 0 && false]
      timestamp(self)
      optional.ofNonZeroValue(self).optMap(x, x / 2).or(optional.of(5)).value()`,
  },
  lists: {
    schema: { type: 'array', maxItems: 5, items: { type: 'integer' } },
    inputs: [[], [0], [1, 2, 3], [3, 0, 3], [2, 0], [2n ** 63n - 1n, 1]],
    expressions: lines`
      [self.isSorted(), 3 in self, self == [1, 2, 3]]
      self.sum()
      [self.min(), self.max()]
      [self.indexOf(3), self.lastIndexOf(3)]
      self.map(x, double(x)).sum() + 0.5
      self.map(x, duration('1s')).sum() + duration('1s')
      [self.map(x, duration('1s')).sum() == duration('0s'), self.map(x, duration('1s')).sum() < duration('2s')]
      self + [4]
      self.all(x, 6 / x > 2)
      self.exists(x, 6 / x == 3)
      self.exists_one(x, 6 / x == 3)
      self.filter(x, x > 1).map(x, x % 2 == 1, [x, x])
      self.map(x, self.filter(x, x > 1).size() + x)
      [self.all(i, x, i < x), self.exists(i, x, i == x), self.existsOne(i, x, x == 3)]
      self.transformList(i, x, i + x) + self.transformList(i, x, x > 1, i)
      self.transformMap(i, x, x > 0, x - 1)
      self.transformMapEntry(i, x, {x: i})
      [sets.contains(self, [3]), sets.equivalent(self, [0, 3]), sets.intersects(self, [2, 9]), sets.contains(self, [])]
      dyn([?self.first(), ?self.last(), ?optional.none()])
      optional.unwrap([self[?0], self[?2]]) + [self[?1]].unwrapOpt()`,
  },
  maps: {
    schema: {
      type: 'object',
      maxProperties: 5,
      additionalProperties: { type: 'object', properties: { n: { type: 'integer' } } },
    },
    inputs: [{}, { a: {} }, { a: { n: 1 } }, { b: { n: 2 } }],
    expressions: lines`
      [size(self) == 1, 'a' in self, has(self.a), has(self.?a.n), self.?a.?n == optional.of(1)]
      has(self.a.n)
      self['a'].n
      self.?a.n.orValue(0) + self[?'b'].?n.orValue(0)
      self.?a.optFlatMap(x, x.?n).hasValue()
      self.?a.value().n
      dyn({?'k': self.?a.n})
      self.map(k, k) + self.filter(k, has(self[k].n))
      self.all(k, v, k == 'a' && v.n > 0)
      self.transformMap(k, v, v.?n.orValue(0))`,
  },
  durations: {
    schema: text,
    inputs: ['0', '1h30m', '-1.5s', '100ns', '8760h0m0.001s', '2562047h', '2562048h', '1µs', '.5m', '2d'],
    expressions: [
      ...calls('duration(self)', 'getHours getMinutes getSeconds getMilliseconds'),
      ...lines`
        duration(self)
        int(duration(self))
        duration(self) + duration(self) - duration('1s')
        timestamp('2024-01-01T00:00:00Z') - duration(self)
        [duration(self) > duration('1m'), type(duration(self)) == google.protobuf.Duration]`,
    ],
  },
  times: {
    schema: text,
    inputs: [...FORMAT_SAMPLES['date-time']!, '0001-01-01T00:00:00Z', '9999-12-31T23:59:59Z', '2023-02-29T00:00:00Z'],
    expressions: [
      ...calls('timestamp(self)', CLOCK),
      ...lines`
        timestamp(self)
        int(timestamp(self))
        timestamp(self) + duration('1h')
        timestamp(self) - timestamp('2000-01-01T00:00:00Z')
        [timestamp(self).getHours('-08:30'), timestamp(self).getDate('+13:00'), timestamp(self).getHours('UTC')]
        timestamp(self).getHours('No/Where')`,
    ],
  },
  urls: {
    schema: text,
    inputs: [
      ...FORMAT_SAMPLES.uri!,
      'example.com',
      '//a/b',
      'HTTP://A:/a b',
      '*',
      'http://a#b',
      'http://[fe80::1%25eth0]/',
      '/?a;b=1&c&=d',
    ],
    expressions: [
      'isURL(self)',
      'url(self).getQuery().size()',
      "url(self).getQuery()['x']",
      ...calls('url(self)', 'getScheme getHost getHostname getPort getEscapedPath'),
    ],
  },
  addresses: {
    schema: text,
    inputs: [
      ...FORMAT_SAMPLES.ipv4!,
      ...FORMAT_SAMPLES.ipv6!,
      '010.0.0.1',
      'FE80::1%eth0',
      '1::',
      '1:2:3:4:5:6:7::',
      '::1.2.3.4',
    ],
    expressions: [
      ...calls('ip(self)', 'family isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast'),
      ...lines`
        isIP(self)
        ip.isCanonical(self)
        string(ip(self))
        [cidr('10.0.0.0/8').containsIP(self), cidr('::/0').containsIP(ip(self)), ip(self) == ip('::1')]`,
    ],
  },
  networks: {
    schema: text,
    inputs: [...FORMAT_SAMPLES.cidr!, '10.1.2.3/16', '10.0.0.0/08', '0.0.0.0/0'],
    expressions: lines`
      isCIDR(self)
      [string(cidr(self)), string(cidr(self).masked()), string(cidr(self).ip())]
      cidr(self).prefixLength()
      [cidr('10.0.0.0/8').containsCIDR(self), cidr(self).containsCIDR(cidr('10.1.0.0/16')), cidr(self) == cidr(self).masked()]`,
  },
  quantities: {
    schema: text,
    inputs: [
      '0',
      '1',
      '-1.5',
      '1000m',
      '1.0',
      '1.5k',
      '2Gi',
      '1.5Gi',
      '9Ei',
      '8Pi',
      '1e3',
      '1E',
      '12E',
      '0.1n',
      'Mi',
      '+',
      '.',
      '1.G',
      '1K',
      '1e',
      '0001',
      '1234567890123456789',
    ],
    expressions: lines`
      isQuantity(self)
      sign(quantity(self))
      quantity(self).isInteger()
      quantity(self).asInteger()
      quantity(self).asApproximateFloat() > 1.25
      [quantity(self).isGreaterThan(quantity('1')), quantity(self).isLessThan(quantity('1Ki')), quantity(self) == quantity('1')]
      quantity(self).add(1).sub(quantity('500m')).compareTo(quantity('1.5'))
      quantity(self).add(quantity('1k')).sub(1).asInteger()`,
  },
  versions: {
    schema: text,
    inputs: [
      '1.2.3',
      'v1.2',
      '01.02.03',
      '1',
      '1.2.3-rc.1+build.5',
      '1.2.3-rc.10',
      '1.2.3-rc',
      '1.2.3-1',
      '1.2.3-01',
      '1.2-rc',
      '1.2.-rc',
    ],
    expressions: lines`
      [isSemver(self), isSemver(self, true)]
      [semver(self, true).major(), semver(self, true).minor(), semver(self, true).patch()]
      semver(self).compareTo(semver('1.2.3-rc.2'))
      [semver(self).isLessThan(semver('1.2.3')), semver(self).isGreaterThan(semver('1.2.3-2')), semver(self) == semver('1.2.3-rc.1')]`,
  },
  formats: {
    schema: text,
    inputs: [
      '',
      'a',
      'a-',
      'A-',
      '1a',
      'a.b',
      'a.b/C_d',
      'uuid',
      'a'.repeat(64),
      ...['uri', 'uuid', 'byte', 'date', 'date-time'].map((name) => FORMAT_SAMPLES[name]![0]!),
    ],
    expressions: [
      'format.named(self).hasValue()',
      ...calls('format', NAMED).map((format) => `${format}.validate(self).hasValue()`),
    ],
  },
};
