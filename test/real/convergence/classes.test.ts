import { startApiServer, type ApiServer } from '../../support/api-server';
import * as f from '../../unit/convergence/fleets';

let server: ApiServer;
beforeAll(async () => {
  server = await startApiServer();
  await server.request('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata: { name: 'default' } });
});
afterAll(() => server.stop());

const containers = [{ name: 'a', image: 'a:1' }];
const pod = (spec: object) => f.object('v1', 'Pod', 'default/a', { spec: { containers, ...spec } });
const deployment = (spec: object) => {
  const labels = { app: 'a' };
  const template = { metadata: { labels }, spec: { containers, ...spec } };
  return f.object('apps/v1', 'Deployment', 'default/a', { spec: { selector: { matchLabels: labels }, template } });
};
const claim = f.object('v1', 'PersistentVolumeClaim', 'default/a', {
  spec: { storageClassName: 'absent', accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});

test.each([
  ['a Pod of a missing priority class', pod({ priorityClassName: 'absent' }), 403],
  ['a Pod of a missing runtime class', pod({ runtimeClassName: 'absent' }), 403],
  ['a Pod of a system class', pod({ priorityClassName: 'system-cluster-critical' }), 201],
  ['a Pod of the other system class', pod({ priorityClassName: 'system-node-critical' }), 201],
  ['a Deployment of missing classes', deployment({ priorityClassName: 'absent', runtimeClassName: 'absent' }), 201],
  ['a claim of a missing storage class', claim, 201],
])('the proof knows whether admission refuses %s', async (_, object, status) => {
  const route = `${object.id.group ? '/apis/apps' : '/api'}/v1/namespaces/default/${object.id.kind.toLowerCase()}s`;
  const reply = await server.request('POST', `${route}?dryRun=All`, object.body);
  expect(reply).toMatchObject({ status });
  expect(f.lint([object]).some(({ message }) => message.includes('the API server refuses it'))).toBe(status === 403);
});
