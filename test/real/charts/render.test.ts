import * as fs from 'node:fs';
import * as path from 'node:path';
import { build } from '../../../src/commands/build/build';
import type { JsonObject } from '../../../src/core/json';
import { assignmentsOf } from '../../../src/flux/target-path';
import { runStepsSync } from '../../../src/repository/steps';
import { chartIn, dataOf, fromGit, objectsOf, release, renderAll, showing, source } from '../../support/charts';
import { withEnv, withoutHelm } from '../../support/charts';
import { crd, stream } from '../../support/crds';
import { tempDir, writeFiles } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { configMap, fluxObject, layer, yaml } from '../../support/repository';
import { output, run } from '../../support/run';

isolateHelm();

const repository = (files: Record<string, string>, ...objects: JsonObject[]): string =>
  tempDir({ ...files, 'clusters/prod/all.yaml': yaml(...objects) });
const ECHO = chartIn('echo', {
  'values.yaml': 'replicas: 1\ndefault: true',
  'templates/a.yaml': showing({ values: '.Values | toJson', version: '.Chart.Version' }),
});
const valuesOf = (result: unknown) => JSON.parse(dataOf(result).values);
const secret = (name: string, stringData: JsonObject) => ({ ...configMap(name), kind: 'Secret', stringData });
const hook = (name: string, events: string) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name, annotations: { 'helm.sh/hook': events } } });

describe('a release', () => {
  const files = chartIn('shop', {
    '.helmignore': 'templates/draft.yaml',
    'crds/all.yaml': stream(crd('Widget'), configMap('stray')),
    'templates/draft.yaml': '{{ fail "ignored" }}',
    'templates/a.yaml': showing({ namespace: '.Release.Namespace' }),
    'templates/role.yaml':
      '{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, namespace: x}}',
    'templates/hooks.yaml': `${hook('migrate', 'pre-install,test')}\n---\n${hook('smoke', 'test')}`,
  });
  const annotate = {
    target: { kind: 'ConfigMap|Pod' },
    patch: '- {op: add, path: /metadata/annotations/seen, value: "yes"}',
  };
  const spec = {
    ...fromGit('./shop'),
    targetNamespace: 'store',
    commonMetadata: { labels: { team: 'a' } },
    postRenderers: [{ kustomize: { patches: [annotate] } }],
  };

  it('installs CRDs, templates and hooks, each with what Flux and Helm add to it', async () => {
    const { web } = await renderAll({ root: repository(files, release('web', spec)) });
    const origin = { 'helm.toolkit.fluxcd.io/name': 'web', 'helm.toolkit.fluxcd.io/namespace': 'flux-system' };
    const labels = { ...origin, team: 'a', 'app.kubernetes.io/managed-by': 'Helm' };
    const annotations = { 'meta.helm.sh/release-name': 'store-web', 'meta.helm.sh/release-namespace': 'store' };
    expect(objectsOf(web).map(({ helm, body }) => [helm?.from, helm?.file, body.metadata])).toEqual([
      ['crds', 'crds/all.yaml', { name: 'widgets.example.org', labels: origin }],
      [
        'templates',
        'templates/a.yaml',
        { name: 'store-web', namespace: 'store', labels, annotations: { ...annotations, seen: 'yes' } },
      ],
      ['templates', 'templates/role.yaml', { name: 'r', labels, annotations }],
      [
        'hook',
        'templates/hooks.yaml',
        { name: 'migrate', namespace: 'store', annotations: { 'helm.sh/hook': 'pre-install,test' } },
      ],
    ]);
  });

  it('leaves out the CRDs and hooks that it turns off, and lets a post-renderer see hooks in Flux 2.9', async () => {
    const bare = {
      ...fromGit('./shop'),
      install: { crds: 'Skip', disableHooks: true },
      upgrade: { disableHooks: true },
    };
    const instance = {
      ...source('FluxInstance', 'flux', { distribution: { version: '2.9.0' } }),
      apiVersion: 'fluxcd.controlplane.io/v1',
    };
    const all = await renderAll({ root: repository(files, instance, release('bare', bare), release('web', spec)) });
    expect(objectsOf(all.bare).map(({ id }) => id.kind)).toEqual(['ConfigMap', 'ClusterRole']);
    expect(objectsOf(all.web).at(-1)).toMatchObject({
      helm: { from: 'hook' },
      body: { metadata: { annotations: { seen: 'yes' } } },
    });
  });

  it('sees the APIs of its cluster and of its own crds/, and none that Kubernetes has dropped', async () => {
    const apis = [
      'policy/v1/PodDisruptionBudget',
      'policy/v1beta1',
      'example.org/v1/Widget',
      'given.io/v1',
      'absent.io/v1',
    ];
    const questions = apis.map((api, index) => [`q${index}`, `.Capabilities.APIVersions.Has "${api}"`]);
    const chart = chartIn(
      'asks',
      {
        'crds/a.yaml': stream(crd('Widget')),
        'values.yaml': 'part: { enabled: false }',
        ...chartIn('charts/part', { 'crds/a.yaml': stream(crd('Gadget', {}, { group: 'absent.io' })) }),
        'templates/a.yaml': showing({ ...Object.fromEntries(questions), minor: '.Capabilities.KubeVersion.Minor' }),
      },
      { dependencies: [{ name: 'part', version: '1.0.0', condition: 'part.enabled' }] },
    );
    const root = repository(chart, release('a', fromGit('./asks')));
    const { a } = await renderAll({ root, apis: ['given.io/v1'], kubeVersion: '1.33' });
    expect(dataOf(a)).toEqual({ q0: 'true', q1: 'false', q2: 'true', q3: 'true', q4: 'false', minor: '33' });
  });

  it('sees an API whose name comes from its values', async () => {
    const chart = chartIn('asks', {
      'templates/a.yaml': showing({ has: '.Capabilities.APIVersions.Has (print .Values.group "/v1")' }),
    });
    const root = repository(chart, release('a', { ...fromGit('./asks'), values: { group: 'given.io' } }));
    expect(dataOf((await renderAll({ root, apis: ['given.io/v1'] })).a)).toEqual({ has: 'true' });
  });

  it('gets its subcharts from the repository, under their aliases', async () => {
    const dependency = { name: 'echo', version: '1.x', repository: 'file://../echo' };
    const dependencies = [
      { ...dependency, alias: 'one' },
      { ...dependency, alias: 'two', condition: 'two.enabled' },
    ];
    const charts = {
      ...ECHO,
      ...chartIn('top', {}, { dependencies }),
      ...chartIn('late', {}, { dependencies: [{ ...dependency, version: '2.x' }] }),
    };
    const values = { one: { replicas: 3 }, two: { enabled: false } };
    const { top, late } = await renderAll({
      root: repository(charts, release('top', { ...fromGit('./top'), values }), release('late', fromGit('./late'))),
    });
    expect(objectsOf(top).map(({ helm }) => helm?.file)).toEqual(['charts/one/templates/a.yaml']);
    expect(valuesOf(top)).toMatchObject({ replicas: 3 });
    expect(late).toMatchObject({
      isCertain: true,
      message: 'The chart depends on echo 2.x, but ./echo has version 1.0.0.',
    });
  });
});

it('finds the chart of an ExternalArtifact in its folder, as Helm does in an archive', async () => {
  const made = (name: string, to: string) => [
    fluxObject('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', name, {
      sources: [{ alias: 'git', kind: 'GitRepository', name: 'flux-system' }],
      artifacts: [{ name, copy: [{ from: '@git/echo/**', to }] }],
    }),
    release(name, { chartRef: { kind: 'ExternalArtifact', name } }),
  ];
  const root = repository(ECHO, ...made('inside', '@artifact/any/'), ...made('bare', '@artifact/'));
  const { inside, bare } = await renderAll({ root });
  expect(valuesOf(inside)).toEqual({ replicas: 1, default: true });
  expect(bare).toMatchObject({ isCertain: true, message: expect.stringContaining('wants the chart in a folder') });
});

describe('values', () => {
  it('come from valuesFiles, then valuesFrom, then the release, after substitution', async () => {
    const chart = source('HelmChart', 'echo', {
      ...(fromGit('./echo') as any).chart.spec,
      reconcileStrategy: 'Revision',
      valuesFiles: ['base.yaml', 'gone.yaml'],
      ignoreMissingValuesFiles: true,
    });
    const valuesFrom: JsonObject[] = [
      { kind: 'ConfigMap', name: 'settings' },
      { kind: 'ConfigMap', name: 'settings', valuesKey: 'none', optional: true },
      { kind: 'ConfigMap', name: 'settings', valuesKey: 'port', targetPath: 'map.port' },
      { kind: 'ConfigMap', name: 'settings', valuesKey: 'port', targetPath: 'top' },
    ];
    const values = { c: '${stage}', top: 'inline', map: { port: 1 } };
    const apps = yaml(
      chart,
      configMap('settings', { 'values.yaml': 'b: from\nc: from', port: '8080' }),
      release('a', { chartRef: { kind: 'HelmChart', name: 'echo' }, valuesFrom, values }),
    );
    const files = { ...ECHO, 'base.yaml': 'a: file\nb: file', 'apps/all.yaml': apps };
    const { a } = await renderAll({
      root: repository(files, layer('apps', { postBuild: { substitute: { stage: 'prod' } } })),
    });
    expect(valuesOf(a)).toEqual({ a: 'file', b: 'from', c: 'prod', top: 'inline', map: { port: 8080 } });
    expect(dataOf(a).version).toMatch(/^1\.0\.0\+[\da-f]{12}\.1$/);
  });

  it('with a targetPath are read as helm reads --set', async () => {
    const texts = ['text', 'TRUE', 'null', '007', '-12', '1.5', '', '{a,2}', 'a\\,b', 'x,other.y=1', 'a=b'];
    const paths = texts.map((_, index) => (index % 2 === 0 ? `k${index}.a\\.b` : `k${index}[1].c`));
    const chart = path.join(tempDir(chartIn('bare', { 'templates/a.yaml': ECHO['echo/templates/a.yaml']! })), 'bare');
    const printed = await output('helm', ['template', chart, ...texts.map((text, i) => `--set=${paths[i]}=${text}`)]);
    const valuesFrom = paths.map((targetPath, index) => ({
      kind: 'ConfigMap',
      name: 'c',
      valuesKey: `t${index}`,
      targetPath,
    }));
    const data = Object.fromEntries(texts.map((text, index) => [`t${index}`, text]));
    const root = repository(
      chartIn('bare', { 'templates/a.yaml': ECHO['echo/templates/a.yaml']! }),
      configMap('c', data),
      release('a', { ...fromGit('./bare'), valuesFrom }),
    );
    expect(valuesOf((await renderAll({ root })).a)).toEqual(JSON.parse(JSON.parse(/values: (.*)/.exec(printed)![1]!)));
    expect(['a,b', '{a'].map((text) => assignmentsOf('k', text))).toEqual([undefined, undefined]);
    expect(assignmentsOf('k', '"12"')).toEqual([[['k'], '12']]);
  });

  it('fail where helm cannot follow a targetPath through the other values', async () => {
    const files = chartIn('bare', { 'templates/a.yaml': ECHO['echo/templates/a.yaml']! });
    const values = { text: 'a', none: null, map: {}, list: ['a', null, []] };
    const paths = [
      'text.a',
      'none.a',
      'none[0]',
      'map.a.b',
      'map[0]',
      'list.a',
      'list[0].a',
      'list[0][0]',
      'list[1][0]',
    ];
    const folder = tempDir({ ...files, 'given.yaml': JSON.stringify(values) });
    const releases = paths.map((targetPath, index) =>
      release(`r${index}`, { ...fromGit('./bare'), values, valuesFrom: [{ kind: 'Secret', name: 's', targetPath }] }),
    );
    const results = await renderAll({ root: repository(files, ...releases) });
    for (const [index, targetPath] of paths.entries()) {
      const { status } = await run('helm', ['template', 'bare', '-f', 'given.yaml', `--set=${targetPath}=x`], {
        cwd: folder,
      });
      expect([targetPath, results[`r${index}`]!.status]).toEqual([targetPath, status === 0 ? 'rendered' : 'failed']);
    }
    expect(results.r1).toMatchObject({
      isCertain: true,
      message: 'Flux cannot set none.a, since the value none is not a map.',
    });
  });

  it('from a Secret cure no template that cannot be parsed', async () => {
    const spec = { ...fromGit('./db'), valuesFrom: [{ kind: 'Secret', name: 'elsewhere' }] };
    const root = repository(chartIn('db', { 'templates/a.yaml': '{{ if .Values.a }}' }), release('a', spec));
    expect((await renderAll({ root })).a).toMatchObject({ stage: 'template', isCertain: true });
  });

  it('from a Secret are unknown wherever they end up', async () => {
    const chart = chartIn('db', {
      'values.yaml': 'replicas: 1',
      'templates/a.yaml': showing({
        url: 'printf "db://%s@host" .Values.password',
        encoded: '.Values.token | b64enc',
        replicas: 'add .Values.replicas 1',
        fixed: '"same"',
      }),
    });
    const valuesFrom: JsonObject[] = [
      { kind: 'Secret', name: 's' },
      { kind: 'Secret', name: 's', valuesKey: 'token', targetPath: 'token' },
    ];
    const data = { 'values.yaml': 'password: hunter2\nreplicas: 4242', token: 'sesame' };
    const root = repository(chart, secret('s', data), release('a', { ...fromGit('./db'), valuesFrom }));
    const { a } = await renderAll({ root });
    expect(dataOf(a)).toEqual({
      url: 'db://${unknown}@host',
      encoded: '${unknown}',
      replicas: '${unknown}',
      fixed: 'same',
    });
    expect(objectsOf(a)[0]!.unknown?.map((field) => field[1])).toEqual(['url', 'encoded', 'replicas']);
  });
});

it('takes a required value to come from a Secret that cannot be read, and a patch of Kubernetes to be unknown', async () => {
  const data = {
    host: 'required "Give a host" .Values.host',
    image: 'print "kubectl:" .Capabilities.KubeVersion.Version',
  };
  const spec = { ...fromGit('./needs'), valuesFrom: [{ kind: 'Secret', name: 'elsewhere' }] };
  const { a } = await renderAll({
    root: repository(chartIn('needs', { 'templates/a.yaml': showing(data) }), release('a', spec)),
    kubeVersion: '1.33',
  });
  expect(dataOf(a)).toEqual({ host: '${unknown}', image: 'kubectl:v1.33.${unknown}' });
  expect([a.model.isUncertain, objectsOf(a)[0]!.unknown]).toEqual([
    true,
    [
      ['data', 'host'],
      ['data', 'image'],
    ],
  ]);
});

it("gives a map's keys in one order", async () => {
  const data = {
    piped: '.Values | keys | join ""',
    nested: 'join "" (keys (omit .Values "a"))',
    text: '`{{ keys }} | )`',
  };
  const template = `${showing(data)}  looped: {{ range keys .Values -}} {{ . }} {{- end }}`;
  const values = Object.fromEntries('kjihgfedcba'.split('').map((key) => [key, 1]));
  const { a } = await renderAll({
    root: repository(chartIn('map', { 'templates/a.yaml': template }), release('a', { ...fromGit('./map'), values })),
  });
  expect(dataOf(a)).toEqual({
    piped: 'abcdefghijk',
    nested: 'bcdefghijk',
    text: '{{ keys }} | )',
    looped: 'abcdefghijk',
  });
});

describe('a failure', () => {
  it('is certain only if nothing that the cluster knows could cure it', async () => {
    const charts = {
      ...chartIn('needs', {
        'templates/a.yaml': `{{ if not .Values.host }}{{ fail "Give a host" }}{{ end }}\n${showing({ a: '1' })}`,
      }),
      ...chartIn('looks', {
        'templates/_helpers.tpl': '{{ define "found" }}{{ (lookup "v1" "Secret" "a" "b").data }}{{ end }}',
        'templates/a.yaml': '{{ if not (include "found" . | contains "key") }}{{ fail "No key" }}{{ end }}',
      }),
      ...chartIn('new', {}, { kubeVersion: '>=2.0.0' }),
      ...chartIn('twice', { 'templates/a.yaml': showing({ a: '1' }), 'templates/b.yaml': showing({ b: '1' }) }),
    };
    const broken = { patches: [{ target: { kind: 'ConfigMap' }, patch: '- {op: replace, path: /no/such, value: 1}' }] };
    const root = repository(
      charts,
      release('plain', fromGit('./needs')),
      release('hidden', { ...fromGit('./needs'), valuesFrom: [{ kind: 'Secret', name: 'elsewhere' }] }),
      release('patched', { ...fromGit('./needs'), values: { host: 'a' }, postRenderers: [{ kustomize: broken }] }),
      release('misplaced', fromGit('./needs', { valuesFiles: ['Chart.yaml'] })),
      ...['looks', 'new', 'twice', 'nowhere'].map((name) => release(name, fromGit(`./${name}`))),
    );
    const failed = (stage: string, isCertain: boolean, text: string) => ({
      stage,
      isCertain,
      message: expect.stringContaining(text),
    });
    expect(await renderAll({ root })).toMatchObject({
      plain: failed('template', true, 'Give a host'),
      hidden: failed('template', false, 'Give a host'),
      looks: failed('template', false, 'No key'),
      new: failed('kube-version', true, '>=2.0.0'),
      twice: failed('post-render', true, 'templates/a.yaml and templates/b.yaml'),
      patched: {
        ...failed('post-render', true, 'doc is missing path: /no/such'),
        field: ['spec', 'postRenderers', 0, 'kustomize'],
      },
      misplaced: {
        ...failed('chart', true, 'no values file'),
        hint: expect.stringContaining('Write needs/Chart.yaml'),
      },
      nowhere: failed('chart', true, 'no ./nowhere/Chart.yaml'),
    });
  });
});

it("keeps a Secret's value out of what a post-renderer's failure says", async () => {
  const patches = [{ target: { kind: 'Secret' }, patch: '[{op: add, path: /stringData/a, value: hunter2}]' }];
  const root = repository(ECHO, release('a', { ...fromGit('./echo'), postRenderers: [{ kustomize: { patches } }] }));
  expect((await renderAll({ root })).a.message).toMatch(/^(?![^]*hunter2).*unable to parse/);
});

describe('a render', () => {
  const random = chartIn('dice', {
    'templates/a.yaml': showing(
      { password: 'randAlphaNum 16', day: 'now | date "2006"', epoch: 'now | unixEpoch', fixed: '"for now"' },
      'job-{{ randAlpha 12 | lower }}',
    ),
  });
  const root = () =>
    repository({ ...random, ...ECHO }, release('a', fromGit('./dice')), release('b', fromGit('./echo')));
  const bodies = (all: Record<string, unknown>) =>
    Object.values(all)
      .flatMap(objectsOf)
      .map(({ body }) => body);

  it('is the same each time and with either driver', async () => {
    const first = await renderAll({ root: root() });
    expect(objectsOf(first.a)[0]).toMatchObject({
      id: { name: 'job-${unknown}' },
      body: { data: { password: '${unknown}', day: '${unknown}', epoch: '${unknown}', fixed: 'for now' } },
    });
    const again = await withEnv('XDG_CACHE_HOME', tempDir(), () => renderAll({ root: root() }, runStepsSync));
    expect(bodies(again)).toEqual(bodies(first));
  });

  it('is kept for the version of helm that made it, which is asked once', async () => {
    const real = (await output('sh', ['-c', 'command -v helm'])).trim();
    const bin = tempDir();
    const stub = `#!/bin/sh\necho $1 >>"$0.log"\n[ $1 = version ] && exec cat "$0.version"\nexec '${real}' "$@"\n`;
    fs.writeFileSync(path.join(bin, 'helm'), stub, { mode: 0o755 });
    const both = repository(ECHO, release('a', fromGit('./echo')), release('b', fromGit('./echo')));
    const callsWith = async (version: string): Promise<string> => {
      writeFiles(bin, { 'helm.version': version, 'helm.log': '' });
      await withEnv('PATH', bin + path.delimiter + process.env.PATH!, () => renderAll({ root: both }));
      return fs.readFileSync(path.join(bin, 'helm.log'), 'utf8').trim().replaceAll('\n', ' ');
    };
    expect(await callsWith('v4.0.0')).toBe('version template template');
    expect(await callsWith('v4.0.0')).toBe('version');
    expect(await callsWith('v4.0.1')).toBe('version template template');
  });

  it('has no trace of a random key, of a list of random length, or of a number that may come up twice', async () => {
    const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: {{ randInt 1 3 | until | toJson }} },
      data: {fixed: a, k{{ randAlpha 12 }}: a, coin: "{{ index (list 1 2) (randInt 0 2) }}"}}`;
    const files = chartIn('coin', { 'templates/a.yaml': template });
    const { a } = await renderAll({ root: repository(files, release('a', fromGit('./coin'))) });
    expect(dataOf(a)).toEqual({ fixed: 'a', coin: '${unknown}' });
    expect(objectsOf(a)[0]).toMatchObject({ body: { metadata: { finalizers: [] } } });
  });

  it('is skipped without helm, by either driver and whatever the cache holds', async () => {
    await renderAll({ root: root() });
    for (const run of [undefined, runStepsSync]) {
      const { a } = await withoutHelm(() => renderAll({ root: root() }, run));
      expect(a).toMatchObject({
        status: 'skipped',
        missingTool: 'helm',
        description: expect.stringContaining('helm.sh'),
      });
    }
  });
});

describe('build', () => {
  const chart = chartIn('db', {
    'templates/a.yaml': JSON.stringify({ ...secret('inner', { key: 'from-the-chart' }) }),
  });
  const files = {
    ...chart,
    'apps/all.yaml': yaml(release('db', fromGit('./db')), secret('own', { key: 'in-the-file' })),
  };
  const names = ({ objects }: { objects: readonly any[] }) =>
    objects.map(({ layer, body }) => `${layer} ${body.metadata.name}`);

  it("gives layers in order, and a release's objects on request", async () => {
    const root = repository(files, layer('apps'));
    expect(names(await build({ root }))).toEqual(['flux-system apps', 'apps own', 'apps db']);
    const result = await build({ root, layer: 'apps', charts: true });
    expect(names(result)).toEqual(['apps own', 'apps db', 'apps inner']);
    expect(result.objects[2]).toMatchObject({ release: { name: 'db' }, file: 'templates/a.yaml' });
    await expect(build({ root, layer: 'aps' })).rejects.toThrow('There is no layer aps. There are: flux-system, apps.');
  });

  it('masks Secrets unless it is told not to', async () => {
    const root = repository(files, layer('apps'));
    const shown = async (showSecrets: boolean) =>
      JSON.stringify(await build({ root, charts: true, showSecrets })).match(/in-the-file|from-the-chart/g);
    expect([await shown(false), await shown(true)]).toEqual([null, ['in-the-file', 'from-the-chart']]);
  });

  it("masks a password among a release's values, with or without its chart", async () => {
    const values = {
      auth: { adminPassword: 'hush', existingSecret: 'shown', passwordKey: 'shown', token: '${shown}' },
      env: [{ name: 'API_KEY', value: 'hush' }],
    };
    const root = repository(chartIn('db', {}), release('db', { ...fromGit('./db'), values }));
    for (const charts of [false, true])
      expect(JSON.stringify(await build({ root, charts })).match(/hush|shown/g)).toEqual(['shown', 'shown', 'shown']);
  });

  it("masks a release's value that its chart puts into a Secret", async () => {
    const template = JSON.stringify(secret('inner', { key: '{{ .Values.dsn }}' }));
    const values = { dsn: 'written-inline', size: 'not-secret' };
    const root = repository(
      {
        ...chartIn('db', { 'templates/a.yaml': template }),
        'apps/all.yaml': yaml(release('db', { ...fromGit('./db'), values })),
      },
      layer('apps'),
    );
    const shown = JSON.stringify(await build({ root, charts: true }));
    expect(shown.match(/written-inline|not-secret/g)).toEqual(['not-secret']);
  });
});
