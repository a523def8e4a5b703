import { hasChanged } from '../../../src/commands/apply/changed';
import { checkInput, readInput } from '../../../src/commands/apply/input';
import { Provided, stagesOf } from '../../../src/commands/apply/stages';
import { configMap, crd, deployment, namespace, object, stream } from '../../real/kube/objects';

const check = (objects: unknown[], allowVariables = false) =>
  checkInput(readInput([], stream(...objects)), 'home', allowVariables);
const refusals = (...objects: unknown[]) =>
  check(objects)
    .refusals.filter(({ rule }) => rule.startsWith('apply-'))
    .map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);
const annotated = (one: any, key: string) => ({
  ...one,
  metadata: { ...one.metadata, annotations: { [`kustomize.toolkit.fluxcd.io/${key}`]: 'disabled' } },
});

test('stages put each object after what it needs, and never before the chart that it waits for', () => {
  const { objects } = check([
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'hook'),
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a/release', {
      spec: { targetNamespace: 'made', install: { createNamespace: true } },
    }),
    object('foreign.example.com/v1', 'GatewayClass', 'foreign-class'),
    object('own.example.com/v1', 'WidgetClass', 'a/own-class'),
    object('storage.k8s.io/v1', 'StorageClass', 'disk'),
    configMap('made/in-chart-namespace'),
    deployment('a/web'),
    configMap('a/settings'),
    crd('own.example.com', 'WidgetClass'),
    namespace('a'),
  ]);
  const stages = stagesOf(objects, new Provided(objects));
  expect(stages.map((stage) => [stage.name, ...stage.objects.map(({ id }) => id.name)])).toEqual([
    ['definitions', 'a', 'widgetclasss.own.example.com'],
    ['classes', 'own-class', 'disk'],
    ['built-in objects', 'settings', 'web'],
    ['custom resources', 'foreign-class', 'in-chart-namespace', 'release'],
    ['admission', 'hook'],
  ]);
});

describe('variables', () => {
  const withContainer = (fields: object) => {
    const web = deployment('web');
    Object.assign(web.spec.template.spec.containers[0], fields);
    return web;
  };

  test.each(['${A}', 'x.${A:=d}', '${A:-${B}}', '${A/a/b}', '$$${A}', 'a: 1\nb: ${A}\n', '${a.b} ${A}'])(
    '%j is refused',
    (text) => {
      expect(refusals(configMap('a', { k: text }))).toEqual(['error apply-variable data.k']);
    },
  );

  test.each(['$A', '$(A)', '$${A}', '${a.b}', '${{ a }}', '${1}', '${a[0]}', '${'])('%j is no variable', (text) => {
    expect(refusals(configMap('a', { k: text }))).toEqual([]);
  });

  test('one in a script is only a warning, but one in an argument without a shell is an error', () => {
    const args = 'apply-variable spec.template.spec.containers[0].args[0]';
    expect(refusals(configMap('a', { run: '#!/bin/sh\necho ${HOME}' }))).toEqual(['warning apply-variable data.run']);
    expect(refusals(withContainer({ command: ['sh', '-ec'], args: ['echo ${HOME}'] }))).toEqual([`warning ${args}`]);
    expect(refusals(withContainer({ args: ['--domain=${DOMAIN}'] }))).toEqual([`error ${args}`]);
  });

  test("a CRD's schema and a Kustomization's patches may hold any", () => {
    const described = crd('a.example.com', 'A', ['v1'], { type: 'object', description: 'Use ${var:=default}.' });
    const layer = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'a', {
      spec: { patches: [{ patch: 'a: ${A}' }] },
    });
    expect(refusals(described, layer)).toEqual([]);
  });

  test("Flux's annotation and the option are ways out", () => {
    const dashboard = configMap('a', { k: '${datasource}' });
    expect(refusals(annotated(dashboard, 'substitute'))).toEqual([]);
    expect(check([dashboard], true).refusals).toEqual([]);
  });

  test('one in a Secret is not named', () => {
    const found = check([object('v1', 'Secret', 'a', { stringData: { k: 'pa${ssword}' } })]).refusals;
    expect(found).toMatchObject([{ rule: 'apply-variable', message: expect.not.stringContaining('ssword') }]);
  });
});

test('SOPS ciphertext is refused in each of its forms, unless the object says that it is meant', () => {
  const ciphertext = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
  const secret = (rest: object) => object('v1', 'Secret', 'a', rest);
  const whole = secret({ stringData: { k: ciphertext }, sops: { mac: ciphertext } });
  expect(refusals(whole)).toEqual(['error apply-ciphertext sops']);
  expect(refusals(configMap('a', { k: ciphertext }))).toEqual(['error apply-ciphertext data.k']);
  expect(refusals(secret({ data: { k: btoa(`a: ${ciphertext}`) } }))).toEqual(['error apply-ciphertext data.k']);
  expect(refusals(annotated(whole, 'decrypt'))).toEqual([]);
});

test('an object given twice is applied once, unless the two differ', () => {
  expect(check([configMap('a'), configMap('home/a')])).toMatchObject({
    refusals: [],
    objects: [{ key: 'ConfigMap home/a' }],
  });
  expect(refusals(configMap('a'), configMap('home/a', { c: 'd' }))).toEqual(['error apply-duplicate undefined']);
});

test('generateName is refused', () => {
  const job = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'a-' } };
  expect(refusals(job)).toEqual(['error apply-generated-name metadata.generateName']);
});

test("kustomize's own file is passed over only when it changes nothing", () => {
  const file = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources: ['a.yaml'] };
  expect(check([file])).toMatchObject({ objects: [], refusals: [] });
  expect(refusals({ ...file, namespace: 'a' })).toEqual(['error apply-kustomize undefined']);
});

test('what a controller writes meanwhile is no change, but a label of ours is', () => {
  const wanted = { metadata: { labels: { ours: 'a' } }, spec: {} };
  const busy = {
    metadata: { labels: { ours: 'a', theirs: 'b' }, finalizers: ['c'], resourceVersion: '2' },
    spec: {},
    status: { d: 1 },
  };
  expect(hasChanged(wanted, busy, wanted)).toBe(false);
  expect(hasChanged({ ...wanted, metadata: { labels: { ours: 'old' } } }, busy, wanted)).toBe(true);
});
