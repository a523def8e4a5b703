import { once } from 'node:events';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { lint } from '../../../src/commands/lint/lint';
import { validate, validateOnline } from '../../../src/commands/validate/validate';
import type { Finding } from '../../../src/core/finding';
import type { JsonObject } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { yaml } from '../../support/repository';

const FILE = 'example.com/pool_v1.json';
const closed = (properties: JsonObject, more: JsonObject = {}) => ({
  type: 'object',
  properties,
  additionalProperties: false,
  ...more,
});
const SCHEMA = JSON.stringify({
  type: 'object',
  'x-kubernetes-validations': [{ rule: "self.metadata.name == 'a'" }],
  properties: {
    metadata: { type: 'object' },
    spec: closed({
      size: { type: ['integer', 'null'], minimum: 1 },
      port: { oneOf: [{ type: 'string' }, { type: 'integer' }] },
      open: { type: 'object', properties: { a: { type: 'string' } } },
      kept: closed({}, { 'x-kubernetes-preserve-unknown-fields': true }),
      additionalProperties: false,
      linked: { $ref: '#/definitions/other' },
    }),
  },
});

const pool = (spec: JsonObject, more: JsonObject = {}): JsonObject => ({
  apiVersion: 'example.com/v1',
  kind: 'Pool',
  metadata: { name: 'a', namespace: 'default' },
  spec,
  ...more,
});
const fileOf = (object: JsonObject): string => path.join(tempDir({ 'a.yaml': yaml(object) }), 'a.yaml');
const brief = ({ findings }: { findings: Finding[] }): string[] =>
  findings
    .filter(({ rule }) => rule !== 'missing-crd')
    .map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);

test.each<[string, JsonObject, string[]]>([
  ['what JSON Schema allows', pool({ size: null, port: 80, open: { b: 1 }, kept: { b: 1 }, linked: [1] }), []],
  ['a variable', pool({ size: '${SIZE}' }), []],
  ['an unknown field', pool({ sise: 1 }), ['warning catalogue-mismatch spec.sise']],
  ['a wrong value', pool({ size: 0 }), ['warning catalogue-mismatch spec.size']],
  ['a stray key at the top', pool({}, { size: 1 }), ['warning catalogue-mismatch size']],
  ['a version that it lacks', pool({}, { apiVersion: 'example.com/v2' }), ['warning unknown-kind kind']],
  [
    'wrong metadata, once',
    pool({}, { metadata: { name: 'a', labels: { a: '-' } } }),
    ['error invalid-value metadata.labels.a'],
  ],
])('a catalogue judges %s', (_, object, expected) => {
  expect(brief(validate([fileOf(object)], { schemas: [tempDir({ [FILE]: SCHEMA })] }))).toEqual(expected);
});

test('a Secret inside a custom resource is judged without being quoted', () => {
  const template = { properties: { data: { additionalProperties: { type: 'string', pattern: '^[A-Z]+$' } } } };
  const schemas = [tempDir({ [FILE]: JSON.stringify({ properties: { spec: template } }) })];
  const { findings } = validate([fileOf(pool({ kind: 'Secret', data: { key: 'hunter2' } }))], { schemas });
  expect(findings).toMatchObject([{ field: 'spec.data.key' }]);
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test('a faulty schema does not pass in silence', () => {
  const schemas = [tempDir({ [FILE]: JSON.stringify({ properties: { spec: { type: 'Object' } } }) })];
  expect(validate([fileOf(pool({}))], { schemas }).findings).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('is faulty at properties.spec') },
  ]);
});

test('the setting names a folder from cdk8s.yaml, and its findings have a level of their own', async () => {
  const root = tempDir({
    'clusters/prod/a.yaml': yaml(pool({ size: 0 })),
    [`schemas/${FILE}`]: `\ufeff${SCHEMA}`,
    'cdk8s.yaml': yaml({
      fluxcdk: { schemas: 'schemas', rules: { 'catalogue-mismatch': 'error', 'unknown-kind': 'off' } },
    }),
  });
  expect(brief(await lint({ root }))).toEqual(['error catalogue-mismatch spec.size']);
});

test.each([
  [() => tempDir({ [FILE]: '{"type":' }), 'pool_v1.json is not JSON'],
  [() => tempDir({ [FILE]: '[]' }), 'is not a JSON schema'],
  [() => path.join(tempDir({}), 'absent'), 'is not a folder'],
  [() => '{{.ResourceKind}}.json', 'must be laid out as'],
  [() => 'http://127.0.0.1:1/schemas', 'add --network'],
])('a catalogue that cannot be used is refused: %#', (location, message) => {
  expect(() => validate([fileOf(pool({}))], { schemas: [location()] })).toThrow(message);
});

test('a URL is asked for just the kinds in use, and only a 404 means that it lacks one', async () => {
  const asked: (string | undefined)[] = [];
  const server = http.createServer(({ url }, response) => {
    asked.push(url);
    response.statusCode = url === `/full/${FILE}` ? 200 : url?.startsWith('/down') ? 503 : 404;
    response.end(SCHEMA);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = [fileOf(pool({ size: 0 }))];
  try {
    const schemas = [`${host}/empty/`, `${host}/full/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json`];
    expect(brief(await validateOnline(files, { schemas }))).toEqual(['warning catalogue-mismatch spec.size']);
    expect(asked).toEqual([`/empty/${FILE}`, `/full/${FILE}`]);
    await expect(validateOnline(files, { schemas: [`${host}/down`] })).rejects.toThrow('answered 503');
  } finally {
    server.close();
    server.closeAllConnections();
  }
});
