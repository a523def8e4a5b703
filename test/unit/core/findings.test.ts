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
        '1 error in 2 places, 0 warnings\n',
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
    expect(text.endsWith('1 error in 20 places, 301 warnings in 600 places\n')).toBe(true);
  });

  test('for one screen every rule is named, and on demand every warning', () => {
    const findings = many(200, (line) => ({
      severity: 'warning',
      rule: `r${line % 5}`,
      line,
      message: `Doubt ${line}.`,
    }));
    const screen = formatFindings(findings, { detail: 'screen' });
    expect(screen.split('\n').length).toBeLessThan(36);
    expect(screen.match(/^warning {2}r\d {2}40 findings$/gm)).toHaveLength(5);
    expect(formatFindings(findings, { detail: 'all' }).match(/Doubt/g)).toHaveLength(200);
  });

  test('the warnings of many rules take two lines for each', () => {
    const findings = many(42, (line) => ({
      severity: 'warning',
      rule: `r${line % 14}`,
      line,
      message: `Doubt ${line}.\nMore.`,
    }));
    const screen = formatFindings(findings, { detail: 'screen' });
    expect(screen.split('\n').length).toBeLessThan(36);
    expect(screen.match(/^warning {2}r\d+ {2}a\.yaml:(\d+) {2}and 2 more findings\n {2}Doubt \1\.$/gm)).toHaveLength(
      14,
    );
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

test('json has one finding for each cause, errors first, and loses no place', () => {
  const doubt = finding({ severity: 'warning' });
  const [first, second] = [finding({ cluster: 'a' }), finding({ cluster: 'b', line: 7, object: issuer('"') })];
  const places = [
    { file: 'a.yaml', line: 1, cluster: 'a' },
    { file: 'a.yaml', line: 7, cluster: 'b', object: issuer('"') },
  ];
  expect(JSON.parse(formatFindings([doubt, first, second], { format: 'json' }))).toEqual({
    findings: [{ ...first, count: 2, places }, doubt],
  });
});

test('github gets one annotation for each cause, the worst first, and hears how many it will not show', () => {
  const lines = formatFindings(
    [
      ...many(11, (line) => ({ severity: 'warning', converges: true, line, message: `Slow ${line}.` })),
      finding({ severity: 'warning', file: 'y.yaml', message: 'A doubt.' }),
      finding({ severity: 'warning', file: 'z.yaml', message: 'A loss.', losesData: true }),
      ...many(3, (index) => ({ file: `e${index}.yaml` })),
    ],
    { format: 'github' },
  ).split('\n');
  expect(lines.slice(0, 3)).toEqual([
    '::error file=e0.yaml,line=1,title=some-rule::It is wrong.%0AAlso in 2 more places:%0A  e1.yaml:1%0A  e2.yaml:1',
    '::warning file=z.yaml,line=1,title=some-rule::A loss.',
    '::warning file=y.yaml,line=1,title=some-rule::A doubt.',
  ]);
  expect(lines.slice(-3, -1)).toEqual([
    '::notice title=fluxcdk::GitHub shows 10 errors and 10 warnings of a step. Its log has 3 more warnings.',
    '1 error in 3 places, 13 warnings',
  ]);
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
