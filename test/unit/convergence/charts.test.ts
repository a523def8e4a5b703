import { analyze, withModels } from '../../../src/analysis/analyze';
import { inferDependencies } from '../../../src/analysis/convergence/infer';
import { admissionRules } from '../../../src/analysis/rules/admission';
import { convergenceRules } from '../../../src/analysis/rules/convergence';
import { clusterGraph } from '../../../src/commands/graph/layers';
import type { ClusterModel, ReleaseModel } from '../../../src/core/fleet';
import { withValue } from '../../../src/core/json';
import { withBody, type Manifest } from '../../../src/core/manifest';
import { formatFindings } from '../../../src/core/report/findings';
import { catalogFor } from '../../../src/kubernetes/catalog';
import {
  BOOTSTRAP_SOURCE,
  account,
  brief,
  cluster,
  configMap,
  crd,
  dependsOn,
  deployment,
  edgesOf,
  layer,
  namespace,
  object,
  release,
  secret,
  widget,
  type Facts,
  type Item,
} from './fleets';

type Chart = Manifest & { readonly contents?: readonly Manifest[]; readonly isUncertain?: boolean };

/** A release in the namespace `default` whose chart renders to these objects. */
const chart = (name: string, contents: readonly Manifest[], spec = {}): Chart => ({
  ...release(`default/${name}`, spec),
  contents,
});
const from = (where: 'crds' | 'hook', item: Manifest): Manifest => ({ ...item, helm: { from: where } as never });

function hook(event: string, item: Manifest, weight = 0): Manifest {
  const annotations = { 'helm.sh/hook': event, 'helm.sh/hook-weight': String(weight) };
  return from('hook', { ...item, body: { ...item.body, metadata: { ...(item.body.metadata as {}), annotations } } });
}

const WIDGETS = crd('example.com', 'Widget');
const reads = (name: string) => ({ envFrom: [{ secretRef: { name } }] });
const job = (pod: object) => object('batch/v1', 'Job', 'default/migrate', { spec: { template: { spec: pod } } });

function rendered(items: readonly Item[], facts?: Facts): ClusterModel {
  const plain = cluster(items, facts);
  const models = plain.objects.all.flatMap((each: Chart): [string, ReleaseModel][] => {
    const { id, key, declared, origin, contents, isUncertain = false } = each;
    const objects = contents?.map((inner): Manifest => {
      const helm = { release: id, from: inner.helm?.from ?? 'templates', file: 'templates/all.yaml' } as const;
      return { ...inner, layer: each.layer, declared, origin, helm };
    });
    const about = { name: id.name, version: '1.0.0', digest: '', isLocked: true, files: () => new Map() };
    return objects ? [[key, { release: each, chart: about, objects, isUncertain }]] : [];
  });
  return withModels(plain, new Map(models));
}

const check = (model: ClusterModel) => analyze([model], {}, [...convergenceRules, ...admissionRules]).findings;
const lint = (items: readonly Item[]) => check(rendered(items, { from: 'repository' }));

function infer(items: readonly Item[]): ClusterModel {
  const model = rendered(items);
  return inferDependencies(model, catalogFor(model.objects));
}

const specOf = (model: ClusterModel, name: string): any =>
  model.objects.all.find(({ id }) => id.kind === 'HelmRelease' && id.name === name)?.body.spec;

describe('inference', () => {
  test('a layer waits for the release whose chart has its CRD, with no provides', () => {
    const model = infer([layer('base', [chart('operator', [WIDGETS])]), layer('apps', [widget('default/a')])]);
    expect(edgesOf(model)).toEqual({ apps: ['base'] });
    expect(check(model)).toEqual([]);
  });

  test("a chart's need orders layers, and the graph names the object inside", () => {
    const model = infer([
      layer('base', [chart('operator', [from('crds', WIDGETS)])], { wait: false }),
      layer('apps', [chart('shop', [widget('default/a')])]),
    ]);
    expect(check(model)).toEqual([]);
    expect(model.layers.find(({ name }) => name === 'base')?.kustomization.body.spec).toMatchObject({
      healthChecks: [{ kind: 'HelmRelease', name: 'operator' }],
    });
    const { layers } = clusterGraph(model, catalogFor(model.objects));
    expect(layers.find(({ name }) => name === 'apps')?.edges).toEqual([
      {
        on: 'base',
        reasons: [
          'Widget.example.com default/a in release default/shop needs its CRD from HelmRelease.helm.toolkit.fluxcd.io default/operator',
        ],
      },
    ]);
  });

  test.each([
    ['CRD', WIDGETS, widget('default/a')],
    ['namespace', namespace('jobs'), configMap('jobs/a')],
    ['Secret', secret('default/key'), deployment('default/web', reads('key'))],
  ])('a release depends on its neighbour for a %s', (_, provided, user) => {
    const model = infer([layer('all', [chart('first', [provided]), chart('second', [user])])]);
    expect([specOf(model, 'first').dependsOn, specOf(model, 'second').dependsOn]).toEqual([
      undefined,
      [{ name: 'first' }],
    ]);
    expect(check(model)).toEqual([]);
  });

  test("two releases that mount each other's Secret get no dependsOn, and converge", () => {
    const side = (own: string, other: string) =>
      chart(own, [secret(`default/${own}`), deployment(`default/${own}`, reads(other))]);
    const model = infer([layer('all', [side('a', 'b'), side('b', 'a')])]);
    expect([specOf(model, 'a').dependsOn, specOf(model, 'b').dependsOn]).toEqual([undefined, undefined]);
    expect(check(model)).toEqual([]);
  });

  test.each([
    ['Fail', { apps: ['base'] }],
    ['Ignore', {} as {}],
  ])("what a chart's webhook admits waits for it: failurePolicy %s", (failurePolicy, edges) => {
    const rules = [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] }];
    const webhooks = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', {
      webhooks: [{ failurePolicy, rules, clientConfig: { service: { name: 'guard' } } }],
    });
    const base = layer('base', [chart('guard', [webhooks, configMap('default/own')]), configMap('default/beside')]);
    const model = infer([base, layer('apps', [configMap('default/a')]), layer('other', [secret('default/a')])]);
    expect(edgesOf(model)).toEqual(edges);
    expect(check(model)).toEqual([]);
  });
});

describe("Helm's order", () => {
  const migrate = job({ serviceAccountName: 'db' });
  const db = account('default/db');
  test.each<[string, Manifest[], string[]]>([
    ['a resource after crds/', [from('crds', WIDGETS), widget('default/a')], []],
    ['a resource beside its templated CRD', [WIDGETS, widget('default/a')], ['error crd-not-ready a']],
    ['a resource as a post-install hook', [WIDGETS, hook('post-install', widget('default/a'))], []],
    ['a CRD as a pre-install hook', [hook('pre-install', WIDGETS), widget('default/a')], ['error crd-not-ready a']],
    ['an object beside its namespace', [namespace('jobs'), configMap('jobs/a')], []],
    ['a hook before its account', [hook('pre-install', migrate), db], ['error reference-not-ready migrate']],
    ['a hook after its account', [hook('post-install', migrate), db], []],
    ['a hook beside its account', [hook('pre-install', migrate), hook('pre-install', db)], []],
    [
      'a hook lighter than its account',
      [hook('pre-install', migrate, -1), hook('pre-install', db)],
      ['error reference-not-ready migrate'],
    ],
    ['a hook that no install runs', [hook('pre-upgrade', widget('default/a'))], []],
  ])('%s', (_, contents, expected) => {
    expect(brief(check(infer([layer('all', [chart('app', contents)])])))).toEqual(expected);
  });

  test('a release that waits for its Pods cannot get their Secret from a later layer, unless it does not wait', () => {
    const items = (spec: object) => [
      layer('apps', [chart('app', [deployment('default/web', reads('key'))], spec)]),
      layer('keys', [secret('default/key')], dependsOn('apps')),
    ];
    expect(brief(check(rendered(items({}))))).toEqual(['error reference-not-ready web']);
    expect(check(rendered(items({ install: { disableWait: true } })))).toEqual([]);
  });

  test('createNamespace comes before the wait for Pods', () => {
    const spec = { targetNamespace: 'shop', install: { createNamespace: true } };
    const app = chart('app', [deployment('shop/web', reads('key'))], spec);
    const findings = check(rendered([layer('apps', [app]), layer('keys', [secret('shop/key')])]));
    expect(brief(findings)).toEqual(['warning converges-after-retries key']);
  });

  test('a chart may bring its own target namespace', () => {
    const app = chart('app', [namespace('shop'), configMap('shop/a')], { targetNamespace: 'shop' });
    expect(lint([layer('apps', [app])])).toEqual([]);
  });

  test('a late CRD costs retries, and a late namespace stalls the release', () => {
    const race = (provided: Manifest, user: Manifest) =>
      brief(lint([layer('base', [provided]), layer('apps', [chart('app', [user])])]));
    expect(race(WIDGETS, widget('default/a'))).toEqual(['warning converges-after-retries a']);
    expect(race(namespace('jobs'), configMap('jobs/a'))).toEqual(['warning release-stalls a']);
  });
});

describe('what a chart excuses', () => {
  test("an operator's resource of its name does not excuse a route that misses the chart's own Service", () => {
    const found = (name: string) => {
      const spec = { defaultBackend: { service: { name } } };
      const contents = [
        object('networking.k8s.io/v1', 'Ingress', 'default/shop', { spec }),
        object('v1', 'Service', 'default/shop-app'),
      ];
      return lint([layer('apps', [chart('shop', contents), WIDGETS, widget('default/shop')])]);
    };
    expect(found('shop')).toMatchObject([{ severity: 'warning', hint: expect.stringContaining('default/shop-app?') }]);
    expect(found('shop-app')).toEqual([]);
  });

  const rbac = (kind: string, rest: object) => object('rbac.authorization.k8s.io/v1', kind, 'operator', rest);
  const mayCreate = (group: string, resource: string) => [
    rbac('ClusterRole', { rules: [{ apiGroups: [group], resources: [resource], verbs: ['create'] }] }),
    rbac('ClusterRoleBinding', { roleRef: { kind: 'ClusterRole', name: 'operator' } }),
  ];
  const after = (first: Item, item: Item) => brief(lint([layer('a', [first]), layer('b', [item], dependsOn('a'))]));

  test('a namespace, unless it is known to lack it', () => {
    const item = configMap('jobs/a');
    expect(after(release('default/app'), item)).toEqual(['warning missing-namespace a']);
    expect(after({ ...chart('app', []), isUncertain: true } as Chart, item)).toEqual(['warning missing-namespace a']);
    expect(after(chart('app', mayCreate('', 'namespaces')), item)).toEqual(['warning missing-namespace a']);
    expect(after(chart('app', mayCreate('', 'secrets')), item)).toEqual(['error missing-namespace a']);
  });

  test('a CRD, if its operator may create CRDs', () => {
    const operator = mayCreate('apiextensions.k8s.io', 'customresourcedefinitions');
    expect(after(chart('app', operator), widget('default/a'))).toEqual([]);
    expect(after(chart('app', []), widget('default/a'))).toEqual(['warning missing-crd a']);
  });

  test("in an app, what another chart needs, though not what the app's own objects need", () => {
    const operator = layer('a', [release('default/operator', {}, ['example.org'])]);
    const findingsFor = (item: Item, spec = {}) =>
      brief(check(rendered([operator, layer('b', [item, chart('x', [])], spec)])));
    expect(findingsFor(chart('app', [widget('default/a')]), dependsOn('a'))).toEqual([]);
    expect(findingsFor(chart('app', [widget('default/a')]))).toEqual(['warning missing-crd a']);
    expect(findingsFor(widget('default/a'), dependsOn('a'))).toEqual(['error missing-crd a']);
  });

  test("a Secret that its own hooks may make, where an app's would be missing", () => {
    const web = deployment('default/web', reads('tls'));
    expect(check(rendered([layer('a', [chart('app', [web, ...mayCreate('', 'secrets')])])]))).toEqual([]);
    expect(brief(check(rendered([layer('a', [chart('app', [web])])])))).toEqual(['warning dangling-reference web']);
  });
});

test("Flux's own chart excuses no Kustomization that its values do not name", () => {
  const flux = (values: object) =>
    release('default/flux', { chart: { spec: { chart: 'flux-instance', sourceRef: BOOTSTRAP_SOURCE } }, values });
  const findingsFor = (values: object) => brief(lint([flux(values), layer('apps', [], dependsOn('gone'))]));
  expect(findingsFor({})).toEqual(['error dangling-reference apps']);
  expect(findingsFor({ instance: { sync: { name: 'gone' } } })).toEqual(['warning dangling-reference apps']);
});

describe('owners', () => {
  const shared = configMap('default/shared');
  const takesNothing = { install: { disableTakeOwnership: true } };
  test.each<[string, Item[], string[]]>([
    ['two releases', [chart('a', [shared]), chart('b', [shared])], ['error duplicate-owner shared']],
    ['a release and a layer', [chart('a', [shared]), shared], ['error duplicate-owner shared']],
    ['a shared Namespace', [chart('a', [namespace('x')]), namespace('x')], ['warning duplicate-owner x']],
    [
      'one that Helm may not take',
      [chart('a', [namespace('x')], takesNothing), namespace('x')],
      ['error duplicate-owner x'],
    ],
    [
      'crds/, which no release owns',
      [chart('a', [from('crds', WIDGETS)]), chart('b', [from('crds', WIDGETS)]), WIDGETS],
      [],
    ],
  ])('%s', (_, items, expected) => expect(brief(lint([layer('all', items)]))).toEqual(expected));
});

test("of two charts' copies of a CRD, the one with more fields judges, in either order", () => {
  const schema = { type: 'object', properties: { size: { type: 'integer' } } };
  const newer = withBody(
    WIDGETS,
    withValue(WIDGETS.body, ['spec', 'versions', 0, 'schema', 'openAPIV3Schema'], schema),
  );
  for (const copies of [
    [WIDGETS, newer],
    [newer, WIDGETS],
  ]) {
    const { objects } = rendered([
      layer(
        'all',
        copies.map((copy, i) => chart(`c${i}`, [from('crds', copy)])),
      ),
    ]);
    expect(catalogFor(objects).get(widget('default/a').id)?.versions[0]?.schema()).toMatchObject(schema);
  }
});

test('Pod Security judges the Pods of a chart', () => {
  const home = namespace('shop', { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } });
  const web = deployment('shop/web', { securityContext: { privileged: true } });
  const [finding, ...others] = lint([layer('all', [home, chart('app', [web])])]);
  expect(others).toEqual([]);
  expect(finding).toMatchObject({ severity: 'error', message: expect.stringContaining("Helm's install fails") });
});

test('a route names a port of its Service, not of the Pod', () => {
  const service = object('v1', 'Service', 'default/web', {
    spec: { ports: [{ name: 'http', port: 80, targetPort: 8080 }] },
  });
  const ingress = (port: object) =>
    object('networking.k8s.io/v1', 'Ingress', 'default/in', {
      spec: { defaultBackend: { service: { name: 'web', port } } },
    });
  const findingsFor = (port: object) => lint([layer('all', [chart('app', [service]), ingress(port)])]);
  expect([...findingsFor({ number: 80 }), ...findingsFor({ name: 'http' })]).toEqual([]);
  expect(brief(findingsFor({ name: 'https' }))).toEqual(['warning missing-port in']);
  expect(findingsFor({ number: 8080 })).toMatchObject([
    { hint: "8080 is the Pod's port. The Service offers it as 80." },
  ]);
});

test('a route names a listener of its Gateway', () => {
  const api = 'gateway.networking.k8s.io/v1';
  const gateway = object(api, 'Gateway', 'default/edge', { spec: { listeners: [{ name: 'https' }] } });
  const found = (sectionName?: string) => {
    const route = object(api, 'HTTPRoute', 'default/web', { spec: { parentRefs: [{ name: 'edge', sectionName }] } });
    return brief(lint([layer('all', [gateway, route])]).filter(({ rule }) => rule === 'missing-port'));
  };
  expect([found(), found('https'), found('websecure')]).toEqual([[], [], ['warning missing-port web']]);
});

test('a finding inside a chart names the object and its release, at the line of the release', () => {
  const findings = check(rendered([layer('all', [chart('shop', [widget('default/a')])])]));
  expect(findings).toMatchObject([
    { severity: 'error', object: { name: 'a' }, release: { name: 'shop' }, file: 'HelmRelease-shop.yaml' },
  ]);
  for (const format of ['text', 'github'] as const)
    expect(formatFindings(findings, { format })).toContain('layer all, release default/shop)');
});

test("values that are not known make a chart's error a doubt", () => {
  const app: Chart = { ...chart('app', [WIDGETS, widget('default/a')]), isUncertain: true };
  expect(brief(check(rendered([layer('all', [app])])))).toEqual(['warning crd-not-ready a']);
});

test("rules on how a layer is written leave a chart's objects alone", () => {
  const password = object('v1', 'Secret', 'default/db', { stringData: { password: 'a-generated-one' } });
  const rulesFor = (items: Item[]) =>
    analyze([rendered([layer('all', items)])]).findings.flatMap(({ rule, object: id }) =>
      id?.name === 'db' ? rule : [],
    );
  expect(rulesFor([password])).toEqual(['plain-secret']);
  expect(rulesFor([chart('app', [password])])).toEqual([]);
});
