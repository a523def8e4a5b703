import type { Finding } from '../../../src/core/finding';
import { formatFindings } from '../../../src/core/report/findings';
import { printable, wantsColor } from '../../../src/core/report/terminal';
import { fileFinding } from '../../../src/core/rule';

const issuer = (name: string) => ({ group: 'cert-manager.io', kind: 'ClusterIssuer', name });
const finding = (more: Partial<Finding> = {}): Finding => ({
  ...fileFinding({ id: 'some-rule', summary: '' }, 'It is wrong.', { file: 'a.yaml', line: 1 }),
  ...more,
});
const many = (length: number, make: (index: number) => Partial<Finding>) =>
  Array.from({ length }, (_, index) => finding(make(index)));

describe('text', () => {
  test('a finding says where, what, why and the fix', () => {
    const place = {
      file: 'main.ts',
      line: 41,
      cluster: 'staging',
      layer: 'controllers',
      construct: 'staging/controllers/a',
    };
    const words = { rule: 'crd-not-ready', message: 'Its CRD comes later.\nSo it fails.', hint: 'Move it.' };
    expect(formatFindings([finding({ ...place, ...words, object: issuer('letsencrypt') })])).toBe(
      [
        'error  crd-not-ready  main.ts:41',
        '  ClusterIssuer.cert-manager.io letsencrypt (cluster staging, layer controllers)',
        '  Its CRD comes later.',
        '  So it fails.',
        '  Move it.',
        '',
        '1 error, 0 warnings\n',
      ].join('\n'),
    );
  });

  test('the field and the construct are shown when nothing else names them', () => {
    const text = formatFindings([finding({ object: issuer('a'), field: 'spec.acme', construct: 'chart/a' })]);
    expect(text).toContain('  ClusterIssuer.cert-manager.io a (construct chart/a)  spec.acme\n');
  });

  test('one cause is explained once, and clusters that share a place count as one', () => {
    const findings = ['staging', 'production'].flatMap((cluster) =>
      many(2, (index) => ({ cluster, line: 2 - index, object: issuer(`i${index}`) })),
    );
    expect(formatFindings(findings)).toBe(
      [
        'error  some-rule  2 places',
        '  It is wrong.',
        '    a.yaml:1  ClusterIssuer.cert-manager.io i1 (clusters staging, production)',
        '    a.yaml:2  ClusterIssuer.cert-manager.io i0 (clusters staging, production)',
        '',
        '2 errors, 0 warnings\n',
      ].join('\n'),
    );
  });

  test('hundreds of warnings fit on a page, after every one of the errors', () => {
    const text = formatFindings([
      ...many(300, (line) => ({ severity: 'warning', rule: 'same', line })),
      ...many(300, (line) => ({ severity: 'warning', rule: 'varied', line, message: `Doubt ${line}.` })),
      ...many(20, (line) => ({ file: 'z.yaml', line })),
    ]);
    expect(text.split('\n').length).toBeLessThan(90);
    expect(text.startsWith('error  some-rule  20 places')).toBe(true);
    expect(text.match(/z\.yaml/g)).toHaveLength(20);
    expect(text).toContain('and 295 more');
    expect(text.endsWith('20 errors, 600 warnings\n')).toBe(true);
  });

  test("a user's text cannot steer the terminal", () => {
    const text = formatFindings([finding({ file: 'a\nb', message: '\u001b[2J\r\u009b', object: issuer('\u202ea') })]);
    expect(text).toContain(
      'error  some-rule  a\\nb:1\n  ClusterIssuer.cert-manager.io \\u202ea\n  \\u001b[2J\\r\\u009b\n',
    );
    expect(printable('naïve 😀\t')).toBe('naïve 😀\\t');
  });

  test('colour is off unless asked for', () => {
    expect(formatFindings([finding()])).not.toContain('\u001b');
    expect(formatFindings([finding()], { color: true })).toContain('\u001b[31merror');
  });
});

test('json holds every finding as it is', () => {
  const findings = [finding({ cluster: 'a' }), finding({ cluster: 'b', object: issuer('"') })];
  expect(JSON.parse(formatFindings(findings, { format: 'json' }))).toEqual({ findings });
});

test('github annotations keep one finding on one line, whatever its text', () => {
  const findings = [
    finding({ file: 'a,b:100%.yaml', message: '100%\n::error::x', hint: 'Fix.', object: issuer('a'), field: 'spec' }),
    finding({ severity: 'warning', file: undefined, line: undefined }),
  ];
  expect(formatFindings(findings, { format: 'github' }).split('\n')).toEqual([
    '::error file=a%2Cb%3A100%25.yaml,line=1,title=some-rule::ClusterIssuer.cert-manager.io a  spec%0A100%25%0A::error::x%0AFix.',
    '::warning title=some-rule::It is wrong.',
    '1 error, 1 warning',
    '',
  ]);
});

test('with no findings only json prints something', () => {
  expect((['text', 'github', 'json'] as const).map((format) => formatFindings([], { format }))).toEqual([
    '',
    '',
    '{\n  "findings": []\n}\n',
  ]);
});

test.each([
  [{}, true, true],
  [{}, false, false],
  [{ TERM: 'dumb' }, true, false],
  [{ FORCE_COLOR: '1' }, false, true],
  [{ FORCE_COLOR: '0' }, true, false],
  [{ NO_COLOR: '1', FORCE_COLOR: '1' }, true, false],
])('with %j and isTTY %s, colour is %s', (env, isTTY, expected) => {
  const replaced = jest.replaceProperty(process, 'env', env);
  const actual = wantsColor({ isTTY });
  replaced.restore();
  expect(actual).toBe(expected);
});
