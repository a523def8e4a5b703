import { missingServiceAccount } from '../../../src/analysis/rules/convergence/missing-service-account';
import { runRules } from '../../../src/analysis/rules/run';
import * as f from '../convergence/fleets';
import * as o from './objects';

const deployer = { kind: 'ServiceAccount', namespace: 'flux-system', name: 'deployer' };
const home = [f.namespace('shop'), f.account('flux-system/deployer')];
const holding = (...rules: object[]) => [
  ...home,
  o.role('shop/deploy', rules),
  o.grant('shop/deploy', 'Role/deploy', deployer),
];
const as = (role: string) => [...home, o.grant('shop/deploy', `ClusterRole/${role}`, deployer)];
const fleet = (rights: f.Item[], objects: f.Item[], spec = {}) =>
  o.staged(rights, objects, { serviceAccountName: 'deployer', wait: false, ...spec });
const judge = (rights: f.Item[], objects: f.Item[], spec = {}, facts?: f.Facts) =>
  f.brief(o.admit(fleet(rights, objects, spec), facts));

describe("the verbs of a layer's account", () => {
  const web = f.configMap('shop/web');
  const verbs = (list: string, more = {}) => holding(o.rule('', 'configmaps', list, more));
  const [error, warning] = [['error tenant-scope web'], ['warning tenant-scope web']];

  test('applying takes patch and create, which resourceNames may narrow', () => {
    expect(o.admit(fleet(verbs('get create update'), [web]))[0]?.message).toBe(
      'It is applied as ServiceAccount flux-system/deployer, which may not patch configmaps in shop. Flux needs that to apply it.',
    );
    expect(judge(verbs('patch'), [web])).toEqual(error);
    expect(judge(verbs('patch create', { resourceNames: ['web'] }), [web])).toEqual([]);
    expect(judge(verbs('patch create', { resourceNames: ['api'] }), [web])).toEqual(error);
  });

  test('waiting takes get, and pruning takes delete one day', () => {
    expect(judge(verbs('patch create'), [web], { wait: true })).toEqual(error);
    expect(judge(verbs('patch create get'), [web], { wait: true, prune: true })).toEqual(warning);
    const deployments = o.rule('apps', 'deployments', '*');
    const workload = o.workload('Deployment', 'shop/web');
    expect(judge(holding(deployments), [workload], { wait: true })).toEqual(error);
    expect(judge(holding(deployments, o.rule('apps', 'replicasets', 'list')), [workload], { wait: true })).toEqual([]);
    const healthChecks = [{ kind: 'Deployment', namespace: 'shop', name: 'web' }];
    expect(judge(holding(deployments), [workload], { healthChecks })).toEqual(['error tenant-scope apps']);
  });

  test("the default roles hold Flux's kinds, and what is aggregated to them", () => {
    expect(judge(as('edit'), [web, f.git('shop/app')], { wait: true, prune: true })).toEqual([]);
    expect(judge(as('view'), [web])).toEqual(error);
    expect(judge(as('admin'), [o.quota('shop/web', {})])).toEqual(error);
    const [crd, widget] = [f.crd('example.com', 'Widget'), f.widget('shop/web')];
    const labels = { [`${o.RBAC}/aggregate-to-edit`]: 'true' };
    const widgets = o.role('widgets', [o.rule('example.com', 'widgets', '*')], { metadata: { labels } });
    expect(judge([...as('admin'), crd], [widget])).toEqual(error);
    expect(judge([...as('admin'), crd, widgets], [widget])).toEqual([]);
    expect(judge([...as('admin'), crd, f.release('default/operator')], [widget])).toEqual(warning);
    expect(judge(as('admin'), [widget])).toEqual([]);
    expect(judge(verbs('*'), [widget])).toEqual(error);
  });

  test('a role or a binding that is not known may allow anything', () => {
    expect(judge(as('from-a-chart'), [web])).toEqual([]);
    const vague = {
      ...o.grant('shop/more', 'ClusterRole/edit', { ...deployer, name: '${WHO}' }),
      unknown: [['subjects', 0, 'name']],
    };
    expect(judge([...as('view'), vague], [web])).toEqual([]);
    const repository = { from: 'repository' } as const;
    expect(judge(as('view'), [web], {}, repository)).toEqual(error);
    expect(
      judge(
        as('view').filter(({ id }) => id.kind !== 'ServiceAccount'),
        [web],
        {},
        repository,
      ),
    ).toEqual(warning);
    expect(judge([...as('view'), f.release('shop/rbac')], [web], {}, repository)).toEqual(warning);
  });

  test('a binding counts through a group, but not from a later layer', () => {
    const group = o.grant('shop/all', 'ClusterRole/edit', {
      kind: 'Group',
      name: 'system:serviceaccounts:flux-system',
    });
    expect(judge([...as('view'), group], [web])).toEqual([]);
    expect(f.brief(o.admit([...fleet(as('view'), [web]), f.layer('late', [group], f.dependsOn('apps'))]))).toEqual(
      error,
    );
    expect(judge(as('admin'), [o.grant('shop/own', 'ClusterRole/cluster-admin', deployer)])).toEqual([
      'error role-escalation own',
    ]);
  });

  test("a release's account keeps Helm's Secrets", () => {
    const release = (spec: object) =>
      f.release('flux-system/web', { serviceAccountName: 'deployer', targetNamespace: 'shop', ...spec });
    expect(f.brief(o.admit([...as('edit'), release({})]))).toEqual(error);
    expect(f.brief(o.admit([...as('edit'), release({ storageNamespace: 'shop' })]))).toEqual([]);
    expect(f.brief(o.admit([...as('view'), release({ storageNamespace: 'shop' })]))).toEqual(error);
  });

  test("each controller's default account is its own", () => {
    const flags = { 'kustomize-controller': { defaultServiceAccount: 'deployer' } };
    const items = [...as('view'), f.layer('apps', [web]), f.layer('shop/other'), f.release('shop/chart')];
    const findings = [
      ...o.admit(items, { flags }),
      ...runRules([missingServiceAccount], f.cluster(items, { flags }), f),
    ];
    expect(f.brief(findings)).toEqual([...error, 'error missing-service-account other']);
  });
});

describe('escalation', () => {
  const reader = o.role('shop/reader', [o.rule('', 'configmaps', 'get')]);
  const binding = (to: string) => o.grant('shop/reader', to, { kind: 'User', name: 'ann' });
  const error = ['error role-escalation reader'];

  test('an account grants only what it holds', () => {
    expect(judge(as('admin'), [reader, binding('ClusterRole/edit')])).toEqual([]);
    expect(judge(as('admin'), [binding('ClusterRole/cluster-admin')])).toEqual(error);
    const [finding] = o.admit(fleet(as('admin'), [o.role('shop/reader', [o.rule('', 'resourcequotas', 'get patch')])]));
    expect(finding?.message).toContain(
      'lacks the verb escalate, and so may grant only what it holds. It does not hold patch on resourcequotas.',
    );
    expect(judge(as('admin'), [o.role('shop/reader', [o.rule('cert-manager.io', 'issuers', 'get')])])).toEqual([]);
  });

  test('a Role beside its binding takes the verb bind, or a stage of its own', () => {
    const both = [reader, binding('Role/reader')];
    expect(judge(as('admin'), both)).toEqual(error);
    expect(judge(as('cluster-admin'), both)).toEqual([]);
    expect(
      judge(
        [
          ...as('admin'),
          ...holding(o.rule(o.RBAC, 'roles', 'bind')).slice(2, 3),
          o.grant('shop/bind', 'Role/deploy', deployer),
        ],
        both,
      ),
    ).toEqual([]);
    expect(judge([...as('admin'), reader], [binding('Role/reader')])).toEqual([]);
    expect(
      judge(
        as('admin'),
        both,
        {},
        { flags: { 'kustomize-controller': { customStage: ['rbac.authorization.k8s.io/Role'] } } },
      ),
    ).toEqual([]);
    expect(judge(as('admin'), both, {}, { from: 'repository' })).toEqual(['warning role-escalation reader']);
  });
});
