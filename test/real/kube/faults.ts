import { once } from 'node:events';
import * as net from 'node:net';
import * as path from 'node:path';
import { apply, status, type ApplyOptions } from '../../../src';
import { kubeconfigFor, type ApiServer } from '../../support/api-server';
import { startFaultProxy, type Fault, type FaultProxy } from '../../support/fault-proxy';
import { tempDir } from '../../support/files';
import { fluxcdk } from '../../support/run';
import { actions, configMap, crd, deployment, namespace, object, stream } from './objects';

/** A port on loopback that was ours a moment ago, and on which nothing listens. */
async function closedPort(): Promise<number> {
  const listener = net.createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as net.AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

const fileWith = (text: string) => path.join(tempDir({ kubeconfig: text }), 'kubeconfig');

export function describeFaults(server: () => ApiServer): void {
  describe('apply through a faulty connection', () => {
    let proxy: FaultProxy;
    beforeEach(async () => void (proxy = await startFaultProxy(server())));
    afterEach(() => proxy.stop());
    const run = (objects: unknown[], options?: ApplyOptions) =>
      apply({ yaml: stream(...objects), kubeconfig: proxy.kubeconfig, ...options });
    const writes = () =>
      proxy.requests.filter(({ method }) => method !== 'GET').map(({ route }) => path.basename(route));

    test('waits for a built-in group that appears late, before it touches the stage', async () => {
      proxy.hidden.add('apps');
      const seen: string[][] = [];
      const result = await run([deployment('late/web'), configMap('late/settings'), namespace('late')], {
        onProgress: ({ type }) => type === 'waiting' && seen.push(writes()) === 6 && proxy.hidden.clear(),
      });
      expect(seen[5]).toEqual(['late']);
      expect(Object.values(actions(result))).toEqual(['created', 'created', 'created']);
    });

    test.each<Fault>([429, 500, 503, 'drop', 'drop-reply'])(
      'completes when each path first meets %s',
      async (fault) => {
        const name = `fault-${fault}`;
        const counts = new Map<string, number>();
        proxy.fault = ({ method, route }) => {
          counts.set(method + route, (counts.get(method + route) ?? 0) + 1);
          return counts.get(method + route) === 1 ? fault : undefined;
        };
        const group = `${name}.example.com`;
        const objects = [object(`${group}/v1`, 'Widget', `${name}/w`), configMap(`${name}/a`), configMap(`${name}/b`)];
        const result = await run([...objects, crd(group, 'Widget'), namespace(name)]);
        expect(result.error).toBeUndefined();
        expect(Object.values(actions(result))).toEqual(Array(5).fill('created'));
        expect(writes()).toHaveLength(10);
        expect((await server().request('GET', `/apis/${group}/v1/namespaces/${name}/widgets/w`)).status).toBe(200);
      },
    );

    test('sends what the server refuses only once, and never deletes', async () => {
      proxy.fault = ({ method, route }) => (method === 'PATCH' && route.endsWith('/denied') ? 403 : undefined);
      const result = await run([configMap('denied'), configMap('allowed'), configMap('absent/homeless')]);
      expect(Object.values(actions(result))).toEqual(['failed', 'created', 'failed']);
      expect(writes()).toEqual(['homeless', 'allowed', 'denied']);
      expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(['GET', 'PATCH']));
    });

    test('retries while a webhook is not up', async () => {
      const route = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
      const webhook = {
        name: 'down.example.com',
        clientConfig: { url: `https://127.0.0.1:${await closedPort()}` },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      };
      await server().request('POST', route, { metadata: { name: 'down' }, webhooks: [webhook] });
      const probe = () =>
        server().request('POST', '/api/v1/namespaces/default/configmaps?dryRun=All', configMap('probe'));
      while ((await probe()).status !== 500);

      const waits: string[] = [];
      const result = await run([configMap('hooked')], {
        onProgress: (event) =>
          void (event.type === 'waiting' && waits.push(event.message) && server().request('DELETE', `${route}/down`)),
      });
      expect(waits[0]).toContain('failed calling webhook "down.example.com"');
      expect(actions(result)).toEqual({ 'ConfigMap default/hooked': 'created' });
    });

    test('returns the change set when it is cancelled in the middle of a request', async () => {
      const controller = new AbortController();
      proxy.fault = ({ method, route }) =>
        method === 'PATCH' && route.endsWith('/stuck') ? (controller.abort(), 'hang') : undefined;
      const later = object('first.example.com/v1', 'Widget', 'cancelled/later');
      const { changes, error } = await run([namespace('cancelled'), configMap('cancelled/stuck'), later], {
        signal: controller.signal,
      });
      expect(error).toMatch(/^Cancelled\./);
      expect(changes).toMatchObject([
        { action: 'created' },
        { action: 'failed', message: expect.stringContaining('may or may not have been applied') },
        { action: 'skipped' },
      ]);
    });

    test('times out on a server that never answers', async () => {
      proxy.fault = () => 'hang';
      expect((await run([configMap('a')], { timeout: '1s' })).error).toMatch(/Timed out after 1s/);
    });

    test('names a server that cannot be reached', async () => {
      const url = `https://127.0.0.1:${await closedPort()}`;
      const options = { kubeconfig: fileWith(kubeconfigFor(url, 'unused')), timeout: '30s' };
      const message = new RegExp(`^Cannot use ${url} \\(context test\\): .*refused`);
      const [result] = await Promise.all([
        run([configMap('a')], options),
        expect(status(options)).rejects.toThrow(message),
      ]);
      expect(result).toMatchObject({
        ok: false,
        error: expect.stringMatching(message),
        changes: [{ action: 'skipped' }],
      });
    });

    test('does not retry a login that is refused, or guess at a context', async () => {
      const errorWith = async (options: ApplyOptions) => (await run([configMap('a')], options)).error;
      expect(await errorWith({ kubeconfig: fileWith(kubeconfigFor(server().url, 'wrong')) })).toContain(
        'must be logged in',
      );
      expect(await errorWith({ context: 'nope' })).toMatch(/^Cannot use the kubeconfig: .*nope/);
      expect(await errorWith({ context: '' })).toBe('The name of the context is empty.');
      const unchosen = kubeconfigFor(server().url, server().token).replace('"current-context":"test",', '');
      expect(await errorWith({ kubeconfig: fileWith(unchosen) })).toMatch(/^kubectl has no current context/);
    });

    test('says where to get kubectl when there is none', async () => {
      const options = { input: stream(configMap('a')), env: { PATH: tempDir() } };
      const ran = await fluxcdk(['apply', '-', '--kubeconfig', proxy.kubeconfig], options);
      expect(ran).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringMatching(/^error: This needs `kubectl`.*https:/),
      });
    });
  });
}
