import * as path from 'node:path';
import { GenericResource, Namespace, ref } from 'fluxcdk';
import { Deployment, HorizontalPodAutoscaler, Ingress, Secret, Service } from 'fluxcdk/k8s';
import { importSources } from '../../../src/commands/import/import';
import { typeErrors } from '../../support/compile';
import { crd, stream } from '../../support/crds';
import { tempDir } from '../../support/files';
import { newLayer } from '../../support/synth';

const CERT_MANAGER = 'cert-manager.io/v1';
const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const SETTINGS =
  'fluxcdk: {references: {Widget.example.org: {spec.token: Secret, "spec.peers[].name": Widget.example.org}}}';

function setUp() {
  const { layer } = newLayer();
  const [shop, edge] = [new Namespace(layer, 'shop'), new Namespace(layer, 'edge')];
  const make = (apiVersion: string, kind: string, spec = {}, scope = shop) =>
    new GenericResource(scope, `${kind.toLowerCase()}${scope.node.children.length}`, { apiVersion, kind, spec });
  const specOf = (apiVersion: string, kind: string, spec: object) => make(apiVersion, kind, spec).toJson().spec;
  return { shop, edge, make, specOf };
}

test("an issuer is named with its kind, and with its group if that is not cert-manager's", () => {
  const { make, specOf, edge } = setUp();
  const issuerRef = (issuer: unknown) => specOf(CERT_MANAGER, 'Certificate', { issuerRef: issuer });
  const [own, shared] = [make(CERT_MANAGER, 'Issuer'), make(CERT_MANAGER, 'ClusterIssuer', {}, edge)];
  const external = make('example.com/v1', 'PcaIssuer');
  expect(issuerRef(own)).toEqual({ issuerRef: { kind: 'Issuer', name: own.name } });
  expect(issuerRef(shared)).toEqual({ issuerRef: { kind: 'ClusterIssuer', name: shared.name } });
  expect(issuerRef(external)).toEqual({ issuerRef: { group: 'example.com', kind: 'PcaIssuer', name: external.name } });
  expect(() => issuerRef(make(CERT_MANAGER, 'Issuer', {}, edge))).toThrow('is out of reach');
  expect(() => issuerRef(make('v1', 'ConfigMap'))).toThrow('This field takes Issuer.cert-manager.io or');
});

test('a route names a namespace and a group only where they are not the default', () => {
  const { make, specOf, shop, edge } = setUp();
  const [gateway, api] = [make(GATEWAY_API, 'Gateway', {}, edge), new Service(shop, 'api')];
  const spec = { parentRefs: [gateway, api], rules: [{ backendRefs: [ref(api, { port: 80 })] }] };
  expect(specOf(GATEWAY_API, 'HTTPRoute', spec)).toEqual({
    parentRefs: [
      { kind: 'Gateway', name: gateway.name, namespace: 'edge' },
      { group: '', kind: 'Service', name: 'api' },
    ],
    rules: [{ backendRefs: [{ kind: 'Service', name: 'api', port: 80 }] }],
  });
});

test('an Ingress and an autoscaler take constructs', () => {
  const { shop } = setUp();
  const service = ref(new Service(shop, 'web'), { port: { number: 80 } });
  const ingress = new Ingress(shop, 'web', {
    spec: { tls: [{ secretName: new Secret(shop, 'tls') }], defaultBackend: { service } },
  });
  expect(ingress.toJson().spec).toEqual({
    tls: [{ secretName: 'tls' }],
    defaultBackend: { service: { name: 'web', port: { number: 80 } } },
  });
  const scaler = new HorizontalPodAutoscaler(shop, 'web', {
    spec: { maxReplicas: 2, scaleTargetRef: new Deployment(shop, 'web') },
  });
  expect(scaler.toJson().spec).toMatchObject({
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
  });
});

test('the fields that the settings add take constructs at synth', () => {
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(tempDir({ 'cdk8s.yaml': SETTINGS }));
  const { make, specOf, shop, edge } = setUp();
  cwd.mockRestore();
  const peer = make('example.org/v1', 'Widget', {}, edge);
  expect(specOf('example.org/v1', 'Widget', { token: new Secret(shop, 'api'), peers: [peer] })).toEqual({
    token: 'api',
    peers: [{ name: peer.name, namespace: 'edge' }],
  });
});

test('imported types take the right constructs, and no others', async () => {
  const text = { type: 'string' };
  const named = { type: 'object', properties: { name: text, kind: text }, required: ['name'] };
  const cwd = tempDir({
    'cdk8s.yaml': SETTINGS,
    'crds.yaml': stream(
      crd('Widget', { token: text, peers: { type: 'array', items: named } }),
      crd('Issuer', {}, { group: 'cert-manager.io' }),
      crd('Certificate', { issuerRef: named }, { group: 'cert-manager.io' }),
    ),
    'imports/use.ts': `
      import { Widget } from './example.org';
      import { Certificate, Issuer } from './cert-manager.io';
      declare const widget: Widget, issuer: Issuer;
      new Widget(widget, 'a', { spec: { token: 'api', peers: [widget, { name: 'b' }] } });
      new Certificate(widget, 'a', { spec: { issuerRef: issuer } });
      // @ts-expect-error
      new Widget(widget, 'b', { spec: { peers: [issuer] } });
      // @ts-expect-error
      new Certificate(widget, 'b', { spec: { issuerRef: widget } });`,
  });
  await importSources(['crds.yaml'], { cwd });
  expect(typeErrors(path.join(cwd, 'imports'))).toEqual([]);
});
