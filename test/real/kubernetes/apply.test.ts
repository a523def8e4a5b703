import type { JsonObject } from '../../../src/core/json';
import { bundledKinds } from '../../../src/kubernetes/bundled';
import { validateObject } from '../../../src/kubernetes/validate';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { installCrds, routeOf, sampleCrd, sampleOf, type Served } from '../../support/schema-differential';

const text = { type: 'string' };
const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const open = { 'x-kubernetes-preserve-unknown-fields': true };

let server: ApiServer;
let sample: Served;

beforeAll(async () => {
  server = await startApiServer();
  const spec = object({
    text,
    defaulted: { ...text, default: 'a' },
    nullable: { ...text, nullable: true },
    untyped: open,
    values: object({}, open),
    map: { type: 'object', additionalProperties: text },
    embedded: object({}, { ...open, 'x-kubernetes-embedded-resource': true }),
  });
  sample = (await installCrds(server, [sampleCrd(object({ spec, status: object({ text }) }), { status: {} })]))[0]!;
});
afterAll(() => server?.stop());

/** Everything here passes a create. */
async function expectVerdict({ definition, version }: Served, route: string, body: JsonObject, isValid: boolean) {
  const reply = await server.request(
    'PATCH',
    `${route}/sample?dryRun=All&fieldManager=test`,
    body,
    'application/apply-patch+yaml',
  );
  expect(reply.status === 201).toBe(isValid);
  expect(validateObject(body, definition, version, [], 'apply')).toHaveLength(isValid ? 0 : 1);
  expect(validateObject(body, definition, version)).toEqual([]);
}

test.each([
  [{ spec: null }, false],
  [{ spec: { text: null } }, false],
  [{ spec: { values: null } }, false],
  [{ spec: { map: { a: null } } }, false],
  [{ spec: { defaulted: null, nullable: null, untyped: null, values: { a: null } } }, true],
  [{ spec: { embedded: { apiVersion: 'v1', kind: 'Pod', metadata: { creationTimestamp: null } } } }, true],
  [{ metadata: { name: 'sample', creationTimestamp: null, labels: null }, status: null }, true],
  [{ status: { text: null } }, true],
])('server-side apply of a custom resource with %j passes: %s', async (fields, isValid) => {
  await expectVerdict(sample, routeOf(sample), sampleOf(sample, fields), isValid);
});

test.each([
  [{ env: [{ name: 'A' }, { name: 'A', value: 'b' }] }, false],
  [{ ports: [{ containerPort: 53 }, { containerPort: 53, protocol: 'TCP' }] }, false],
  [{ ports: [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }] }, true],
  [{ args: ['a', 'a'], env: null }, true],
])('server-side apply of a container with %j passes: %s', async (fields, isValid) => {
  const definition = bundledKinds().find(({ kind }) => kind === 'Pod')!;
  const body = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'sample' },
    spec: { containers: [{ name: 'a', image: 'a', ...fields }] },
  };
  await expectVerdict(
    { definition, version: definition.versions[0]! },
    '/api/v1/namespaces/default/pods',
    body as JsonObject,
    isValid,
  );
});
