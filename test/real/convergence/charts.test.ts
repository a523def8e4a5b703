import * as fs from 'node:fs';
import { Cluster, FluxApp, HelmRelease, Layer } from '../../../src';
import { renderRepository } from '../../../src/analysis/releases/render';
import { graph } from '../../../src/commands/graph/graph';
import { lint } from '../../../src/commands/lint/lint';
import type { Finding } from '../../../src/core/finding';
import type { JsonObject } from '../../../src/core/json';
import { formatLock } from '../../../src/repository/charts/lock';
import { Charts } from '../../../src/repository/charts/charts';
import { readRepository } from '../../../src/repository/read';
import { startApiServer } from '../../support/api-server';
import { PROJECT, tempDir } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { fluxObject, layer, yaml } from '../../support/repository';
import { fluxcdk, git, run } from '../../support/run';

beforeAll(() => {
  isolateHelm();
  process.env.XDG_CACHE_HOME = tempDir();
});
afterEach(() => jest.restoreAllMocks());

const crdOf = (group: string, kind: string): string => `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${kind.toLowerCase()}s.${group}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: ${kind}, plural: ${kind.toLowerCase()}s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
`;
const PROBES = crdOf('example.com', 'Probe');
const PROBE = '---\n{apiVersion: example.com/v1, kind: Probe, metadata: {name: web}}\n';
const SETTINGS = '---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n';
const ifServed = (then: string, otherwise = '', api = 'example.com/v1'): string =>
  `{{ if .Capabilities.APIVersions.Has "${api}" }}\n${then}\n{{ else }}\n${otherwise}\n{{ end }}\n`;

function chart(name: string, template: string, files: Record<string, string> = {}): Record<string, string> {
  const all = {
    'Chart.yaml': `{apiVersion: v2, name: ${name}, version: 1.0.0}`,
    'templates/all.yaml': template,
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`charts/${name}/${file}`, text]));
}

const specOf = (name: string) => ({
  chart: { spec: { chart: `./charts/${name}`, sourceRef: { kind: 'GitRepository', name: 'flux-system' } } } as const,
});
const release = (name: string, spec: JsonObject = {}): JsonObject =>
  fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { ...specOf(name), ...spec });

/** The releases `operator` and `web` in a layer each. `order` says which layer comes first, if one does. */
function repository(web: string, order?: 'operator' | 'web', files: Record<string, string> = {}): string {
  const after = (name: string): JsonObject => ({ wait: true, ...(order === name && { dependsOn: [{ name }] }) });
  return tempDir({
    ...chart('operator', PROBES),
    ...chart('web', web),
    'clusters/prod/layers.yaml': yaml(layer('operator', after('web')), layer('web', after('operator'))),
    'operator/release.yaml': yaml(release('operator')),
    'web/release.yaml': yaml(release('web')),
    ...files,
  });
}

const brief = (findings: readonly Finding[]): string[] =>
  findings.map(({ severity, rule, object }) => `${severity} ${rule} ${object?.kind}`);
const verdicts = async (root: string) => brief((await lint({ root })).findings);

async function kindsIn(root: string, name = 'web'): Promise<string[] | undefined> {
  const [cluster] = (await renderRepository(await readRepository({ root }))).fleet.clusters;
  const model = [...(cluster?.releases?.values() ?? [])].find((each) => each.release.id.name === name);
  return model?.objects.map(({ id }) => id.kind).sort();
}

describe('a chart that asks for an API', () => {
  const optional = SETTINGS + ifServed(PROBE);
  const required = ifServed(SETTINGS, '{{ fail "install the operator first" }}');

  test('sees it after the release that brings it, and each chart is rendered once', async () => {
    const root = repository(optional, 'operator');
    const render = jest.spyOn(Charts.prototype, 'render');
    expect(await kindsIn(root)).toEqual(['ConfigMap', 'Probe']);
    expect(render).toHaveBeenCalledTimes(2);
    expect(await verdicts(root)).toEqual([]);
  });

  test.each([
    [undefined, "Add operator to this layer's dependsOn."],
    ['web', 'That cannot come first'],
  ] as const)('leaves its object out when %s comes first, with a warning', async (order, hint) => {
    const root = repository(optional, order);
    expect(await kindsIn(root)).toEqual(['ConfigMap']);
    expect((await lint({ root })).findings).toMatchObject([
      {
        rule: 'api-comes-late',
        object: { kind: 'Probe' },
        release: { name: 'web' },
        hint: expect.stringContaining(hint),
      },
    ]);
  });

  test('and fails without it, is retried until it is there', async () => {
    expect(await verdicts(repository(required, 'operator'))).toEqual([]);
    expect(await verdicts(repository(required))).toEqual(['warning converges-after-retries HelmRelease']);
    expect(await verdicts(repository(required, 'web'))).toEqual(['error crd-not-ready HelmRelease']);
  });

  test('and fails without it, is no error where the cluster may have it from elsewhere', async () => {
    const root = repository(required, undefined, chart('operator', ''));
    expect(await verdicts(root)).toEqual(['warning missing-crd HelmRelease']);
    const told = { 'cdk8s.yaml': yaml({ fluxcdk: { charts: { operator: ['example.com'] } } }) };
    expect(await verdicts(repository(required, 'operator', { ...chart('operator', ''), ...told }))).toEqual([]);
  });

  test('passes on the CRD that it installs in turn', async () => {
    const root = repository(ifServed(crdOf('example.org', 'Gauge')), 'operator', {
      ...chart('last', ifServed(SETTINGS, '', 'example.org/v1/Gauge')),
      'web/release.yaml': yaml(release('web'), release('last', { dependsOn: [{ name: 'web' }] })),
    });
    expect(await kindsIn(root, 'last')).toEqual(['ConfigMap']);
  });

  test('is not blamed for a removed version that only `helm template` claims', async () => {
    const budget = (version: string) =>
      `{apiVersion: policy/${version}, kind: PodDisruptionBudget, metadata: {name: a}}`;
    expect(await verdicts(repository(ifServed(budget('v1beta1'), budget('v1'), 'policy/v1beta1')))).toEqual([]);
    expect(await verdicts(repository(budget('v1beta1')))).toEqual(['error wrong-api-version PodDisruptionBudget']);
  });
});

test('a failing template is an error that blocks its layer, unless the release waives it', async () => {
  const template = '# {{ required "set host" .Values.host }}';
  const root = repository(template, 'web');
  const { findings, notChecked } = await lint({ root });
  expect(findings).toMatchObject([
    { rule: 'chart-fails', severity: 'error', message: expect.stringContaining('set host') },
  ]);
  expect(notChecked).toMatchObject([{ cause: 'chart-failed', layer: 'web' }]);
  const blocked = (await graph({ root })).clusters[0]?.layers.flatMap((each) => (each.blocked ? each.name : []));
  expect(blocked).toEqual(['web', 'operator']);

  const metadata = { name: 'web', namespace: 'flux-system', annotations: { 'waive.fluxcdk/chart-fails': 'known' } };
  const waived = { 'web/release.yaml': yaml({ ...release('web'), metadata }) };
  expect(await verdicts(repository(template, 'web', waived))).toEqual([]);
});

test('a kubeVersion is an error if no release of Kubernetes near the default has it', async () => {
  const requiring = (range: string) =>
    verdicts(
      repository(
        '',
        undefined,
        chart('web', '', { 'Chart.yaml': `{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: "${range}"}` }),
      ),
    );
  expect(await requiring('<1.25.0-0')).toEqual(['error chart-fails HelmRelease']);
  expect(await requiring('>=1.35.0-0')).toEqual(['warning chart-fails HelmRelease']);
});

test('a template that fails is no error in YAML if a newer Kubernetes would cure it', async () => {
  const failing = (range: string) =>
    verdicts(repository(`{{ if semverCompare "${range}" .Capabilities.KubeVersion.Version }}{{ fail "no" }}{{ end }}`));
  expect(await failing('<1.36.0-0')).toEqual(['warning chart-fails HelmRelease']);
  expect(await failing('>1.20.0-0')).toEqual(['error chart-fails HelmRelease']);
});

test('a field of a newer Kubernetes is no error in YAML', async () => {
  const pod = (field: string) =>
    `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {${field}: {}, containers: [{name: a, image: a}]}}`;
  expect(await verdicts(repository(pod('schedulingGroup')))).toEqual(['warning unknown-field Pod']);
  expect(await verdicts(repository(pod('meshGroup')))).toEqual(['error unknown-field Pod']);
});

test("a custom resource is judged by the CRD of its cluster's chart, and a waiver on a release holds inside", async () => {
  const wrong = PROBE.replace('}}', ', namespace: default}, size: large}');
  expect(await verdicts(repository('', 'operator', { 'web/probe.yaml': wrong }))).toEqual([
    'error invalid-value Probe',
  ]);
  expect(await verdicts(repository(wrong, 'operator'))).toEqual(['error invalid-value Probe']);
  const metadata = { name: 'web', namespace: 'flux-system', annotations: { 'waive.fluxcdk/invalid-value': 'known' } };
  expect(
    await verdicts(repository(wrong, 'operator', { 'web/release.yaml': yaml({ ...release('web'), metadata }) })),
  ).toEqual([]);
});

describe('an app', () => {
  async function appWith({ locked = ['operator', 'web'], values = {}, provides = [] as string[] }) {
    const pins = locked.map((name) => ({ chart: `./charts/${name}`, user: `clusters/prod flux-system/${name}` }));
    const root = tempDir({
      ...chart('operator', `{{ if not .Values.bare }}\n${PROBES}{{ end }}`),
      ...chart('web', ifServed(PROBE)),
      'fluxcdk.lock': formatLock(pins),
    });
    await git(root, 'init');
    const app = new FluxApp({ root, outdir: tempDir() });
    const cluster = new Cluster(app, 'prod');
    const layerFor = (name: string) => new Layer(cluster, name, { namespace: 'flux-system' });
    new HelmRelease(layerFor('operator'), 'operator', {
      spec: { interval: '5m', ...specOf('operator'), values },
      provides,
    });
    new HelmRelease(layerFor('web'), 'web', { spec: { interval: '5m', ...specOf('web') } });
    return app;
  }
  const waitsOf = ({ clusters }: ReturnType<FluxApp['preview']>) =>
    clusters[0]?.layers.flatMap(({ name, edges = [] }) => edges.map(({ on }) => `${name} → ${on}`));

  test('gets the wait that lets a locked chart see its API', async () => {
    const preview = (await appWith({})).preview();
    expect(waitsOf(preview)).toEqual(['web → operator']);
    expect(preview.findings).toEqual([]);
  });

  test('is checked through a chart that is not locked, and not shaped by it', async () => {
    const preview = (await appWith({ locked: ['operator'] })).preview();
    expect(waitsOf(preview)).toEqual([]);
    expect(preview.findings).toMatchObject([{ rule: 'api-comes-late', hint: expect.stringContaining('fluxcdk lock') }]);
  });

  test('may not say that a release provides what its values switch off', async () => {
    const { findings } = (await appWith({ values: { bare: true }, provides: ['example.com'] })).preview();
    expect(brief(findings)).toContain('error provides-switched-off HelmRelease');
    // What the chart does not hold at all is taken to come from its operator.
    expect((await appWith({ provides: ['example.net'] })).preview().findings).toEqual([]);
  });

  test('stops without helm if a chart is locked, and else lists the chart as not checked', async () => {
    const [locked, unlocked] = [await appWith({}), await appWith({ locked: [] })];
    const bin = tempDir();
    fs.symlinkSync((await run('sh', ['-c', 'command -v git'])).stdout.trim(), `${bin}/git`);
    jest.replaceProperty(process, 'env', { ...process.env, PATH: bin, XDG_CACHE_HOME: tempDir() });
    expect(() => locked.preview()).toThrow(/locked charts.*\n.*helm/);
    expect(unlocked.preview().notChecked).toMatchObject([{ missingTool: 'helm' }, { missingTool: 'helm' }]);
  });
});

test('the committed output of examples/charts is current, with a wait that only its charts show', async () => {
  const top = tempDir({ '.git/HEAD': '', 'cdk8s.yaml': 'app: node -r tsx/cjs examples/charts/main.ts\n' });
  fs.cpSync(`${PROJECT}/examples/charts`, `${top}/examples/charts`, { recursive: true });
  fs.symlinkSync(`${PROJECT}/node_modules`, `${top}/node_modules`);
  const checked = await fluxcdk(['synth', '--check'], { cwd: top });
  expect(checked).toEqual({ status: 0, stdout: 'Everything is up to date.\n', stderr: '' });
  const { clusters } = await graph({ root: top, entries: [`${top}/examples/charts/clusters/production`] });
  expect(clusters[0]?.layers.flatMap(({ edges }) => edges)).toEqual([
    { on: 'monitoring', reasons: [expect.stringMatching(/^Check\S+ shop\/shop in release shop\/shop needs its CRD/)] },
  ]);
});

test('lint has an error for just those charts that `helm install` fails on', async () => {
  const hook = (event: string, text: string) =>
    text.replace('metadata: {', `metadata: {annotations: {helm.sh/hook: ${event}}, `);
  const probe = (group: string) => PROBE.replace('example.com', group);
  const typo = (name: string) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}, date: {}}`;
  const cases: [name: string, template: string, files?: Record<string, string>, serverSideApply?: boolean][] = [
    ['folder', probe('a.test'), { 'crds/all.yaml': crdOf('a.test', 'Probe') }],
    ['templated', crdOf('b.test', 'Probe') + probe('b.test')],
    ['hooked', hook('pre-install', crdOf('c.test', 'Probe')) + probe('c.test')],
    ['afterwards', crdOf('d.test', 'Probe') + hook('post-install', probe('d.test'))],
    ['homeless', SETTINGS.replace('}}', ', namespace: nowhere}}')],
    ['typo', typo('a')],
    ['lenient', typo('b'), {}, false],
    ['nulls', 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  labels:\ndata:\n'],
  ];
  const server = await startApiServer();
  try {
    for (const [name, template, files, serverSideApply = true] of cases) {
      const own = {
        ...chart('web', template, files),
        'web/release.yaml': yaml(release('web', { install: { serverSideApply } })),
      };
      const root = repository(template, undefined, own);
      const flags = ['--kubeconfig', server.kubeconfig, '--wait', `--server-side=${serverSideApply}`];
      const { status } = await run('helm', ['install', name, `${root}/charts/web`, ...flags]);
      const fails = (await verdicts(root)).some((verdict) => verdict.startsWith('error'));
      expect({ name, fails }).toEqual({ name, fails: status !== 0 });
    }
  } finally {
    await server.stop();
  }
});

describe('a chart that falls back to an old version of a kind that it needs', () => {
  const web = ifServed(PROBE, PROBE.replace('/v1', '/v1alpha1'), 'example.com/v1/Probe');
  const versionsIn = async (root: string) => {
    const [cluster] = (await renderRepository(await readRepository({ root }))).fleet.clusters;
    return cluster?.objects.all.filter(({ id, helm }) => helm && id.kind === 'Probe').map(({ version }) => version);
  };

  test('gets the served one if its CRD may come late', async () => {
    const root = repository(web);
    expect(await versionsIn(root)).toEqual(['v1']);
    expect((await verdicts(root)).filter((each) => each.startsWith('error'))).toEqual([]);
  });

  test('gets that of a CRD from elsewhere, or else that of the other objects in its group', async () => {
    const root = repository(web, undefined, { ...chart('operator', SETTINGS), 'crds/probes.yaml': PROBES });
    const { findings } = await lint({ root, crds: [`${root}/crds`] });
    expect(brief(findings)).toEqual(['warning missing-crd Probe']);

    fs.writeFileSync(`${root}/operator/own.yaml`, PROBE.replace('name: web', 'name: own, namespace: flux-system'));
    expect(await versionsIn(root)).toEqual(['v1']);
  });
});
