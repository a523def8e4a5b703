import fc from 'fast-check';
import { escapeLiteral, substitute } from '../../../src/flux/substitution';
import { substituteObject } from '../../../src/flux/substitution-object';
import { variablesOf } from '../../../src/flux/substitution-variables';
import { asApplied } from '../../../src/flux/transform';
import { jsonEquals, type JsonObject, type JsonValue } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { findUnsafeToSubstitute } from '../../../src/core/yaml/unsafe';
import { builtByFlux, kustomizationWith } from '../../support/go-readers';
import { run } from '../../support/run';
import { draw, samples, textOf } from '../../support/yaml-samples';

describe('flux envsubst', () => {
  const VALUES: Record<string, string> = { A: 'aB/c.aB/c', B: 'Straße é', E: '', N: '2', P: 'a*' };
  const operand = textOf(
    [
      'a',
      'B',
      'c',
      '/',
      '.',
      '*',
      '?',
      '[a-c]',
      '[^a]',
      '[',
      '\\',
      '$',
      '$$',
      ':',
      '1',
      '-1',
      '${N}',
      '${P}',
      '${U:=c}',
    ],
    3,
  );
  const operator = fc.constantFrom(...' := :- :+ :? = - : ^ ^^ , ,, ,^ # ## % %% / // /# /%'.split(' '));
  const expression = fc
    .tuple(
      fc.constantFrom('A', 'A', 'A', 'E', 'U', '#B'),
      operator,
      operand,
      fc.constantFrom('', '', '/', ':'),
      operand,
      fc.boolean(),
    )
    .map(([name, op, first, joint, second, isShort]) => `\${${name}${op}${first}${isShort ? '' : joint + second}}`);
  const soup = textOf(
    ['$', '$$', '${', '}', '{', 'A', ' ', '\\', '${A}', '${B^^}', '${B,}', '${#B}', '${A:2:3}', '${A: -2}', '$(A)'],
    6,
  );
  const texts = [...draw(expression, 3000), ...draw(soup, 1000)];

  const ours = (text: string): string | undefined => {
    try {
      return substitute(text, (name) => VALUES[name] ?? '');
    } catch {
      return undefined;
    }
  };
  // It substitutes line by line, so one run can judge many texts.
  const theirs = (lines: string[]) =>
    run('flux', ['envsubst'], { input: `${lines.join('\n')}\n`, env: { ...VALUES, U: undefined } });

  test('gives the same result wherever we give one', async () => {
    const accepted = texts.filter((text) => ours(text) !== undefined);
    const { stdout, stderr } = await theirs(accepted);
    const lines = stdout.split('\n');
    expect(
      accepted
        .map((text, index) => [text, lines[index], ours(text)])
        .filter(([, a, b]) => a !== b)
        .slice(0, 10),
    ).toEqual([]);
    expect(stderr).toBe('');
    expect(accepted.length).toBeGreaterThan(texts.length / 3);
  });

  test('fails wherever we fail', async () => {
    const rejected = texts.filter((text) => ours(text) === undefined);
    const accepted: string[] = [];
    for (const text of [...rejected.slice(0, samples(12)), ...rejected.slice(-samples(6))]) {
      if ((await theirs([text])).status === 0) accepted.push(text);
    }
    expect(accepted).toEqual([]);
  });

  test('turns escaped text back into the text', async () => {
    const literals = draw(soup, 500);
    const { stdout } = await theirs(literals.map((text) => `${escapeLiteral(text)}\${N}`));
    expect(stdout).toBe(literals.map((text) => `${text}2\n`).join(''));
  });
});

describe('flux build', () => {
  const VALUES = [
    '8080',
    '007',
    '1.10',
    'on',
    '[1, 2]',
    '{a: b}',
    'a: b',
    '*.x.io',
    'a #b',
    '',
    '"',
    "it's",
    'a\\tb',
    ' x ',
    'null',
    'é',
    'a\nb',
    '2024-01-01',
    '- a',
    '${V0}',
  ];
  const kustomization = kustomizationWith({
    postBuild: { substitute: Object.fromEntries(VALUES.map((value, index) => [`V${index}`, value])) },
  });
  const variables = variablesOf(manifestOf(kustomization, NO_ORIGIN), () => undefined);
  const holding = (spec: JsonValue): JsonObject => ({
    apiVersion: 'example.com/v1',
    kind: 'Sample',
    metadata: { name: 'a' },
    spec,
  });

  const placeholders = [...VALUES.map((_, index) => `\${V${index}}`), '${U}', '${U:=1}', '${U:="1"}', '$$', '$${V0}'];
  const text = textOf(
    [...placeholders, ...['a', 'a', ' ', ' ', '\n', '\n', '\t', ': ', '#', '"', "'", '-', '*', '😀']],
    4,
    1,
  );
  const values = draw(
    fc.oneof(
      text.map((item) => [item]),
      text.map((value) => ({ value })),
      fc.constantFrom(...placeholders).map((name) => ({ a: 1, [`k${name}`]: 1 })),
    ),
    2000,
  );
  const fails = (value: JsonValue): boolean => {
    const { body, unknown } = substituteObject(holding(value), variables);
    return unknown.length > 0 || findUnsafeToSubstitute(body).length > 0;
  };

  test('gives the same values and types wherever we give any', async () => {
    const accepted = values.filter((value) => !fails(value));
    const { objects, stderr } = await builtByFlux([holding(accepted)], kustomization);
    expect(stderr).toBe('');
    const [applied] = asApplied(
      [manifestOf(holding(accepted), NO_ORIGIN)],
      manifestOf(kustomization, NO_ORIGIN),
      () => undefined,
    );
    const [ours, theirs] = [applied?.body.spec, objects[0]?.spec] as JsonValue[][];
    const rows = accepted.map((value, index) => [value, theirs?.[index], ours?.[index]]);
    expect(rows.filter(([, a, b]) => !jsonEquals(a, b)).slice(0, 10)).toEqual([]);
  });

  test('fails wherever we fail', async () => {
    const accepted: JsonValue[] = [];
    for (const value of values.filter(fails).slice(0, samples(12))) {
      if ((await builtByFlux([holding(value)], kustomization)).ok) accepted.push(value);
    }
    expect(accepted).toEqual([]);
  });
});
