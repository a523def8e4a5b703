import * as f from './fleets';
import { brief, check, dependsOn, layer, lint, object, release } from './fleets';

describe('a release that may come before its target namespace', () => {
  const store = (spec = {}) => release('default/store', { targetNamespace: 'shop', ...spec });
  const base = layer('base', [f.namespace('shop')]);
  const verdict = (spec: object, facts?: f.Facts) => brief(lint([base, layer('apps', [store(spec)])], facts));
  const retries = (count: number) => ({ install: { remediation: { retries: count } } });
  const [STALLS, RETRIES] = [['warning release-stalls store'], ['warning converges-after-retries store']];
  const gate = { flags: { 'helm-controller': { gates: { DefaultToRetryOnFailure: true } } } };

  test('stalls unless it retries without end', () => {
    expect(verdict({})).toEqual(STALLS);
    expect(verdict(retries(3))).toEqual(STALLS);
    expect(verdict({ install: { strategy: { name: 'RemediateOnFailure' } } }, gate)).toEqual(STALLS);
    expect(verdict(retries(-1))).toEqual(RETRIES);
    expect(verdict({ install: { strategy: { name: 'RetryOnFailure' } } })).toEqual(RETRIES);
    expect(verdict({}, gate)).toEqual(RETRIES);
  });

  test('does not count a try that it could not store', () => {
    expect(verdict({ storageNamespace: 'shop' })).toEqual(RETRIES);
  });

  const installOf = (items: f.Item[]) => {
    const model = f.infer(items);
    return [(model.objects.get(store().id)!.body.spec as any).install, brief(check(model))];
  };

  test('gets a wait from synth, or else retries', () => {
    expect(installOf([base, layer('apps', [store()])])).toEqual([undefined, []]);
    expect(installOf([base, store()])).toEqual([retries(-1).install, RETRIES]);
    const late = layer('base', [f.namespace('shop')], dependsOn('apps'));
    expect(installOf([late, layer('apps', [store()], { wait: false })])).toEqual([retries(-1).install, RETRIES]);
  });

  test('keeps the retries that it was given', () => {
    expect(installOf([base, store(retries(0))])).toEqual([retries(0).install, STALLS]);
  });
});

describe('a release that skips CRDs', () => {
  const skip = { install: { crds: 'Skip' } };
  const operator = layer('a', [release('default/operator', skip, ['example.com'])]);
  const user = (spec = {}) => layer('b', [f.widget('default/w')], spec);

  test('still installs those among its templates', () => {
    const items = (spec = {}) => [layer('a', [f.certManager(skip)]), layer('b', [f.issuer('x')], spec)];
    expect(lint(items(dependsOn('a')))).toEqual([]);
    expect(check(f.infer(items()))).toEqual([]);
    expect(brief(lint([layer('a', [f.certManager(skip), f.issuer('x')])]))).toEqual(['error crd-not-ready x']);
  });

  test('is a doubt where its chart may keep them in crds/', () => {
    const model = f.infer([operator, user()]);
    expect(f.edgesOf(model)).toEqual({ b: ['a'] });
    expect(brief(check(model))).toEqual(['warning missing-crd w']);
    expect(brief(lint([operator, user(dependsOn('a'))]))).toEqual(['warning missing-crd w']);
  });

  test('is not waited for when something else has the CRD', () => {
    const model = f.infer([operator, user(), layer('crds', [f.crd('example.com', 'Widget')])]);
    expect([f.edgesOf(model), check(model)]).toEqual([{ b: ['crds'] }, []]);
  });
});

describe('an aggregated API', () => {
  const spec = { group: 'example.com', service: { namespace: 'default', name: 'api' } };
  const server = [
    object('apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', { spec }),
    object('v1', 'Service', 'default/api'),
  ];
  const current = "status.conditions.exists(c, c.type == 'Available' && c.status == 'True')";
  const healthCheckExprs = [{ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', current }];
  const verdict = (own: object) =>
    brief(lint([layer('a', server, own), layer('b', [f.widget('default/w')], dependsOn('a'))]));

  test('is waited for only with a health expression', () => {
    const healthChecks = [{ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', name: 'v1.example.com' }];
    expect(verdict({})).toEqual(['warning converges-after-retries w']);
    expect(verdict({ wait: false, healthChecks })).toEqual(['warning converges-after-retries w']);
    expect(verdict({ healthCheckExprs })).toEqual([]);
    expect(verdict({ wait: false, healthChecks, healthCheckExprs })).toEqual([]);
  });

  test.each([true, false])('gets one from synth, with wait: %s', (wait) => {
    const model = f.infer([layer('a', server, { wait }), layer('b', [f.widget('default/w')])]);
    expect(f.specOf(model, 'a').healthCheckExprs).toEqual(healthCheckExprs);
    expect([f.edgesOf(model), check(model)]).toEqual([{ b: ['a'] }, []]);
  });
});

describe('a Secret that an operator makes in another layer', () => {
  const facts = { existing: { namespaces: [], apis: [{ group: 'external-secrets.io' }], objects: [] } };
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'vars' }] };
  const findings = (spec: object, ...beside: f.Item[]) =>
    lint(
      [
        layer('a', [f.externalSecret('flux-system/vars'), ...beside], spec),
        layer('b', [], { postBuild, ...dependsOn('a') }),
      ],
      facts,
    );
  const checking = (apiVersion: string, kind: string) => ({
    wait: false,
    healthChecks: [{ apiVersion, kind, namespace: 'flux-system', name: 'vars' }],
  });

  test('is not there just because its maker passed a health check', () => {
    const race = {
      rule: 'converges-after-retries',
      hint: expect.stringMatching(/^Give that layer the healthCheckExprs/),
    };
    expect(findings({})).toMatchObject([race]);
    expect(findings(checking('external-secrets.io/v1', 'ExternalSecret'))).toMatchObject([race]);
  });

  test('is there after a health expression, a check on the Secret, or a Pod that uses it', () => {
    const healthCheckExprs = [{ apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', current: 'has(status)' }];
    expect(findings({ healthCheckExprs })).toEqual([]);
    expect(findings(checking('v1', 'Secret'))).toEqual([]);
    expect(findings({}, f.deployment('flux-system/web', { envFrom: [{ secretRef: { name: 'vars' } }] }))).toEqual([]);
  });
});
