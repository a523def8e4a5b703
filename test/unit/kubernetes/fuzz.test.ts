import fc from 'fast-check';
import { isObject, withValue, type FieldPath, type JsonObject, type JsonValue } from '../../../src/core/json';
import type { KindDefinition, Schema } from '../../../src/core/kind';
import { bundledKinds } from '../../../src/kubernetes/bundled';
import { compileCel } from '../../../src/kubernetes/cel/compile';
import { EvaluationError, Undecided, useBudget } from '../../../src/kubernetes/cel/errors';
import { celSyntaxError } from '../../../src/kubernetes/cel/parse';
import { validateObject, type Violation } from '../../../src/kubernetes/validate';
import { ObjectGenerator } from '../../support/schema-objects';
import { Dice, FORMAT_SAMPLES } from '../../support/schema-values';

const runs = (count: number) => ({ seed: 1, numRuns: process.env.FLUXCDK_FULL ? count * 30 : count });
const words = (text: string) => fc.constantFrom(...text.split(' '));

const key = words('a b kind metadata status __proto__ constructor toString length');
const scalar = fc.oneof(
  fc.constantFrom(null, true, '', 0, 1, -1, 0.5, 1e300, 2n ** 63n, NaN, Infinity),
  key,
  fc.string(),
);
const { junk } = fc.letrec<{ junk: JsonValue }>((tie) => ({
  junk: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.array(tie('junk'), { maxLength: 3 }),
    fc.dictionary(key, tie('junk'), { maxKeys: 3 }),
  ),
}));

const FUNCTIONS =
  'size int uint double string bytes type duration timestamp matches find findAll split join replace substring charAt indexOf ' +
  'lastIndexOf format sum min isSorted sort slice flatten distinct first orValue or value url getQuery ip cidr containsIP ' +
  'quantity add asInteger semver compareTo getHours getDayOfYear lists.range optional.of sets.contains';
const { cel } = fc.letrec<{ cel: string }>((tie) => {
  const part = tie('cel');
  const leaf = words(
    `self self.a x 0 -1 9223372036854775807 1u 0.5 1e308 '' '%.999f' '(' '1h' '::1' '99:99' b'' null true [] {}`,
  );
  const build = (template: string, ...parts: fc.Arbitrary<string>[]) =>
    fc.tuple(...parts).map((texts) => template.replace(/#(\d)/g, (_, i) => texts[i]!));
  const args = fc.array(part, { minLength: 1, maxLength: 3 }).map((all) => all.join());
  return {
    cel: fc.oneof(
      { maxDepth: 4 },
      leaf,
      build('(#0 #1 #2)', part, words('+ - * / % == < in && ||'), part),
      build('#0(#1)', words(FUNCTIONS), args),
      build('(#0).#1(x, #2)', part, words('all exists_one map filter sortBy optMap'), part),
      build('(#0)[#1#2]', part, fc.constantFrom('', '?'), part),
      build('[#0]', args),
      build('{#0: #1}', part, part),
    ),
  };
});

const { schema } = fc.letrec<{ schema: Schema }>((tie) => {
  const inner = fc.oneof({ maxDepth: 3, depthIdentifier: 'schema' }, junk, tie('schema'), tie('schema'));
  const branches = fc.array(inner, { maxLength: 2 });
  const sensible = {
    type: words('object object array string integer number boolean'),
    format: fc.constantFrom(...Object.keys(FORMAT_SAMPLES)),
    pattern: words('^a ( (a+)+$ \\pL'),
    required: fc.array(key, { maxLength: 2 }),
    properties: fc.dictionary(key, inner, { maxKeys: 2 }),
    'x-kubernetes-list-type': words('set map'),
    'x-kubernetes-validations': fc.array(
      fc.record({ rule: cel, message: junk, messageExpression: cel, fieldPath: junk }),
      { maxLength: 2 },
    ),
    ...{ items: inner, additionalProperties: inner, not: inner, oneOf: branches, anyOf: branches, allOf: branches },
  };
  const others = words(
    `${Object.keys(sensible).join(' ')} component default enum nullable minimum maximum multipleOf minLength maxItems uniqueItems ` +
      'x-kubernetes-list-map-keys x-kubernetes-int-or-string x-kubernetes-embedded-resource x-kubernetes-preserve-unknown-fields',
  );
  const entry = fc.oneof(
    fc.tuple(others, junk),
    ...Object.entries(sensible).map(([name, value]) => fc.tuple(fc.constant(name), value)),
    fc.tuple(others, junk),
  );
  return { schema: fc.array(entry, { maxLength: 5 }).map(Object.fromEntries) };
});

function judge(root: Schema, body: JsonObject, builtIn = false, unknown: FieldPath[] = []): Violation[] {
  const version = { name: 'v1', statusSubresource: true, scale: { specReplicasPath: '.b.a' }, schema: () => root };
  const definition: KindDefinition = {
    group: 'a.b',
    kind: 'A',
    plural: 'as',
    scope: 'Cluster',
    builtIn,
    versions: [version],
  };
  return validateObject({ metadata: { name: 'a' }, ...body }, definition, version, unknown);
}

const isWellFormed = ({ field, message }: Violation) =>
  Array.isArray(field) && !/undefined|\[object |Symbol\(/.test(message);

test('junk objects against junk schemas give violations, never an exception', () => {
  const paths = fc.array(fc.array(fc.oneof(key, fc.nat(1)), { maxLength: 3 }), { maxLength: 2 });
  const property = fc.property(schema, junk, fc.boolean(), paths, (a, value, builtIn, unknown) => {
    const violations = judge({ properties: { a, status: a } }, { a: value, status: value }, builtIn, unknown);
    const atRoot = judge(a, isObject(value) ? value : {}, builtIn, unknown);
    expect([...violations, ...atRoot].filter((violation) => !isWellFormed(violation))).toEqual([]);
  });
  fc.assert(property, runs(2000));
});

test('junk anywhere in an object of a bundled kind gives violations, never an exception', () => {
  const dice = new Dice(1);
  const kinds = bundledKinds().filter(({ builtIn, kind }) => !builtIn || ['Secret', 'Service', 'Pod'].includes(kind));
  const generators = kinds.map((definition) => new ObjectGenerator(definition, definition.versions[0]!, dice));
  const property = fc.property(
    fc.constantFrom(...generators),
    fc.array(key, { minLength: 1, maxLength: 2 }),
    junk,
    (generator, path, value) => {
      const body = withValue(generator.next(), dice.chance(0.5) ? ['spec', ...path] : path, value);
      expect(validateObject(body, generator.definition, generator.version).filter((x) => !isWellFormed(x))).toEqual([]);
    },
  );
  fc.assert(property, runs(200));
});

test('any expression gives a value or an error of its own', () => {
  const property = fc.property(cel, (expression) => {
    useBudget({ steps: 100_000 });
    try {
      return compileCel(expression).run([1n, 'a']) !== undefined;
    } catch (error) {
      if (error instanceof EvaluationError || error instanceof Undecided) return true;
      throw error;
    }
  });
  fc.assert(property, runs(3000));
});

test('any text is CEL or has a syntax error with its place', () => {
  const text = fc.array(fc.oneof(words(`( ) [ ] { } . ? : , - ! ' " ''' \\ r b 0x 1e u a \n //`), cel), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(text, (parts) => /^$|column \d+$/.test(celSyntaxError(parts.join('')) ?? '')),
    runs(2000),
  );
});

test('long text ends in a verdict for every format', () => {
  const texts = ['a', '1', 'a.', '1:', '(', ' ', '%41'].map((unit) => `${unit.repeat(20_000)}\0`);
  for (const format of Object.keys(FORMAT_SAMPLES).filter((name) => name !== 'password')) {
    expect(judge({ properties: { a: { items: { type: 'string', format } } } }, { a: texts })).toHaveLength(
      texts.length,
    );
  }
});

test('a rule whose work doubles at each step ends as unchecked', () => {
  const rule = `['ab']${'.map(x, x + x)'.repeat(60)}.size() == 1`;
  expect(judge({ 'x-kubernetes-validations': [{ rule }] }, {})).toMatchObject([{ type: 'unchecked-rule' }]);
});

test('a value nested deeper than the stack allows ends as unchecked', () => {
  let a: JsonValue = [];
  for (let depth = 0; depth < 20_000; depth++) a = [a];
  expect(judge({ properties: { a: {} } }, { a })).toMatchObject([{ type: 'unchecked-rule' }]);
});
