import { diffClusters } from '../../../src/analysis/changes/compare';
import { breaksLayer, isDestructive } from '../../../src/analysis/changes/gate';
import { clusterOf, type ClusterModel, type ReleaseModel, type Unseen } from '../../../src/core/fleet';
import type { FieldPath, JsonObject } from '../../../src/core/json';
import { amended, manifestOf, type HelmPart } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { HELM_RELEASE } from '../../../src/flux/kinds';
import { chartOf } from '../../support/chart-model';
import { changes, claim, cluster, configMap, destruction, namespace, object, release } from './clusters';

/** The release `shop/db`, what it renders, and the objects of its layer beside it. */
interface Sketch {
  readonly templates?: JsonObject[];
  readonly crds?: JsonObject[];
  readonly hook?: JsonObject[];
  readonly chart?: string;
  readonly version?: string;
  readonly spec?: JsonObject;
  readonly name?: string;
  readonly beside?: JsonObject[];
  readonly unknown?: FieldPath[];
  readonly isUncertain?: boolean;
  readonly unrendered?: Unseen['cause'];
  readonly isGone?: true;
}

function side(sketch: Sketch, fallback: string): ClusterModel {
  const { version = fallback, name = 'db', beside = [], isUncertain = false, unrendered, unknown } = sketch;
  const spec = { chart: { spec: { chart: './db', sourceRef: { kind: 'GitRepository', name: 'a' } } }, ...sketch.spec };
  const base = cluster({ apps: [...(sketch.isGone ? [] : [release(`shop/${name}`, spec)]), ...beside] });
  const [own] = base.objects.ofKind(HELM_RELEASE);
  if (!own) return base;
  if (unrendered)
    return {
      ...base,
      unseen: [{ cause: unrendered, description: 'No.', layer: 'apps', origin: NO_ORIGIN, release: own.id }],
    };
  const objects = (['templates', 'crds', 'hook'] as HelmPart['from'][]).flatMap((from) =>
    (sketch[from] ?? []).map((body) =>
      amended(manifestOf(body, NO_ORIGIN), { layer: 'apps', unknown, helm: { release: own.id, from, file: 'a' } }),
    ),
  );
  const chart = chartOf({ all: JSON.stringify(objects) }, sketch.chart, version);
  const model: ReleaseModel = { release: own, chart, objects, isUncertain };
  const prepared = { chart, key: chart.digest, values: {}, unknown: [], isOpen: false };
  return clusterOf(base.name, base.layers, {
    releases: new Map([[own.key, model]]),
    charts: new Map([[own.key, prepared]]),
  });
}

const upgrade = (before: Sketch, after: Sketch) => diffClusters(side(before, '1.0.0'), side(after, '1.1.0'));
const kept = (body: JsonObject) => ({
  ...body,
  metadata: { ...(body.metadata as object), annotations: { 'helm.sh/resource-policy': 'keep' } },
});

const data = claim('shop/data');
const widget = object('example.com/v1', 'Widget', 'shop/ledger');
const crd = (more: JsonObject = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind: 'Widget' }, ...more },
  });
const web = (selector: JsonObject, labels: JsonObject = {}, image = 'web:1.2.0') =>
  object('apps/v1', 'Deployment', 'shop/web', {
    metadata: { labels },
    spec: {
      selector: { matchLabels: selector },
      template: { metadata: { labels }, spec: { containers: [{ name: 'a', image }] } },
    },
  });

describe('an upgrade', () => {
  it('names each inner object with its release', () => {
    const diff = upgrade(
      { templates: [web({}), configMap('shop/old')] },
      { templates: [web({}, {}, 'web:1.1.0'), configMap('shop/new')] },
    );
    expect(changes(diff).sort()).toEqual([
      'added ConfigMap shop/new',
      'changed Deployment shop/web',
      'removed ConfigMap shop/old',
    ]);
    expect([...diff.changes, ...diff.downgrades].map((each) => each.release?.name)).toEqual(['db', 'db', 'db', 'db']);
    expect(diff.destructive).toEqual([]);
  });

  it('counts a dropped object as destructive while something still names it', () => {
    const service = (name: string) => object('v1', 'Service', `shop/${name}`);
    const routeTo = (name: string) =>
      object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop/web', {
        spec: { rules: [{ backendRefs: [{ name }] }] },
      });
    const renamed = (...beside: JsonObject[]) =>
      upgrade({ templates: [service('db')], beside: [routeTo('db')] }, { templates: [service('db-main')], beside });
    const message = expect.stringContaining('shop/web still names it');
    expect(renamed(routeTo('db')).destructive).toMatchObject([
      { cause: 'release-pruned', object: { name: 'db' }, message },
    ]);
    expect(renamed(routeTo('db-main')).destructive).toEqual([]);
  });

  it('folds labels that only follow the version, and no others', () => {
    const labels = (version: string, tier: string) => ({
      'helm.sh/chart': `app-${version}`,
      build: `v${version}`,
      tier,
    });
    const fields = (tier: string) =>
      upgrade(
        { templates: [web({}, labels('1.0.0', 'a'))] },
        { templates: [web({}, labels('1.1.0', tier))] },
      ).changes.flatMap((each) => each.fields.map(({ field }) => field));
    expect(fields('a')).toEqual([]);
    expect(fields('b')).toEqual(['metadata.labels.tier', 'spec.template.metadata.labels.tier']);
  });

  it('folds random values and masks Secrets', () => {
    const secret = (stringData: JsonObject): Sketch => ({
      templates: [object('v1', 'Secret', 'shop/a', { stringData })],
      unknown: [['stringData', 'random']],
    });
    const diff = upgrade(secret({ random: 'one', given: 'hunter2' }), secret({ random: 'two', given: 'hunter3' }));
    expect(diff.changes[0]?.fields).toEqual([{ field: 'stringData.given', change: 'changed', masked: true }]);
  });

  it.each<[JsonObject, string[]]>([
    [{}, ['immutable-field: reject Deployment shop/web']],
    [{ force: true }, ['immutable-field: reject Deployment shop/web']],
    [{ remediation: { strategy: 'uninstall' } }, ['immutable-field: reject Deployment shop/web']],
    [
      { remediation: { strategy: 'uninstall', retries: 1 } },
      ['immutable-field: recreate Deployment shop/web', '  recreate PersistentVolumeClaim shop/data'],
    ],
  ])('is refused for a new selector under %j', (settings, expected) => {
    const spec = { upgrade: settings };
    const diff = upgrade(
      { spec, templates: [web({ v: '1.0.0' }), data] },
      { spec, templates: [web({ v: '1.1.0' }), data] },
    );
    expect(destruction(diff)).toEqual(expected);
    expect(diff.destructive[0]?.hint).not.toContain('kustomize.toolkit');
  });

  it('makes an object with a random name anew', () => {
    const job = (name: string, image: string) =>
      object('batch/v1', 'Job', `shop/${name}`, {
        spec: { template: { spec: { containers: [{ name: 'a', image }] } } },
      });
    const refused = (name: string) =>
      destruction(upgrade({ templates: [job(name, 'a')] }, { templates: [job(name, 'b')] }));
    expect(refused('migrate')).toEqual(['immutable-field: reject Job shop/migrate']);
    expect(refused('migrate-${unknown}')).toEqual([]);
  });

  it('deletes nothing for a new kubeConfig', () => {
    const spec = { kubeConfig: { secretRef: { name: 'other' } } };
    expect(upgrade({ templates: [data] }, { spec, templates: [data], hook: [web({})] }).destructive).toEqual([]);
  });

  it('makes a hook anew, so nothing of it is immutable', () => {
    expect(upgrade({ hook: [web({ v: 'a' })] }, { hook: [web({ v: 'b' })] }).destructive).toEqual([]);
  });

  it('counts a workload or a route that goes, as when a layer prunes it', () => {
    const gone = [
      web({}),
      object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop/web'),
      object('batch/v1', 'Job', 'shop/migrate-1'),
    ];
    expect(destruction(upgrade({ templates: gone }, {})).sort()).toEqual(
      ['Deployment', 'HTTPRoute'].map((kind) => `release-pruned: delete ${kind} shop/web`),
    );
  });

  it('deletes a claim that goes, unless the live one is kept', () => {
    expect(destruction(upgrade({ templates: [data] }, {}))).toEqual([
      'release-pruned: delete PersistentVolumeClaim shop/data',
    ]);
    expect(destruction(upgrade({ templates: [data] }, { isUncertain: true }))).toEqual([
      'release-pruned: delete? PersistentVolumeClaim shop/data',
    ]);
    const diff = upgrade({ templates: [kept(data)] }, {});
    expect([diff.destructive, diff.changes]).toMatchObject([[], [{ orphaned: true }]]);
  });

  it('deletes a CRD that leaves the templates with its resources, even for crds/ or a layer', () => {
    const before = { templates: [crd()], beside: [widget] };
    for (const after of [{ beside: [widget] }, { crds: [crd()], beside: [widget] }, { beside: [widget, crd()] }]) {
      expect(destruction(upgrade(before, after))).toEqual([
        'release-pruned: delete CustomResourceDefinition widgets.example.com',
        '  recreate Widget shop/ledger',
      ]);
    }
    expect(upgrade({ crds: [crd()], beside: [widget] }, { beside: [widget] }).destructive).toEqual([]);
  });

  it.each<[JsonObject, RegExp]>([
    [{ upgrade: { crds: 'CreateReplace' } }, /^$/],
    [{ upgrade: { serverSideApply: 'enabled' } }, /^$/],
    [{ upgrade: { crds: 'Skip', serverSideApply: 'enabled' } }, /^not applied/],
    [{ install: { serverSideApply: false } }, /^not applied/],
    [{}, /^applied only if/],
  ])('says what becomes of crds/ under %j', (spec, note) => {
    const diff = upgrade({ spec, crds: [crd()] }, { spec, crds: [crd({ preserveUnknownFields: false })] });
    expect(diff.changes.map((each) => each.note ?? '')).toEqual([expect.stringMatching(note)]);
  });

  it('waits for a new version of a chart in Git, unless it goes by revision', () => {
    const edit = (spec: JsonObject) => upgrade({ spec, templates: [data] }, { spec, version: '1.0.0' });
    expect(changes(edit({}))).toEqual([expect.stringContaining('not applied until it gets a new version')]);
    expect(edit({}).destructive).toMatchObject([{ certain: false }]);
    expect(edit({ chart: { spec: { chart: './db', reconcileStrategy: 'Revision' } } }).destructive).toMatchObject([
      { certain: true },
    ]);
    expect(edit({ chart: null, chartRef: { kind: 'OCIRepository', name: 'a' } }).destructive).toMatchObject([
      { certain: true },
    ]);
  });
});

describe('an uninstall', () => {
  const installed = { templates: [crd(), data, configMap('shop/a'), kept(claim('shop/safe'))], beside: [widget] };

  it('takes what holds data, and the resources of templated CRDs', () => {
    const diff = upgrade(installed, { isGone: true, beside: [widget] });
    expect(destruction(diff)).toEqual([
      'pruned: delete HelmRelease shop/db',
      '  delete PersistentVolumeClaim shop/data',
      '  delete CustomResourceDefinition widgets.example.com',
      '  recreate Widget shop/ledger',
    ]);
    expect(diff.changes.filter(({ orphaned }) => orphaned).map((each) => each.object.name)).toEqual(['safe']);
  });

  it('follows a new name in Chart.yaml, and not a new path', () => {
    const templates = [data];
    expect(destruction(upgrade({ templates }, { templates, chart: 'other' }))).toEqual([
      'release-replaced: recreate HelmRelease shop/db',
      '  recreate PersistentVolumeClaim shop/data',
    ]);
    expect(upgrade({ templates }, { templates, spec: { chart: { spec: { chart: './sql' } } } }).destructive).toEqual(
      [],
    );
  });

  it('does not happen to a suspended release, whose heir upgrades it', () => {
    const diff = upgrade(
      { templates: [data], spec: { suspend: true } },
      { name: 'heir', spec: { releaseName: 'db' }, templates: [data] },
    );
    expect(diff.changes.filter((each) => each.release)).toEqual([]);
    expect(diff.destructive.flatMap(({ takes }) => takes)).toEqual([]);
  });

  it('is not needed for a Namespace to take what is kept', () => {
    const templates = [kept(claim('blog/data'))];
    expect(destruction(upgrade({ templates, beside: [namespace('blog')] }, { templates }))).toEqual([
      'pruned: delete Namespace blog',
      '  recreate PersistentVolumeClaim blog/data',
    ]);
  });
});

it('says which release was not compared, and calls it neither emptied nor safe', () => {
  const verdicts = (unrendered: Unseen['cause']) => {
    const diff = upgrade({ templates: [data] }, { unrendered });
    expect(diff).toMatchObject({
      status: 'unknown',
      changes: [],
      notCompared: [{ side: 'after', release: { name: 'db' } }],
    });
    return [isDestructive, breaksLayer].map((gate) => gate({ base: { ref: 'HEAD' }, clusters: [diff] }));
  };
  expect(verdicts('chart')).toEqual([true, false]);
  expect(verdicts('chart-failed')).toEqual([true, true]);
});

it("does not let a change pass because the base's locked chart is not at hand", () => {
  const passes = (more: Partial<Unseen>) => {
    const before = side({ unrendered: 'chart' }, '1.0.0');
    const unseen = before.unseen.map((part) => ({ ...part, ...more }));
    return !isDestructive({
      base: { ref: 'HEAD' },
      clusters: [diffClusters({ ...before, unseen }, side({}, '1.1.0'))],
    });
  };
  expect([passes({}), passes({ refused: true })]).toEqual([true, false]);
});
