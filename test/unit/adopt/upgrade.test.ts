import { upgradeObject } from '../../../src/flux/upgrade';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';

function upgrade(apiVersion: string, kind: string, spec: JsonObject) {
  const result = upgradeObject(
    manifestOf({ apiVersion, kind, metadata: { name: 'web', namespace: 'ops' }, spec }, NO_ORIGIN),
  );
  return {
    ...result,
    specs: result.objects.map(({ body }) => body.spec as any),
    versions: result.objects.map(({ version }) => version),
  };
}

test('a Kustomization gets one list of patches, and health checks of served versions', () => {
  const { specs, versions } = upgrade('kustomize.toolkit.fluxcd.io/v1beta1', 'Kustomization', {
    validation: 'client',
    patchesStrategicMerge: [{ kind: 'Service' }],
    patchesJson6902: [{ target: { kind: 'Pod' }, patch: [{ op: 'remove', path: '/a' }] }],
    healthChecks: [{ apiVersion: 'helm.toolkit.fluxcd.io/v2beta1', kind: 'HelmRelease', name: 'a' }],
  });
  expect(versions).toEqual(['v1']);
  expect(specs[0]).toEqual({
    patches: [{ patch: 'kind: Service\n' }, { target: { kind: 'Pod' }, patch: '- op: remove\n  path: /a\n' }],
    healthChecks: [{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'a' }],
  });
});

test("a release's valuesFile goes first", () => {
  const chart = { spec: { valuesFile: 'a.yaml', valuesFiles: ['b.yaml'], sourceRef: { name: 'r' } } };
  expect(upgrade('helm.toolkit.fluxcd.io/v2beta1', 'HelmRelease', { chart }).specs[0].chart.spec).toEqual({
    valuesFiles: ['a.yaml', 'b.yaml'],
    sourceRef: { kind: 'HelmRepository', name: 'r' },
  });
});

test('a commit template uses .Changed, or is listed', () => {
  const of = (messageTemplate: string) =>
    upgrade('image.toolkit.fluxcd.io/v1beta1', 'ImageUpdateAutomation', { git: { commit: { messageTemplate } } });
  expect(of('{{range .Updated.Images}}{{println .}}{{end}}').specs[0].git.commit.messageTemplate).toBe(
    '{{range .Changed.Changes}}{{println .NewValue}}{{end}}',
  );
  expect(of('{{len .Updated.Images}}').losses).toHaveLength(1);
});

test('the newest version is left alone', () => {
  expect(upgrade('source.toolkit.fluxcd.io/v1', 'Bucket', {}).changes).toEqual([]);
});

test("Flux v1's release becomes a source, and a release that finds the existing one", () => {
  const { specs, losses, objects } = upgrade('helm.fluxcd.io/v1', 'HelmRelease', {
    chart: { git: 'git@example.com:org/charts', path: 'charts/web', secretRef: { name: 'key' }, skipDepUpdate: true },
    targetNamespace: 'shop',
    timeout: 90,
    rollback: { enable: true, retry: true },
    valueFileSecrets: [{ name: 'first' }],
    valuesFrom: [
      { configMapKeyRef: { name: 'second', key: 'v.yaml' } },
      { externalSourceRef: { url: 'https://example.com' } },
    ],
    values: { a: null },
  });
  expect(objects.map(({ key }) => key)).toEqual([
    'GitRepository.source.toolkit.fluxcd.io ops/web',
    'HelmRelease.helm.toolkit.fluxcd.io ops/web',
  ]);
  expect(specs).toEqual([
    { interval: '10m', url: 'ssh://git@example.com/org/charts', ref: { branch: 'master' }, secretRef: { name: 'key' } },
    {
      interval: '10m',
      chart: {
        spec: { chart: 'charts/web', reconcileStrategy: 'Revision', sourceRef: { kind: 'GitRepository', name: 'web' } },
      },
      releaseName: 'ops-shop-web',
      targetNamespace: 'shop',
      storageNamespace: 'shop',
      timeout: '90s',
      maxHistory: 10,
      upgrade: { remediation: { remediateLastFailure: true, retries: 5 } },
      rollback: { disableWait: true },
      valuesFrom: [
        { kind: 'Secret', name: 'first' },
        { kind: 'ConfigMap', name: 'second', valuesKey: 'v.yaml' },
      ],
      values: { a: null },
    },
  ]);
  expect(losses.join()).toMatch(/externalSourceRef has no equivalent.*skipDepUpdate has no equivalent/);
});
