import fc from 'fast-check';
import * as path from 'node:path';
import { apply } from '../../../src';
import { formatId } from '../../../src/core/identity';
import { emitDocument } from '../../../src/core/yaml/emit';
import { readManifestPaths, readManifests } from '../../../src/core/yaml/manifests';
import { deployment, namespace, object } from '../../real/kube/objects';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { corpus, tempDir } from '../../support/files';
import { output, run } from '../../support/run';

const SEEDS = Array.from({ length: process.env.FLUXCDK_FULL ? 20 : 1 }, (_, index) => index + 1);
const VENDORS = ['cert-manager', 'flagger', 'gateway-api', 'sealed-secrets', 'traefik'];

const sourceRef = { kind: 'GitRepository', name: 'repo' };
const OWN = [
  namespace('shop'),
  namespace('edge'),
  deployment('shop/web'),
  object('cert-manager.io/v1', 'ClusterIssuer', 'self-signed', { spec: { selfSigned: {} } }),
  object('cert-manager.io/v1', 'Certificate', 'edge/web', {
    spec: { secretName: 'web', dnsNames: ['example.com'], issuerRef: { kind: 'ClusterIssuer', name: 'self-signed' } },
  }),
  object('gateway.networking.k8s.io/v1', 'GatewayClass', 'edge', { spec: { controllerName: 'example.com/gateway' } }),
  object('gateway.networking.k8s.io/v1', 'Gateway', 'edge/web', {
    spec: { gatewayClassName: 'edge', listeners: [{ name: 'http', protocol: 'HTTP', port: 80 }] },
  }),
  object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop/web', {
    spec: { parentRefs: [{ name: 'web', namespace: 'edge' }] },
  }),
  object('traefik.io/v1alpha1', 'Middleware', 'edge/compress', { spec: { compress: {} } }),
  object('bitnami.com/v1alpha1', 'SealedSecret', 'shop/token', { spec: { encryptedData: { token: 'c2VhbGVk' } } }),
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/repo', {
    spec: { interval: '1m', url: 'https://example.com/repo' },
  }),
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system/apps', {
    spec: { interval: '1m', prune: true, sourceRef },
  }),
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop/db', {
    spec: { interval: '1m', chart: { spec: { chart: './db', sourceRef } } },
  }),
];

let documents: string[];
let server: ApiServer;
beforeEach(async () => {
  process.env.KUBECACHEDIR = tempDir();
  server = await startApiServer();
  if (documents) return;
  const install = await output('flux', ['install', '--export', `--kubeconfig=${server.kubeconfig}`]);
  const crds = readManifestPaths(VENDORS.map((vendor) => corpus('crds', vendor)));
  const given = [...readManifests(install, 'install').manifests, ...crds.manifests].map(({ body }) => body);
  documents = [...given, ...JSON.parse(JSON.stringify(OWN))].map((body) => emitDocument(body));
});
afterEach(() => server.stop());

function shuffledFile(seed: number): string {
  const [shuffled = []] = fc.sample(fc.shuffledSubarray(documents, { minLength: documents.length }), {
    seed,
    numRuns: 1,
  });
  return path.join(tempDir({ 'all.yaml': shuffled.join('---\n') }), 'all.yaml');
}

test('one kubectl apply fails on Flux, CRDs, Namespaces and their custom resources in one file', async () => {
  const ran = await run('kubectl', [
    'apply',
    '--server-side',
    '-f',
    shuffledFile(1),
    `--kubeconfig=${server.kubeconfig}`,
  ]);
  expect(ran).toMatchObject({ status: 1, stderr: expect.stringContaining('no matches for kind') });
});

test.each(SEEDS)('the same objects apply to a fresh cluster at the first try, in shuffle %i', async (seed) => {
  const options = { paths: [shuffledFile(seed)], kubeconfig: server.kubeconfig };
  const first = await apply(options);
  expect(first.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(first.error).toBeUndefined();
  expect(first.changes.map(({ action }) => action)).toEqual(documents.map(() => 'created'));
  expect((await server.request('GET', '/apis/cert-manager.io/v1/namespaces/edge/certificates/web')).status).toBe(200);
  if (seed > 1) return;

  const { changes } = await apply(options);
  expect(changes.filter(({ action }) => action !== 'unchanged').map((change) => formatId(change.object))).toEqual([]);
});
