import { formatField } from '../../../../src/core/json';
import { defineChart } from '../../../../src/cdk/resource/chart-definition';
import { valueProblems } from '../../../support/helm';

const closed = (properties: object, more: object = {}) => ({
  type: 'object',
  additionalProperties: false,
  properties,
  ...more,
});
const chartOf = (tree: object) =>
  defineChart({ name: 'a', version: '1.0.0', apis: [] }, JSON.stringify({ subcharts: [], ...tree }));

const chart = chartOf({
  defaults: { replicas: 1, host: 'a', limits: { cpu: '1' } },
  schema: closed(
    {
      replicas: { type: 'integer', minimum: 0 },
      host: { type: 'string', pattern: '^(?i)[a-z]+$' },
      limits: closed({ cpu: { type: 'string' }, memory: { type: 'string' } }),
      mode: { enum: ['a', 'b'] },
      ports: { type: 'array', items: { anyOf: [{ type: 'integer' }, closed({ number: { type: 'integer' } })] } },
      tls: { if: { properties: { on: { const: true } } }, ...JSON.parse('{ "then": { "required": ["key"] } }') },
    },
    { required: ['host'] },
  ),
});

const summary = (...args: Parameters<typeof valueProblems>) =>
  valueProblems(...args).map(({ severity, field = [] }) => `${severity} ${formatField(field)}`);
const valuesFrom = [{ kind: 'Secret', name: 'a' }];

it.each([{}, { replicas: 9007199254740993n, host: 'ABC' }, { limits: null }, { limits: { cpu: null } }])(
  'passes good values, in which null deletes a default (%#)',
  (values) => expect(summary(chart, { values })).toEqual([]),
);

it.each([
  [{ replicas: 'hunter2' }, 'The value replicas must be of type integer, not string.'],
  [{ mode: 'hunter2' }, 'The value mode must be one of "a", "b".'],
  [{ host: null }, 'The value host is required, and null deletes its default.'],
  [{ limits: { memory: null } }, 'The value limits.memory must be of type string, not null.'],
  [{ ports: [80, { number: 'hunter2' }] }, 'The value ports[1].number must be of type integer, not string.'],
  [{ tls: { on: true } }, 'The value tls.key is required.'],
])('refuses %j once, without quoting a value', (values, message) => {
  expect(valueProblems(chart, { values })).toMatchObject([
    { severity: 'error', message: `${message} Helm would refuse the release.` },
  ]);
});

it('suggests the key that was meant', () => {
  expect(valueProblems(chart, { values: { replicsa: 2 } })).toMatchObject([
    { field: ['spec', 'values', 'replicsa'], hint: expect.stringContaining('replicas') },
  ]);
});

it('lets valuesFrom supply what is missing, but not excuse what is wrong', () => {
  expect(summary(chart, { valuesFrom, values: { tls: { on: true } } })).toEqual([]);
  expect(summary(chart, { valuesFrom, values: { replicas: -1 } })).toEqual(['error spec.values.replicas']);
  const replacing = [{ ...valuesFrom[0], targetPath: 'limits.cpu' }];
  expect(summary(chart, { valuesFrom: replacing, values: { limits: { cpu: 1 } } })).toEqual([
    'warning spec.values.limits.cpu',
  ]);
});

it('does not blame a value that is not known yet, only its key', () => {
  const unknown = ['replicas', 'other'].map((key) => ['spec', 'values', key]);
  expect(summary(chart, { values: { replicas: '${N}', other: '${N}' } }, { unknown })).toEqual([
    'error spec.values.other',
  ]);
});

it('follows disableSchemaValidation', () => {
  const [values, off] = [{ replicas: -1 }, { disableSchemaValidation: true }];
  expect(summary(chart, { values, install: off })).toEqual(['warning spec.values.replicas']);
  expect(summary(chart, { values, install: off, upgrade: off })).toEqual([]);
});

it('checks a subchart only while it is turned on', () => {
  const schema = { properties: { size: { type: 'integer' } } };
  const db = { key: 'db', conditions: ['db.enabled'], tags: [], defaults: { enabled: false }, schema, subcharts: [] };
  const parent = chartOf({ defaults: {}, subcharts: [db] });
  expect(summary(parent, { values: { db: { size: 'a' } } })).toEqual([]);
  expect(summary(parent, { values: { db: { size: 'a', enabled: true } } })).toEqual(['error spec.values.db.size']);
});

it('warns when the schema itself is broken', () => {
  expect(valueProblems(chartOf({ defaults: {}, schema: { pattern: '(' } }), {})).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('schema cannot be used') },
  ]);
});
