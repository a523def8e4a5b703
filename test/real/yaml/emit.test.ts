import type { JsonObject, JsonValue } from '../../../src/core/json';
import { emitDocument } from '../../../src/core/yaml/emit';
import { findUnsafe, findUnsafeToSubstitute } from '../../../src/core/yaml/unsafe';
import { builtByFlux, kustomizationWith, readByKubectl, readByKustomize } from '../../support/go-readers';
import { AWKWARD_STRINGS, awkwardValue, draw } from '../../support/yaml-samples';

const holding = (spec: JsonValue): JsonObject => ({
  apiVersion: 'example.com/v1',
  kind: 'Sample',
  metadata: { name: 'a' },
  spec,
});

async function expectToSurvive(read: typeof readByKubectl, values: JsonValue[]): Promise<void> {
  const { objects, stderr } = await read([emitDocument(holding(values))]);
  expect(stderr).toBe('');
  const back = objects[0]?.spec as JsonValue[];
  // As text, because jest overlooks a key named `__proto__`.
  const changed = values.filter((value, index) => canonical(value) !== canonical(back[index]));
  expect(changed.map(canonical)).toEqual([]);
}

function canonical(value: JsonValue | undefined): string {
  if (typeof value !== 'object' || value === null)
    return typeof value === 'string' ? JSON.stringify(value) : String(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${canonical(key)}:${canonical(value[key])}`)
    .join()}}`;
}

const UNSAFE: [string, JsonValue][] = [
  ['a << key', { '<<': { a: 1 } }],
  ['a key of 1,100 characters', { ['k'.repeat(1100)]: 1 }],
  ['a key of 1,023 characters', { ['k'.repeat(1023)]: 1 }],
  ['a key that JSON makes long', { ['<'.repeat(200)]: 1 }],
  ...['\x85', '\x7f', '\x80', '\x9f', '\ufffe', '\uffff'].map((char): [string, JsonValue] => [
    encodeURIComponent(char),
    `a${char}b`,
  ]),
];

describe.each([
  ['kubectl', readByKubectl],
  ['kustomize', readByKustomize],
])('%s reads back', (_, read) => {
  test('awkward strings, as values and as keys', async () => {
    await expectToSurvive(
      read,
      AWKWARD_STRINGS.flatMap((text) => [text, { [text]: text }]),
    );
  });

  test('random values', async () => {
    await expectToSurvive(
      read,
      draw(awkwardValue, 3000).filter((value) => findUnsafe(value).length === 0),
    );
  });

  test('the longest key that counts as safe', async () => {
    const value = { ['k'.repeat(1022)]: { a: 1 } };
    expect(findUnsafe(value)).toEqual([]);
    await expectToSurvive(read, [value]);
  });
});

describe('post-build substitution', () => {
  const kustomization = kustomizationWith({ postBuild: { substitute: { A: 'a' } } });
  const build = (values: JsonValue[]) => builtByFlux([holding(values)], kustomization);

  test('keeps random values that hold no variable', async () => {
    const isSafe = (value: JsonValue): boolean => findUnsafe(value).length + findUnsafeToSubstitute(value).length === 0;
    const values = draw(awkwardValue, 3000).filter((value) => isSafe(value) && !canonical(value).includes('$'));
    await expectToSurvive(() => build(values), values);
  });

  test.each<JsonValue>(['\tone\ntwo\n', 2n ** 53n + 1n])('does corrupt or reject %p', async (value) => {
    expect(findUnsafeToSubstitute(value)).toHaveLength(1);
    expect((await build([value])).objects[0]?.spec).not.toEqual([value]);
  });
});

test('kubectl reads back what is unsafe only for kustomize', async () => {
  await expectToSurvive(
    readByKubectl,
    UNSAFE.map(([, value]) => value),
  );
});

test.each(UNSAFE)('kustomize does corrupt or reject %s', async (_, value) => {
  expect(findUnsafe(value)).toHaveLength(1);
  const { objects } = await readByKustomize([emitDocument(holding(value))]);
  expect(objects[0]?.spec).not.toEqual(value);
});
