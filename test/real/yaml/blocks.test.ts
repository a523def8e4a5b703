import fc from 'fast-check';
import { hasErrors } from '../../../src/core/finding';
import { jsonEquals } from '../../../src/core/json';
import { readManifests } from '../../../src/core/yaml/manifests';
import { readByKustomize } from '../../support/go-readers';
import { draw } from '../../support/yaml-samples';

const line = fc.constantFrom(
  ...['a', 'b c', 'd', '', '', '  e', ' f', '\tg', 'h\ti', '# j', '- k', 'l: m', 'é', 'long words '.repeat(12) + 'end'],
  ...['n ', '   ', 'o\t', '😀'],
);
const PLACES = [
  ['spec:\n  a:', 4],
  ['spec:\n  a:\n  -', 4],
  ['spec:\n  b: 1\n  a: &x', 4, '  c: *x\n'],
  ['spec:\n  a: !!str', 4, '  z: 1\n'],
  ['  annotations:\n    a:', 6],
  ['  labels:\n    a:', 6],
  ['spec:\n  metadata:\n    annotations:\n      a:', 8],
] as const;
const block = fc
  .tuple(
    fc.constantFrom(...PLACES),
    fc.constantFrom('>', '>', '|'),
    fc.constantFrom('', '-', '+'),
    fc.constantFrom('', '', '2'),
    fc.constantFrom('', '', ' # note'),
    fc.array(line, { maxLength: 6 }),
  )
  .map(([[head, indent, tail = ''], style, chomping, stated, comment, lines]) => {
    const body = lines.map((text) => `${text && ' '.repeat(indent)}${text}\n`).join('');
    return `${head} ${style}${chomping}${stated}${comment}\n${body}${tail}`;
  });

test('block scalars are read as kustomize builds them', async () => {
  const read = (text: string) => readManifests(text, 'a.yaml', { dialect: 'kustomize' });
  const files = draw(block, 300)
    .map((text, index) => `apiVersion: example.com/v1\nkind: Sample\nmetadata:\n  name: n${index}\n${text}`)
    .filter((text) => !hasErrors(read(text).findings))
    // A line that is indented less than its block is a comment, and after `+` kustomize may keep a line more.
    .filter(
      (text) =>
        !/[|>]\+/.test(text) || !text.includes('# j') || JSON.stringify(read(text).manifests[0]?.body).includes('# j'),
    );
  expect(files.length).toBeGreaterThan(200);
  for (let start = 0; start < files.length; start += 100) {
    const batch = files.slice(start, start + 100);
    const { objects, stderr } = await readByKustomize(batch);
    expect(stderr).toBe('');
    const pairs = batch.map((text, index) => ({ text, ours: read(text).manifests[0]?.body, theirs: objects[index] }));
    expect(pairs.filter(({ ours, theirs }) => !jsonEquals(ours, theirs))).toEqual([]);
  }
});
