import { apply, type ApplyOptions } from '../../../src';
import type { ApiServer } from '../../support/api-server';
import { tempDir } from '../../support/files';
import { fluxcdk, output } from '../../support/run';
import { actions, configMap, crd, deployment, namespace, object, stream } from './objects';

const MERGE = 'application/merge-patch+json';

export function describeApply(server: () => ApiServer): void {
  const run = (objects: unknown[], options?: ApplyOptions) =>
    apply({ yaml: stream(...objects), kubeconfig: server().kubeconfig, ...options });
  const live = async (route: string) => (await server().request('GET', route)).body;
  const exists = async (route: string) => (await server().request('GET', route)).status === 200;

  describe('apply', () => {
    test('takes a custom resource before its CRD and namespace, and a second run changes nothing', async () => {
      const widget = (size: number) => object('first.example.com/v1', 'Widget', 'first/w', { spec: { size } });
      const secret = (a: string) => object('v1', 'Secret', 'first/s', { stringData: { a } });
      const rest = [configMap('bare'), deployment('first/web'), crd('first.example.com', 'Widget'), namespace('first')];
      const events: string[] = [];
      const first = await run([widget(1), secret('one'), ...rest], { onProgress: ({ type }) => events.push(type) });
      expect(first).toMatchObject({ ok: true, context: { name: 'test', server: server().url } });
      expect(events[0]).toBe('context');
      expect(Object.entries(actions(first))).toEqual([
        ['Namespace first', 'created'],
        ['CustomResourceDefinition.apiextensions.k8s.io widgets.first.example.com', 'created'],
        ['ConfigMap default/bare', 'created'],
        ['Secret first/s', 'created'],
        ['Deployment.apps first/web', 'created'],
        ['Widget.first.example.com first/w', 'created'],
      ]);

      const routes = [
        '/apis/first.example.com/v1/namespaces/first/widgets/w',
        '/apis/apps/v1/namespaces/first/deployments/web',
      ];
      const before = await Promise.all(routes.map(live));
      const second = await run([widget(1), secret('one'), ...rest]);
      expect(new Set(Object.values(actions(second)))).toEqual(new Set(['unchanged']));
      expect(await Promise.all(routes.map(live))).toEqual(before);

      expect(actions(await run([widget(2), secret('two'), configMap('bare')]))).toEqual({
        'ConfigMap default/bare': 'unchanged',
        'Secret first/s': 'configured',
        'Widget.first.example.com first/w': 'configured',
      });
      expect(await exists(routes[1]!)).toBe(true);
    });

    test("delivers a NetworkPolicy's from, a LimitRange's default and a 64-bit integer intact", async () => {
      const ingress = [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }, { ipBlock: { cidr: '10.0.0.0/8' } }] }];
      const limit = { type: 'Container', default: { cpu: '500m' }, defaultRequest: { cpu: '100m' } };
      const yaml = stream(
        object('networking.k8s.io/v1', 'NetworkPolicy', 'intact/p', { spec: { podSelector: {}, ingress } }),
        object('v1', 'LimitRange', 'intact/l', { spec: { limits: [limit] } }),
        object('first.example.com/v1', 'Widget', 'intact/w', { spec: { size: 'BIG' } }),
        crd('first.example.com', 'Widget'),
        namespace('intact'),
      ).replace('"BIG"', '9007199254740993');
      expect((await run([], { yaml })).error).toBeUndefined();
      expect((await live('/apis/networking.k8s.io/v1/namespaces/intact/networkpolicies/p')).spec.ingress).toEqual(
        ingress,
      );
      expect((await live('/api/v1/namespaces/intact/limitranges/l')).spec.limits).toEqual([limit]);
      const read = [
        'get',
        '--raw=/apis/first.example.com/v1/namespaces/intact/widgets/w',
        `--kubeconfig=${server().kubeconfig}`,
      ];
      expect(await output('kubectl', read)).toContain('"size":9007199254740993');
    });

    test('gives each failure to its own object, keeps the rest of the stage and skips later ones', async () => {
      const result = await run([
        configMap('default/twin'),
        configMap('absent/twin'),
        configMap('gone/other'),
        configMap('default/fine'),
        object('first.example.com/v1', 'Widget', 'default/late'),
      ]);
      expect(result.error).toBe('2 objects failed in the stage "built-in objects".');
      expect(result.changes.map(({ object: id, action, message }) => [id.namespace, id.name, action, message])).toEqual(
        [
          ['absent', 'twin', 'failed', 'namespaces "absent" not found'],
          ['default', 'fine', 'created', undefined],
          ['default', 'twin', 'created', undefined],
          ['gone', 'other', 'failed', 'namespaces "gone" not found'],
          ['default', 'late', 'skipped', undefined],
        ],
      );
    });

    test('reports a field conflict, and takes the field over when forced', async () => {
      const route = '/api/v1/namespaces/default/configmaps';
      await server().request('POST', `${route}?fieldManager=someone`, configMap('owned', { a: 'theirs', b: 'theirs' }));
      const objects = [configMap('owned', { a: 'ours', b: 'ours' }), configMap('free')];
      const [free, owned] = (await run(objects)).changes;
      expect(free?.action).toBe('created');
      expect(owned?.message).toMatch(
        /^Apply failed with 2 conflicts.*"someone"[^]*\.data\.a\n.*\.data\.b\n.*--force-conflicts\.$/,
      );
      expect((await live(`${route}/owned`)).data.a).toBe('theirs');
      expect(actions(await run(objects, { forceConflicts: true }))['ConfigMap default/owned']).toBe('configured');
      expect((await live(`${route}/owned`)).data.a).toBe('ours');
    });

    test('leaves its fields with a manager that Flux takes over, also those that 0.1.0 applied', async () => {
      const route = (name: string) => `/api/v1/namespaces/default/configmaps/${name}`;
      const applyAs = (manager: string, name: string, data: object) =>
        server().request(
          'PATCH',
          `${route(name)}?fieldManager=${manager}`,
          configMap(name, data),
          'application/apply-patch+yaml',
        );
      const managers = async (name: string) =>
        (await live(route(name))).metadata.managedFields.map(({ manager }: any) => manager).sort();
      await applyAs('another', 'old-shared', { theirs: 'kept' });
      for (const name of ['old', 'old-same', 'old-shared']) await applyAs('fluxcdk', name, { a: 'b', debug: 'on' });
      const objects = [
        configMap('fresh'),
        configMap('old', { a: 'new' }),
        configMap('old-same', { a: 'b', debug: 'on' }),
        configMap('old-shared'),
      ];
      const expected = ['created', 'configured', 'unchanged', 'configured'];

      expect(Object.values(actions(await run(objects, { dryRun: true })))).toEqual(expected);
      expect(await managers('old')).toEqual(['fluxcdk']);
      expect(Object.values(actions(await run(objects)))).toEqual(expected);
      for (const name of ['fresh', 'old', 'old-same']) expect(await managers(name)).toEqual(['kubectl-fluxcdk']);
      expect(await managers('old-shared')).toEqual(['another', 'kubectl-fluxcdk']);
      expect((await live(route('old'))).data).toEqual({ a: 'new' });
      expect((await live(route('old-shared'))).data).toEqual({ a: 'b', theirs: 'kept' });
    });

    test('changes nothing in a dry run, and says what it could not check', async () => {
      await run([configMap('same'), configMap('edited')]);
      const revision = async () =>
        (await live('/api/v1/namespaces/default/configmaps/edited')).metadata.resourceVersion;
      const before = await revision();
      const result = await run(
        [
          namespace('dry'),
          crd('dry.example.com', 'Widget'),
          object('dry.example.com/v1', 'Widget', 'default/w'),
          object('v1', 'Secret', 'dry/inside', { stringData: { database: 'dry' } }),
          configMap('same'),
          configMap('edited', { a: 'c' }),
          configMap('nowhere/lost'),
        ],
        { dryRun: true },
      );
      expect(result.changes.map(({ object: id, action, message }) => [id.name, action, message])).toEqual([
        ['dry', 'created', undefined],
        ['widgets.dry.example.com', 'created', undefined],
        ['edited', 'configured', undefined],
        ['same', 'unchanged', undefined],
        ['lost', 'failed', 'namespaces "nowhere" not found'],
        ['inside', 'unchecked', 'It needs the namespace dry, which a dry run does not create.'],
        ['w', 'unchecked', 'dry.example.com/v1 Widget is not served until its CRD is really applied.'],
      ]);
      expect(await revision()).toBe(before);
      expect([await exists('/api/v1/namespaces/dry'), await exists('/apis/dry.example.com')]).toEqual([false, false]);
    });

    test('applies nothing when an object is invalid', async () => {
      const misspelt = deployment('never/web');
      misspelt.spec.replica = 2;
      const result = await run([namespace('never'), misspelt]);
      expect(result.findings).toMatchObject([{ rule: 'unknown-field', severity: 'error', field: 'spec.replica' }]);
      expect(result.error).toBe('Nothing was applied: the manifests have 1 error.');
      expect(await exists('/api/v1/namespaces/never')).toBe(false);
    });

    test('has the server refuse an unknown field of a kind whose schema only the cluster knows', async () => {
      const spec = { type: 'object', properties: { size: { type: 'integer' } } };
      await run([crd('strict.example.com', 'Widget', ['v1'], { type: 'object', properties: { spec } })]);
      const widget = (name: string, rest: object) => object('strict.example.com/v1', 'Widget', name, rest);
      const { changes } = await run([widget('a', { spec: { sise: 1 } }), widget('b', { metadata: { lables: {} } })], {
        rules: { 'unknown-field': 'off' },
      });
      expect(changes).toMatchObject([
        { action: 'failed', message: expect.stringContaining('.spec.sise: field not declared') },
        { action: 'failed', message: expect.stringContaining('.metadata.lables: field not declared') },
      ]);
    });

    test('lets a cluster with a newer Flux overrule the bundled schemas', async () => {
      const group = 'source.extensions.fluxcd.io';
      await run([crd(group, 'ArtifactGenerator', ['v1beta1', 'v9'])]);
      const result = await run([
        namespace('newer'),
        object(`${group}/v1beta1`, 'ArtifactGenerator', 'newer/field', { spec: { novelty: true } }),
        object(`${group}/v9`, 'ArtifactGenerator', 'newer/version'),
      ]);
      expect(result.error).toBeUndefined();
      expect(result.findings).toContainEqual(expect.objectContaining({ severity: 'warning', field: 'spec.novelty' }));
      expect((await live(`/apis/${group}/v1beta1/namespaces/newer/artifactgenerators/field`)).spec).toEqual({
        novelty: true,
      });
      await server().request(
        'DELETE',
        `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/artifactgenerators.${group}`,
      );
    });

    test("keeps a Secret's values out of what the server says about it", async () => {
      const secrets = [
        object('v1', 'Secret', 'number', { stringData: { pin: 48151623 } }),
        object('v1', 'Secret', 'text', { stringData: 'correct-horse' }),
        object('v1', 'Secret', 'list', { data: { key: ['battery-staple'] } }),
      ];
      for (const rules of [undefined, { 'invalid-value': 'off' } as const]) {
        const result = await run(secrets, { rules });
        expect(result.ok).toBe(false);
        expect(JSON.stringify(result)).toContain('got ***');
        expect(JSON.stringify(result)).not.toMatch(/48151623|correct-horse|battery-staple/);
      }
    });

    test('applies what a chart or an operator needs first, then what uses the API that it brings', async () => {
      const install = () =>
        server().request(
          'POST',
          '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
          crd('a.example.com', 'Issuer'),
        );
      const result = await run(
        [object('a.example.com/v1', 'Issuer', 'own'), object('first.example.com/v1', 'Widget', 'operator')],
        {
          onProgress: (event) => void (event.type === 'change' && event.change.object.name === 'operator' && install()),
        },
      );
      expect(actions(result)).toEqual({
        'Issuer.a.example.com default/own': 'created',
        'Widget.first.example.com default/operator': 'created',
      });
    });

    test('says which API never came and which versions are served', async () => {
      await run([crd('old.example.com', 'Widget', ['v1', 'v1beta1'])]);
      const controller = new AbortController();
      const result = await run([object('old.example.com/v2', 'Widget', 'w')], {
        signal: controller.signal,
        onProgress: ({ type }) => type === 'waiting' && controller.abort(),
      });
      const message =
        'The server does not serve old.example.com/v2 Widget; Widget.old.example.com is served as v1, v1beta1.';
      expect(result).toMatchObject({
        ok: false,
        error: `Cancelled.\n  ${message}`,
        changes: [{ action: 'failed', message }],
      });
    });

    test('applies the rest while an aggregated API is down, and says why that one is missing', async () => {
      const spec = { group: 'agg.example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 };
      const service = { namespace: 'default', name: 'absent' };
      const controller = new AbortController();
      const result = await run(
        [
          object('agg.example.com/v1', 'Metric', 'm'),
          object('first.example.com/v1', 'Widget', 'beside'),
          object('apiregistration.k8s.io/v1', 'APIService', 'v1.agg.example.com', { spec: { ...spec, service } }),
        ],
        {
          signal: controller.signal,
          onProgress: (event) =>
            event.type === 'waiting' && event.message.includes('last answer') && controller.abort(),
        },
      );
      await server().request('DELETE', '/apis/apiregistration.k8s.io/v1/apiservices/v1.agg.example.com');
      expect(Object.values(actions(result))).toEqual(['created', 'failed', 'created']);
      expect(result.error).toMatch(/does not serve agg\.example\.com\/v1 Metric.*unable to handle the request/);
    });

    test('stops at a CRD whose names are refused', async () => {
      const rival = crd('first.example.com', 'Widget');
      rival.metadata.name = `${(rival.spec.names.plural = 'rivals')}.first.example.com`;
      const result = await run([rival]);
      expect(result.error).toMatch(/^This will not become ready:\n.*rivals\.first\.example\.com: .*already in use/);
    });

    test('waits for readiness, and ends at once on a stall', async () => {
      const route = '/apis/apps/v1/namespaces/default/deployments/awaited/status';
      const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      const waits: string[] = [];
      const result = await run([deployment('awaited')], {
        wait: true,
        onProgress: (event) =>
          void (
            event.type === 'waiting' &&
            waits.push(event.message) &&
            server().request('PATCH', route, { status }, MERGE)
          ),
      });
      expect(waits[0]).toBe('Deployment.apps default/awaited: No controller has seen it yet');
      expect(result).toMatchObject({ ok: true, changes: [{ action: 'created', readiness: { state: 'ready' } }] });

      const conditions = [
        { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', message: 'too slow' },
      ];
      await server().request('PATCH', route, { status: { conditions } }, MERGE);
      expect((await run([deployment('awaited')], { wait: true })).error).toContain(
        'ProgressDeadlineExceeded: too slow',
      );
    });

    test("applies a layer's folder and standard input from the command line", async () => {
      const cwd = tempDir({
        'layer/kustomization.yaml':
          'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [manifests.yaml]\n',
        'layer/manifests.yaml': stream(configMap('cli/a'), configMap('void/b')),
      });
      const args = ['apply', 'layer', '-', '--kubeconfig', server().kubeconfig, '--context', 'test'];
      const { status, stdout, stderr } = await fluxcdk(args, { cwd, input: stream(namespace('cli')) });
      expect(stderr.split('\n')[0]).toBe(`Applying to context test (${server().url})`);
      expect(stdout).toBe(
        'created     Namespace cli\ncreated     ConfigMap cli/a\nfailed      ConfigMap void/b\n' +
          '            namespaces "void" not found\n2 created, 1 failed.\n',
      );
      expect(status).toBe(1);
    });
  });
}
