import { hasErrors } from '../../../src/core/finding';
import { jsonEquals, stringAt } from '../../../src/core/json';
import { readManifests, type ReadManifests } from '../../../src/core/yaml/manifests';
import type { Dialect } from '../../../src/core/yaml/scalars';
import { readByKubectl, readByKustomize } from '../../support/go-readers';
import { damagedYaml, draw, numberLike, samples, textOf } from '../../support/yaml-samples';

const header = (name: string): string => `apiVersion: example.com/v1\nkind: Sample\nmetadata:\n  name: ${name}\n`;

const CHOSEN = [
  ...'y No ON 0644 0o17 09 1_000 1e3 1e18 .5 12:30:45 ~ 9223372036854775807 2024-1-1 2024-02-30'
    .split(' ')
    .map((text) => `a: ${text}\n`),
  ...['a: 2001-12-14 21:59:43.10\n', 'a: 2001-12-14t21:59:43.100-05:00\n', 'a: !!binary aGk=\n', 'a: !!float 1\n'],
  ...[
    'a: [\n  1,\n]\n',
    'a: {\n\t"b": 1\n}\n',
    'a: "b\nc"\n',
    'a: "b"#c\n',
    'a: |\n  b',
    'a: {b, c: }\n',
    'a: {1: b}\n',
  ],
  ...[
    'a: 1\n\t\nb: 2\n',
    'a: 1\n# c\n\t# d\n',
    'a: "\\/"\n',
    'a: [b?c]\n',
    'a: [?, b]\n',
    'a: &b.c 1\n',
    'a: .inf\n',
    'a: &x [{b: 1}]\n<<: *x\n',
  ],
  ...['a: 1\n<<: {a: 2}\n', '<<: [{a: 1}, {a: 2, b: 2}]\n', 'a: &x 1\nb: &x 2\nc: *x\n', 'a: &x b\n*x: 1\n'],
];
const dates = textOf(['-', '-1', '-02', 'T', ' ', '1:2:3', ':04', '.50', 'Z', '+01:00'], 6).map(
  (text) => `2024-1${text}`,
);
const FILES = [
  ...CHOSEN,
  ...draw(damagedYaml, 800),
  ...[...draw(numberLike, 300), ...draw(dates, 100)].map((text) => `a: ${text}\n`),
].map((text, index) => header(`n${index}`) + text);

const read = (text: string | Uint8Array, dialect: Dialect): ReadManifests => readManifests(text, 'a.yaml', { dialect });
const isAccepted = (text: string, dialect: Dialect): boolean => !hasErrors(read(text, dialect).findings);

test('kubectl accepts the same files, and reads the same values', async () => {
  // kubectl lets the last of two keys win, where we report the loss.
  const files = FILES.filter((text) => !read(text, 'kubectl').findings.some(({ rule }) => rule === 'duplicate-key'));
  const { objects } = await readByKubectl(files);
  const byName = new Map(objects.map((object) => [stringAt(object, 'metadata', 'name'), object]));
  const differing = files.filter(
    (text) =>
      !jsonEquals(
        isAccepted(text, 'kubectl') ? read(text, 'kubectl').manifests[0]?.body : undefined,
        byName.get(/name: (\w+)/.exec(text)?.[1]),
      ),
  );
  expect(differing.slice(0, 5)).toEqual([]);
  expect(objects.length).toBeGreaterThan(files.length / 3);
  expect(objects.length).toBeLessThan(files.length);
});

// kustomize writes each object out and reads it in again. That adds white space after a Unicode line separator.
const FOR_KUSTOMIZE = FILES.filter((text) => !text.includes('\u2028'));

test('kustomize accepts the files that we accept, and reads the same values', async () => {
  const accepted = FOR_KUSTOMIZE.filter((text) => isAccepted(text, 'kustomize'));
  // Its time grows with the square of the number of objects.
  for (let start = 0; start < accepted.length; start += 100) {
    const files = accepted.slice(start, start + 100);
    const { objects, stderr } = await readByKustomize(files);
    expect(stderr).toBe('');
    expect(
      files.filter((text, index) => !jsonEquals(read(text, 'kustomize').manifests[0]?.body, objects[index])),
    ).toEqual([]);
  }
});

test('kustomize rejects the files that we reject', async () => {
  const accepted: string[] = [];
  for (const text of FOR_KUSTOMIZE.filter((file) => !isAccepted(file, 'kustomize')).slice(0, samples(40))) {
    if ((await readByKustomize([text])).ok) accepted.push(text);
  }
  expect(accepted).toEqual([]);
});

test('a byte order mark, line endings, lists and JSON streams give the objects that kubectl reads', async () => {
  const text = `${header('a')}text: |\n  é\n  b\n---\n# nothing\n---\n${header('b')}`;
  const json = (name: string): string =>
    `{\n\t"apiVersion": "v1", "kind": "A", "metadata": {"name": "${name}"}, "a": "\\/\\ud83d\\ude00"}`;
  const files = [
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    `${json('c')}${json('d')}\n`,
    `{"apiVersion": "v1", "kind": "List", "items": [${json('e')}]}`,
    'apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: f}\n',
  ];
  const { objects } = await readByKubectl(files);
  expect(objects).toHaveLength(6);
  expect(files.flatMap((file) => read(file, 'kubectl').manifests.map(({ body }) => body))).toEqual(objects);
});
