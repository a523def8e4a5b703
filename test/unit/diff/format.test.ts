import { formatDiff } from '../../../src/commands/diff/format';
import type { ClusterDiff, RepositoryDiff } from '../../../src/analysis/changes/result';
import type { JsonObject } from '../../../src/core/json';
import { claim, compare, configMap, namespace, object } from './clusters';

const against = (...clusters: ClusterDiff[]): RepositoryDiff => ({
  base: { ref: 'main', commit: '0123456789abcdef' },
  clusters,
});
const many = (amount: number, make: (n: number) => JsonObject) => Array.from({ length: amount }, (_, n) => make(n));
const script = (line: string) => `one\ntwo\nthree\nfour\n${line}\nsix\n`;
const api = (replicas: number, ...env: JsonObject[]) =>
  object('apps/v1', 'Deployment', 'shop/api', { spec: { replicas, env } });
const login = (password: string) => object('v1', 'Secret', 'shop/login', { stringData: { password } });

const sample = against(
  compare(
    {
      base: [namespace('blog')],
      web: [api(2), configMap('shop/job', { run: script('five') }), login('a'), claim('blog/data')],
    },
    {
      base: [],
      web: [
        api(3, { name: 'DEBUG', value: 'on' }),
        configMap('shop/job', { run: script('5') }),
        login('b'),
        claim('blog/data'),
        configMap('shop/new'),
      ],
    },
  ),
);

test('text lists the changes by layer and ends with what is destructive', () => {
  expect(formatDiff(sample)).toBe(`cluster production: 1 added, 3 changed, 1 removed, 1 destructive change

  layer base
  - Namespace blog

  layer web
  ! ConfigMap shop/job
      data.run:
        @@ line 3
        three
        four
  -     five
  +     5
        six
  + ConfigMap shop/new
  ! Secret shop/login
      stringData.password: changed (masked)
  ! Deployment.apps shop/api
      spec.env[0] (DEBUG):
  +     name: DEBUG
  +     value: "on"
      spec.replicas: 2 -> 3

  will delete Namespace blog (layer base)
    will recreate PersistentVolumeClaim blog/data (layer web)
    It is no longer in layer base, so Flux deletes it. Kubernetes then deletes everything in the Namespace, also what is retained or not in the repository.
    To leave it in the cluster, use two commits: first retain() on it (in YAML, the annotation kustomize.toolkit.fluxcd.io/prune: disabled); then, once Flux has applied that, remove it.

Compared with main (0123456): 1 destructive change.
`);
});

test('a change of type, or of the last newline alone, can be seen', () => {
  const text = formatDiff(
    against(
      compare({ web: [configMap('a/b', { n: 1, t: 'x\ny' })] }, { web: [configMap('a/b', { n: '1', t: 'x\ny\n' })] }),
    ),
  );
  expect(text).toContain('data.n: 1 -> "1"');
  expect(text).toMatch(/-\s+y\n\s+\(no newline at the end\)\n\s+\+\s+y\n/);
});

test.each(['text', 'markdown'] as const)('%s does not call a layer unchanged that it could not read', (format) => {
  const text = formatDiff(against(compare({ web: [] }, { web: { unseen: 'build-failed' } })), { format });
  expect(text).toMatch(/not compared.*web.*could not be read in the working tree/);
  expect(text).toContain('no changes in what could be read');
});

test('JSON keeps large integers exact', () => {
  const diff = against(compare({ web: [api(1)] }, { web: [{ ...api(1), big: 9007199254740993n }] }));
  expect(formatDiff(diff, { format: 'json' })).toContain('"after": 9007199254740993\n');
  expect(JSON.parse(formatDiff(sample, { format: 'json' }))).toEqual(sample);
});

describe("users' text", () => {
  const odd = '`` <b>*x*</b> @team #1 [a](b) www.example.org :tada: \u001b[31m\n# y\n```';
  const diff = against({
    ...compare(
      { [odd]: [configMap(`a/${odd.replace(/\//g, '')}`), configMap('a/b', { [odd]: odd })] },
      { [odd]: [configMap('a/b', { [odd]: '````' })] },
    ),
    cluster: odd,
    notCompared: [{ layer: odd, side: 'both', cause: 'build-failed', description: odd }],
  });

  test('cannot steer a terminal or start a line', () => {
    const text = formatDiff(diff);
    expect(text).not.toContain('\u001b');
    expect(text).not.toMatch(/^# y/m);
  });

  test('is only ever code in Markdown', () => {
    const markdown = formatDiff(diff, { format: 'markdown' });
    const withoutBlocks = markdown.replace(/^(`{3,})diff\n[^]*?\n\1`*$/gm, '');
    const withoutCode = withoutBlocks.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    expect(withoutCode).toContain('will delete');
    expect(withoutCode).not.toMatch(/`|<b>|\*x|@|#1|\[a|www|:tada|# y/);
  });
});

describe('Markdown that is too long for a comment', () => {
  const edited = (value: string) => many(3000, (n) => configMap(`shop/c${n}`, { value: `${value} é ${n}` }));
  const markdownOf = (...clusters: ClusterDiff[]) => {
    const markdown = formatDiff(against(...clusters), { format: 'markdown' });
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
    expect(Buffer.byteLength(markdown)).toBeGreaterThan(55_000);
    expect(markdown).toContain('Shortened to fit a comment');
    return markdown;
  };

  test("loses details before any cluster's destructive changes", () => {
    const busy = compare({ web: edited('old') }, { web: edited('new') });
    const risky = { ...compare({ web: many(200, (n) => claim(`shop/d${n}`)) }, { web: [] }), cluster: 'staging' };
    const markdown = markdownOf(busy, risky);
    expect(markdown.match(/\*\*will delete\*\*/g)).toHaveLength(200);
    expect(markdown).toMatch(/… \d+ more objects\n```\n\n<\/details>/);
    expect(markdown.indexOf('staging')).toBeLessThan(markdown.indexOf('production'));
  });

  test('counts the destructive changes that cannot fit', () => {
    const markdown = markdownOf(compare({ web: edited('old') }, { web: [] }));
    const rest = Number(/And (\d+) more destructive changes/.exec(markdown)?.[1]);
    expect(markdown.match(/\*\*will delete\*\*/g)).toHaveLength(3000 - rest);
  });

  test('counts the clusters that cannot fit', () => {
    const lossIn = (n: number) => ({ ...compare({ web: [claim(`shop/d${n}`)] }, { web: [] }), cluster: `edge-${n}` });
    const markdown = markdownOf(...Array.from({ length: 500 }, (_, n) => lossIn(n)));
    expect(markdown).toMatch(/^## Flux diff: 500 destructive changes[^]*And \d+ more clusters/);
  });
});

test('a long change to a CRD names its first fields, and leaves the values to JSON', () => {
  const crd = (amount: number) => {
    const spec = Object.fromEntries(Array.from({ length: amount }, (_, n) => [`f${n + 10}`, { type: 'text' }]));
    return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'pools.example.com', { spec });
  };
  const grown = (amount: number) => against(compare({ base: [crd(1)] }, { base: [crd(amount)] }));
  expect(formatDiff(grown(2))).toContain('type: text');
  const text = formatDiff(grown(20));
  expect(text).toContain('spec.f22: added\n      and 7 more fields (the json format has the values)\n');
  expect(text).not.toContain('type: text');
});
