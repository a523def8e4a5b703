import { GenericResource, HelmApp, Layer, type ClusterProps } from 'fluxcdk';
import type { JsonObject } from '../../../src/core/json';
import { controllers, instance, repositoryWith, verdictsOn } from '../../support/installed-flux';
import { configMap, fluxObject } from '../../support/repository';
import { newCluster, newLayer } from '../../support/synth';

const SCHEMA = /field|invalid-value|failed-rule|api-version/;
const IGNORE = { ignore: [{ paths: ['/data'] }] };
const says = (...parts: string[]) => [expect.stringMatching(new RegExp(parts.join('.*'), 's'))];
const withSpec = (flux: JsonObject[], spec: JsonObject) =>
  verdictsOn(repositoryWith(flux, [configMap('a')], spec), SCHEMA);
const withObject = (flux: JsonObject[], object: JsonObject) => verdictsOn(repositoryWith(flux, [object]), SCHEMA);

describe('a field of Flux', () => {
  test('is an error where the cluster lacks it, and names the version that has it', async () => {
    expect(await withSpec(controllers('2.8.8'), IGNORE)).toEqual(says('^error', 'Flux 2.9 takes it', 'runs 2.8.8'));
    expect(await withSpec(controllers('2.9.0'), IGNORE)).toEqual([]);
    expect(await withSpec([instance('2.x')], IGNORE)).toEqual([]);
  });

  test('is a doubt where nothing shows the version of hand-written YAML', async () => {
    expect(await withSpec([], IGNORE)).toEqual(says('^warning', 'Flux 2.9 takes it'));
  });

  test('is known by its arrival for a Flux that is older than the schemas', async () => {
    const spec = { ignoreMissingComponents: true, deletionPolicy: 'WaitForTermination' };
    expect(await withSpec([instance('2.6.x')], spec)).toEqual(
      says('^error', 'ignoreMissingComponents came with Flux 2.7'),
    );
    expect(await withSpec([instance('2.7.x')], spec)).toEqual([]);
  });

  test('that we do not know is a doubt on a newer Flux, unless it is a slip or has the wrong type', async () => {
    expect(await withSpec([instance('2.9.x')], { sandbox: true })).toEqual(says('^error'));
    expect(await withSpec([instance('2.10.x')], { sandbox: true })).toEqual(says('^warning', 'runs 2.10.x'));
    expect(await withSpec([instance('2.10.x')], { deletionPolicy: 'Archive' })).toEqual(says('^warning'));
    expect(await withSpec([instance('2.10.x')], { wiat: true })).toEqual(says('^error'));
    expect(await withSpec([instance('2.10.x')], { wait: 'yes' })).toEqual(says('^error'));
  });

  test('that a later Flux asks for by a rule is not said to be optional there', async () => {
    const receiver = fluxObject('notification.toolkit.fluxcd.io/v1', 'Receiver', 'push', {
      type: 'github',
      resources: [],
    });
    expect(await withObject(controllers('2.8.8'), receiver)).toEqual([
      'error missing-field: spec.secretRef is required.',
    ]);
    expect(await withObject(controllers('2.9.4'), receiver)).toEqual(says('^error failed-rule'));
  });

  test('can be set on a Layer and a HelmApp, once the Cluster has it', () => {
    const findingsOn = (props: ClusterProps) => {
      const { app, cluster } = newCluster(props);
      const layer = new Layer(cluster, 'apps', { namespace: 'flux-system', spec: IGNORE });
      new HelmApp(layer, 'web', {
        chart: 'oci://example.com/web',
        version: '1.0.0',
        spec: { postRenderStrategy: 'nohooks' },
      });
      return app.preview().findings.map(({ severity, message, hint }) => `${severity} ${message} ${hint}`);
    };
    expect(findingsOn({ flux: { version: '2.9' } })).toEqual([]);
    const [refused] = says('^error', 'Flux 2.9 takes it', "flux: { version: '2.9' }");
    expect(findingsOn({})).toEqual([refused, refused]);
  });
});

test.each([
  ['2.8.x', 'v1beta2', 'warning deprecated-api-version'],
  ['2.x', 'v1beta2', 'warning deprecated-api-version'],
  ['2.9.x', 'v1beta2', 'error wrong-api-version'],
  ['2.10.x', 'v1beta2', 'error wrong-api-version'],
  ['${FLUX}', 'v1beta1', 'warning wrong-api-version'],
  ['2.6.x', 'v1beta1', 'warning wrong-api-version'],
  ['2.6.x', 'v1', 'error unknown-field: apiVersion.*came with Flux 2.7'],
  ['2.9.x', 'v2', 'error wrong-api-version'],
  ['2.10.x', 'v2', 'warning wrong-api-version'],
])('on Flux %s, an ImageRepository of %s gives: %s', async (flux, version, verdict) => {
  const repository = fluxObject(`image.toolkit.fluxcd.io/${version}`, 'ImageRepository', 'web', {
    image: 'example.com/web',
  });
  expect(await withObject([instance(flux)], repository)).toEqual(says(`^${verdict}`));
});

const service = (spec: JsonObject) => ({ apiVersion: 'v1', kind: 'Service', spec: { ports: [{ port: 80 }], ...spec } });
const deviceClass = (version: string) => ({ apiVersion: `resource.k8s.io/${version}`, kind: 'DeviceClass', spec: {} });
const flowSchema = { apiVersion: 'flowcontrol.apiserver.k8s.io/v1beta3', kind: 'FlowSchema' };
const policy = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingAdmissionPolicy' };

test.each<[string, { apiVersion: string; kind: string }, string[]]>([
  ['1.34', deviceClass('v1'), []],
  ['1.33', deviceClass('v1'), ['error wrong-api-version']],
  ['1.33', deviceClass('v1beta1'), ['warning wrong-api-version']],
  ['1.31', flowSchema, ['warning wrong-api-version']],
  ['1.32', flowSchema, ['error wrong-api-version']],
  ['1.35', policy, ['error wrong-api-version']],
  ['1.36', policy, ['warning unknown-kind']],
  ['1.34', service({ meshProfile: 'a' }), ['error unknown-field']],
  ['1.35', service({ meshProfile: 'a' }), ['warning unknown-field']],
  ['1.35', service({ sessionAffinity: 'Cookie' }), ['warning invalid-value']],
  ['1.35', service({ selectr: {} }), ['error unknown-field']],
  ['1.35', service({ ports: [{ port: 80000 }] }), ['error invalid-value']],
  ['1.35', { apiVersion: 'apps/v2', kind: 'Deployment' }, ['warning wrong-api-version']],
  ['1.35', { apiVersion: 'apps/v1beta1', kind: 'Deployment' }, ['error wrong-api-version']],
])('on Kubernetes %s, %j gives %j', (kubernetes, body, verdicts) => {
  const { app, layer } = newLayer({ kubernetes });
  new GenericResource(layer, 'a', body);
  const findings = app.preview().findings.filter(({ rule }) => SCHEMA.test(rule) || rule === 'unknown-kind');
  expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(verdicts);
});
