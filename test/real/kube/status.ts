import * as path from 'node:path';
import { apply, status } from '../../../src';
import { formatId, formatKind } from '../../../src/core/identity';
import { kubeconfigFor, type ApiServer } from '../../support/api-server';
import { tempDir } from '../../support/files';
import { fluxcdk, output } from '../../support/run';
import { crd, namespace, object, stream } from './objects';

const SOURCE = 'source.toolkit.fluxcd.io/v1';
const KUSTOMIZE = 'kustomize.toolkit.fluxcd.io/v1';
const HELM = 'helm.toolkit.fluxcd.io/v2';

function condition(type: string, value: string, reason: string, message: string) {
  return { type, status: value, reason, message, lastTransitionTime: '2025-01-01T00:00:00Z' };
}

export function describeStatus(server: () => ApiServer): void {
  describe('status', () => {
    const report = async (api: string, plural: string, name: string, fields: object) => {
      const route = `/apis/${api}/namespaces/shop/${plural}/${name}/status`;
      const body = { status: { observedGeneration: 1, ...fields } };
      expect((await server().request('PATCH', route, body, 'application/merge-patch+json')).status).toBe(200);
    };

    beforeAll(async () => {
      const { kubeconfig } = server();
      const components = '--components=source-controller,kustomize-controller,helm-controller';
      const install = await output('flux', ['install', '--export', components, `--kubeconfig=${kubeconfig}`]);
      const sourceRef = { kind: 'GitRepository', name: 'repo' };
      const layer = (name: string, rest = {}) =>
        object(KUSTOMIZE, 'Kustomization', `shop/${name}`, {
          spec: { interval: '1m', prune: true, sourceRef, ...rest },
        });
      const labels = { 'kustomize.toolkit.fluxcd.io/name': 'infra', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' };
      const objects = stream(
        namespace('shop'),
        object(SOURCE, 'GitRepository', 'shop/repo', { spec: { interval: '1m', url: 'https://example.com/repo' } }),
        layer('apps', { dependsOn: [{ name: 'infra' }] }),
        layer('infra', { wait: true }),
        object(HELM, 'HelmRelease', 'shop/db', {
          metadata: { labels },
          spec: {
            interval: '1m',
            chart: { spec: { chart: './db', sourceRef } },
            values: { password: 'correct-horse' },
          },
        }),
        crd('a.vendor.example.com', 'HelmRelease'),
        object('a.vendor.example.com/v1', 'HelmRelease', 'shop/impostor'),
      );
      expect((await apply({ yaml: `${install}\n---\n${objects}`, kubeconfig })).error).toBeUndefined();

      const ready = condition('Ready', 'True', 'Succeeded', 'stored');
      const artifact = {
        revision: `main@sha1:${'ab'.repeat(20)}`,
        path: 'p',
        url: 'u',
        digest: 'sha256:a',
        lastUpdateTime: ready.lastTransitionTime,
      };
      await report(SOURCE, 'gitrepositories', 'repo', {
        artifact,
        conditions: [ready, condition('MoonAligned', 'False', 'Waxing', 'not yet')],
      });
      await report(KUSTOMIZE, 'kustomizations', 'apps', {
        conditions: [condition('Ready', 'False', 'DependencyNotReady', 'infra is not ready')],
      });
      await report(KUSTOMIZE, 'kustomizations', 'infra', {
        conditions: [condition('Ready', 'False', 'HealthCheckFailed', 'timeout')],
      });
      await report(HELM, 'helmreleases', 'db', {
        conditions: [condition('Ready', 'False', 'InstallFailed', 'no disk')],
      });
    });

    test("shows only Flux's HelmRelease, the root cause first, and a made-up condition", async () => {
      const ran = await fluxcdk(['status', '--kubeconfig', server().kubeconfig]);
      expect(ran.stdout.replace(/\d+[sm]$/gm, '9s').split('\n')).toEqual([
        'Root cause: HelmRelease.helm.toolkit.fluxcd.io shop/db',
        '  InstallFailed: no disk',
        '  blocks Kustomization.kustomize.toolkit.fluxcd.io shop/infra',
        '  blocks Kustomization.kustomize.toolkit.fluxcd.io shop/apps',
        '',
        'OBJECT                                                STATE    REVISION            AGE',
        'Kustomization.kustomize.toolkit.fluxcd.io shop/infra  failing  -                   9s',
        '│  HealthCheckFailed: timeout',
        '└─ HelmRelease.helm.toolkit.fluxcd.io shop/db         failing  -                   9s',
        '      InstallFailed: no disk',
        'Kustomization.kustomize.toolkit.fluxcd.io shop/apps   failing  -                   9s',
        '   DependencyNotReady: infra is not ready',
        'GitRepository.source.toolkit.fluxcd.io shop/repo      ready    main@sha1:abababab  9s',
        '   MoonAligned=False Waxing: not yet',
        '',
        '1 of 4 objects ready in context test.',
        '',
      ]);
      expect(ran.status).toBe(1);
    });

    test('exits with 0 once all is ready, and prints no Helm values', async () => {
      const conditions = [condition('Ready', 'True', 'Succeeded', 'done')];
      for (const name of ['apps', 'infra']) await report(KUSTOMIZE, 'kustomizations', name, { conditions });
      await report(HELM, 'helmreleases', 'db', { conditions });
      const ran = await fluxcdk(['status', '--kubeconfig', server().kubeconfig, '--format', 'json']);
      expect(JSON.parse(ran.stdout)).toMatchObject({ ready: true, rootCauses: [], hidden: [], objects: { length: 4 } });
      expect(ran.stdout).not.toMatch(/impostor|correct-horse|image\.toolkit/);
      expect(ran.status).toBe(0);
    });

    test('reads each kind in a version that serves it, whatever its group prefers', async () => {
      const group = 'notification.toolkit.fluxcd.io';
      const yaml = stream(
        crd(group, 'Beacon', ['v1']),
        crd(group, 'Siren', ['v1beta7']),
        object(`${group}/v1beta7`, 'Siren', 'default/s'),
      );
      expect((await apply({ yaml, kubeconfig: server().kubeconfig })).error).toBeUndefined();
      const { objects } = await status({ kubeconfig: server().kubeconfig, namespace: 'default' });
      expect(objects).toMatchObject([{ object: { group, kind: 'Siren' }, version: 'v1beta7' }]);
    });

    test('names the kinds that RBAC hides, and lists the rest', async () => {
      const rbac = 'rbac.authorization.k8s.io';
      const yaml = stream(
        object('v1', 'ServiceAccount', 'shop/reader'),
        object(`${rbac}/v1`, 'Role', 'shop/reader', {
          rules: [{ apiGroups: ['helm.toolkit.fluxcd.io'], resources: ['*'], verbs: ['list'] }],
        }),
        object(`${rbac}/v1`, 'RoleBinding', 'shop/reader', {
          roleRef: { apiGroup: rbac, kind: 'Role', name: 'reader' },
          subjects: [{ kind: 'ServiceAccount', name: 'reader', namespace: 'shop' }],
        }),
      );
      await apply({ yaml, kubeconfig: server().kubeconfig });
      const { body } = await server().request('POST', '/api/v1/namespaces/shop/serviceaccounts/reader/token', {
        spec: {},
      });
      const kubeconfig = path.join(tempDir({ config: kubeconfigFor(server().url, body.status.token) }), 'config');

      const tenant = await status({ kubeconfig, namespace: 'shop' });
      expect(tenant.objects.map((entry) => formatId(entry.object))).toEqual([
        'HelmRelease.helm.toolkit.fluxcd.io shop/db',
      ]);
      expect(tenant.hidden.map(formatKind)).toContain('Kustomization.kustomize.toolkit.fluxcd.io');
      expect(tenant.ready).toBe(true);
      expect(await status({ kubeconfig })).toMatchObject({ ready: false, kinds: [], objects: [] });
    });

    test("rejects with the signal's reason", async () => {
      const signal = AbortSignal.abort(new Error('enough'));
      await expect(status({ kubeconfig: server().kubeconfig, signal })).rejects.toThrow('enough');
    });
  });
}
