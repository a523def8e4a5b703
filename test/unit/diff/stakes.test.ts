import { formatDiff } from '../../../src/commands/diff/format';
import type { JsonObject } from '../../../src/core/json';
import { claim, compare, configMap, namespace, object, release } from './clusters';

const pod = (image: string) => object('v1', 'Pod', 'shop/web', { spec: { containers: [{ name: 'web', image }] } });
const downgrades = (before: JsonObject, after: JsonObject) => compare({ a: [before] }, { a: [after] }).downgrades;

test.each([
  ['1.10.0', '1.9.3'],
  ['v2.0.0', '1.9.0'],
  ['1.2.0', '1.2.0-rc.1'],
  ['1.2.0-rc.10', '1.2.0-rc.9'],
  ['1.2.0-rc.1', '1.2.0-beta.2'],
  ['16-alpine', '15-alpine'],
  ['7.2.4-debian-12-r10', '7.2.4-debian-12-r9'],
  ['2024.10.1', '2024.9.3'],
  ['1.2.0@sha256:aa', '1.1.0@sha256:bb'],
  ['main-3f9c2ab-1700000900', 'main-a1b2c3d-1700000000'],
])('%s to %s is a downgrade, and the way back is none', (high, low) => {
  const [from, to] = [high, low].map((tag) => pod(`example.com:5000/web:${tag}`)) as [JsonObject, JsonObject];
  expect([downgrades(from, to).length, downgrades(to, from).length]).toEqual([1, 0]);
});

test.each([
  ['web:1.2.0', 'web:latest'],
  ['web@sha256:99', 'web@sha256:11'],
  ['web:2024.1.1', 'web:1.0.0'],
  ['web:9876543', 'web:1234567'],
  ['web:9f8e7d6', 'web:1a2b3c4'],
  ['web:1.25.3', 'web:1.25'],
  ['web:1.0.0-bookworm', 'web:1.0.0-alpine'],
  ['web:1.0.0-9876543', 'web:1.0.0-1234567'],
  ['web:release-9', 'web:nightly-2'],
  ['redis:7.2', 'valkey:6.0'],
])('%s and %s have no order', (a, b) => {
  expect([...downgrades(pod(a), pod(b)), ...downgrades(pod(b), pod(a))]).toEqual([]);
});

test('a tag in Helm values goes down, in each format, unless its image changes too', () => {
  const values = (tag: string, repository = 'web') =>
    release('shop/web', { values: { image: { repository, tag }, replicas: tag } });
  expect(downgrades(values('2.0.0'), values('1.0.0', 'other'))).toEqual([]);
  const diff = { base: { ref: 'HEAD' }, clusters: [compare({ a: [values('2.0.0')] }, { a: [values('1.0.0')] })] };
  expect(JSON.parse(formatDiff(diff, { format: 'json' })).clusters[0].downgrades).toMatchObject([
    { object: { name: 'web' }, layer: 'a', field: 'spec.values.image.tag', before: '2.0.0', after: '1.0.0' },
  ]);
  for (const format of ['text', 'markdown'] as const)
    expect(formatDiff(diff, { format })).toMatch(/downgrade.*shop\/web.*2\.0\.0 -> 1\.0\.0/);
});

test('data is listed first, and a shortened report keeps all of it', () => {
  const names = Array.from({ length: 200 }, (_, index) => `n${index}`);
  const a = [
    ...names.flatMap((name) => [configMap(`shop/${name}`), configMap(`blog/${name}`)]),
    ...[namespace('shop'), release('shop/db'), claim('shop/z'), claim('blog/z')],
  ];
  const cluster = compare({ a }, { a: [] });
  expect(cluster.destructive.slice(0, 3).map(({ object: { kind } }) => kind)).toEqual([
    'Namespace',
    'PersistentVolumeClaim',
    'ConfigMap',
  ]);
  expect(cluster.destructive[0]!.takes.slice(0, 3).map((loss) => loss.object.name)).toEqual(['z', 'db', 'n0']);
  const report = formatDiff({ base: { ref: 'HEAD' }, clusters: [cluster] }, { format: 'markdown', maxBytes: 2500 });
  expect(report.length).toBeLessThan(2500);
  for (const name of ['shop/z', 'shop/db', 'blog/z']) expect(report).toContain(name);
});
