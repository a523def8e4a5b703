import { escapeLiteral, variablesUsed } from '../../../src/flux/substitution';
import { afterBuild, asApplied } from '../../../src/flux/transform';
import type { JsonObject } from '../../../src/core/json';
import { undefinedVariable } from '../../../src/analysis/rules/production/undefined-variable';
import { validateObject } from '../../../src/kubernetes/validate';
import { contextOf } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { ENCRYPTED, SOPS, check, clusterWith, configMap, inline, object, release, secret, summary } from './model';

const applied = (...args: Parameters<typeof clusterWith>) => clusterWith(...args).layers[1]!.objects[0]!;
const fromSources = (...substituteFrom: JsonObject[]): JsonObject => ({ postBuild: { substituteFrom } });
const VARS = { kind: 'ConfigMap', name: 'vars' };
const HIDDEN = { kind: 'Secret', name: 'hidden' };
const kustomization = (spec: JsonObject) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'child', { spec });

describe('values', () => {
  test('a number field that holds a variable is validated as the number', () => {
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'a', image: 'a' }] } };
    const spec = { replicas: '${N}', selector: { matchLabels: { a: 'b' } }, template };
    const deployment = object('apps/v1', 'Deployment', 'api', { spec });
    const { body, id, written } = applied(inline({ N: '2' }), [deployment]);
    const definition = catalogFor([]).get(id)!;
    expect(body.spec).toEqual({ ...spec, replicas: 2 });
    expect(written).toBe(deployment);
    expect(validateObject(body, definition, definition.versions[0]!)).toEqual([]);
    expect(summary(inline({ N: '2' }), [deployment])).toEqual([]);
  });

  test('a later source wins over an earlier one, and inline values over both', () => {
    const beside = [configMap({ A: 'one', B: 'one', C: 'o\nne' }, 'vars'), configMap({ A: 'two', B: 'two' }, 'more')];
    const spec = { postBuild: { substitute: { A: 'inline' }, substituteFrom: [VARS, { ...VARS, name: 'more' }] } };
    expect(applied(spec, [configMap({ a: '${A} ${B} ${C}' })], { beside }).body.data).toEqual({ a: 'inline two one' });
  });

  test.each<[string, JsonObject]>([
    ['plain', { stringData: { TOKEN: 'hunter2' } }],
    ['encrypted', { data: { TOKEN: ENCRYPTED }, ...SOPS }],
  ])('a value from a Secret that is %s stays a placeholder', (_, fields) => {
    const beside = [configMap({ A: 'a', TOKEN: 'old' }, 'vars'), secret(fields, 'hidden')];
    const { body, unknown } = applied(fromSources(VARS, HIDDEN), [configMap({ a: '${A}', b: '${A}:${TOKEN}' })], {
      beside,
    });
    expect(body.data).toEqual({ a: 'a', b: 'a:${TOKEN}' });
    expect(unknown).toEqual([['data', 'b']]);
  });

  test('a source that cannot be seen may define anything, and overwrite what came before', () => {
    const beside = [configMap({ A: 'a' }, 'vars')];
    const objects = [configMap({ a: '${A}', b: '${B:=b}' })];
    expect(applied(fromSources(VARS, HIDDEN), objects, { beside }).unknown).toEqual([
      ['data', 'a'],
      ['data', 'b'],
    ]);
    expect(summary(fromSources(VARS, HIDDEN), objects, { beside })).toEqual([]);
  });

  test('what is unknown in a Kustomization stays unknown in its objects', () => {
    const child = applied(fromSources(HIDDEN), [
      kustomization({ targetNamespace: '${TEAM}', ...inline({ A: '${X}', B: 'b' }) }),
    ]);
    const [inner] = asApplied([configMap({ a: '${A}', b: '${B}' })], child, () => undefined);
    expect(inner).toMatchObject({ id: { namespace: '${TEAM}' }, body: { data: { a: '${A}', b: 'b' } } });
    expect(inner?.unknown).toEqual(
      expect.arrayContaining([
        ['metadata', 'namespace'],
        ['data', 'a'],
      ]),
    );
  });

  test('objects that nothing changes are returned as they came', () => {
    const objects = [configMap({ a: '${A} $$' })];
    expect(asApplied(objects, kustomization({ postBuild: {} }), () => undefined)).toBe(objects);
    expect(afterBuild(objects, kustomization({ namePrefix: 'done-' }), () => undefined)).toBe(objects);
  });

  test('a kind that is known to be cluster-scoped gets no target namespace', () => {
    const issuer = {
      ...configMap({}),
      id: { group: 'cert-manager.io', kind: 'ClusterIssuer', name: 'a' },
      body: { metadata: { name: 'a' } },
    };
    const [result] = asApplied(
      [issuer],
      kustomization({ targetNamespace: 'shop' }),
      () => undefined,
      () => true,
    );
    expect(result?.body).toEqual({ metadata: { name: 'a' } });
  });

  test('variablesUsed names nested variables, and no escaped ones', () => {
    expect(variablesUsed('${A} $${B} $C ${D:=${E}} ${#A}')).toEqual(['A', 'D', 'E']);
    expect(variablesUsed('${a.b}')).toEqual([]);
  });
});

describe('undefined-variable', () => {
  test('a default beside an unused variable of a like name is a warning', () => {
    const uses = (size: string) => [configMap({ size, app: '${APP}' })];
    const variables = inline({ APP: 'a', OLD_SIZE: '50Gi' });
    expect(summary(variables, uses('${NEW_SIZE:=5Gi}'))).toEqual([
      'warning undefined-variable spec.postBuild.substitute.OLD_SIZE',
    ]);
    expect(summary(variables, uses('${NEW_SIZE:=5Gi} ${OLD_SIZE}'))).toEqual([]);
    expect(summary(variables, uses('${CLASS:=fast}'))).toEqual([]);
  });

  test('is an error in an app, with a suggestion and both ways out', () => {
    expect(check(inline({ SOURCES: 'a' }), [configMap({ run: 'cp ${SOURCE} .' })])).toMatchObject([
      {
        rule: 'undefined-variable',
        severity: 'error',
        field: 'data.run',
        message: expect.stringContaining('${SOURCE}'),
        hint: expect.stringMatching(/"SOURCES".*literal\(\).*substitute: disabled/),
      },
    ]);
  });

  test('is a warning in a repository', () => {
    expect(summary(inline({ A: 'a' }), [configMap({ a: 'a${SUFFIX}' })], { from: 'repository' })).toEqual([
      'warning undefined-variable data.a',
    ]);
  });

  test('an app says which names an external source holds', () => {
    const objects = [configMap({ a: '${TOKEN}', b: '${TOKN}' })];
    expect(summary(fromSources(HIDDEN), objects, { variables: ['TOKEN'] })).toEqual([
      'error undefined-variable data.b',
    ]);
  });

  test("a script's or a dashboard's own variable is flagged even when a source cannot be seen", () => {
    const data = {
      run: 'DIR=/tmp\nls ${DIR}\n',
      board: '{"templating": [{"name": "job"}], "expr": "${job}"}',
      env: 'HOST=${HOST}\n',
    };
    expect(summary(fromSources(HIDDEN), [configMap(data)], { from: 'repository' })).toEqual([
      'warning undefined-variable data.run',
      'warning undefined-variable data.board',
    ]);
  });

  test("another layer's variable is not inherited", () => {
    const cluster = clusterWith({}, [configMap({ host: '${DOMAIN}', home: '${HOME}' })]);
    const layers = cluster.layers.with(0, {
      ...cluster.layers[0]!,
      kustomization: kustomization(inline({ DOMAIN: 'a.io' })),
    });
    const problems = [
      ...undefinedVariable.check({ ...cluster, layers }, contextOf({ ...cluster, layers }, catalogFor([]))),
    ];
    expect(problems).toMatchObject([{ severity: 'warning', field: ['data', 'host'] }]);
  });

  const webhook = (group: string) =>
    object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'defaults', {
      webhooks: [{ rules: [{ apiGroups: [group] }] }],
    });
  const chart = (name: string) =>
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'defaults', { spec: { chart: { spec: { chart: name } } } });

  test.each([
    ['a webhook for Kustomizations', webhook('kustomize.toolkit.fluxcd.io'), 0],
    ['the chart of one', chart('kustomize-mutating-webhook'), 0],
    ['a webhook for everything', webhook('*'), 1],
    ['another chart', chart('podinfo'), 1],
  ])('beside %s, a layer may be given the variable', (_, other, amount) => {
    const read = clusterWith({}, [configMap({ host: '${DOMAIN}' })], { beside: [other], from: 'repository' });
    const layers = read.layers.with(0, {
      ...read.layers[0]!,
      kustomization: kustomization(inline({ DOMAIN: 'a.io' })),
    });
    const cluster = { ...read, layers };
    expect([...undefinedVariable.check(cluster, contextOf(cluster, catalogFor([])))]).toHaveLength(amount);
  });

  test('defaults, escapes, the opt-out and a layer without variables are fine', () => {
    const script = 'echo $$ ${HOME} ${a[0]} $1 $';
    const annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
    const optedOut = object('v1', 'ConfigMap', 'raw', { metadata: { annotations }, data: { script } });
    const escaped = configMap({ a: '${U:=a}', script: escapeLiteral(script) });
    expect(applied(inline({ A: 'a' }), [escaped]).body.data).toEqual({ a: 'a', script });
    expect(
      summary(inline({ A: 'a' }), [configMap({ a: '${U:=a}', b: escapeLiteral('echo $$ ${HOME} ^a$') }), optedOut]),
    ).toEqual([]);
    expect(summary({}, [configMap({ script })])).toEqual([]);
  });
});

describe('substitution-syntax', () => {
  test.each(['${V-d}', '${a.b}', '${a[0]}', '${{ x }}', '${}', 'a ${'])('%s fails the build', (a) => {
    expect(summary(inline({ V: 'v' }), [configMap({ a })], { from: 'repository' })).toEqual([
      'error substitution-syntax data.a',
    ]);
  });

  test('the message gives the line in a script', () => {
    expect(check(inline({ V: 'v' }), [configMap({ a: 'one\necho ${a[0]} two\n' })])[0]?.message).toContain(
      '`${a[0]}` on line 2',
    );
  });

  test.each(['*.x.io', 'a: b'])('so does the value %s', (V) => {
    expect(summary(inline({ V }), [configMap({ a: '${V}' })])).toEqual(['error substitution-syntax data.a']);
  });

  test('it is a doubt when the only source is optional and unseen', () => {
    expect(summary(fromSources({ ...VARS, optional: true }), [configMap({ a: '${a.b}' })])).toEqual([
      'warning substitution-syntax data.a',
    ]);
  });
});

test('a bad name is reported where it is defined, even if unused', () => {
  const findings = check(fromSources(VARS), [configMap({})], {
    beside: [configMap({ 'my-name': 'a', fine: 'b' }, 'vars')],
  });
  expect(findings).toMatchObject([
    { rule: 'variable-name', severity: 'error', object: { name: 'vars' }, field: 'data.my-name' },
  ]);
});

describe('variable-value', () => {
  test('text that becomes a number in a text field is an error', () => {
    expect(check(inline({ ID: '007' }), [configMap({ id: '${ID}' })])).toMatchObject([
      {
        rule: 'variable-value',
        severity: 'error',
        message: 'This field takes text, but after substitution 007 becomes the number 7.',
      },
    ]);
  });

  test('where any type will do, only a changed spelling or cut text is flagged', () => {
    const variables = { port: '8080', flag: 'true', list: '[1]', tag: '1.10', word: 'on', cut: 'a #b' };
    const values = Object.fromEntries(Object.keys(variables).map((name) => [name, `\${${name}}`]));
    expect(summary(inline(variables), [release(values)])).toEqual(
      ['tag', 'word', 'cut'].map((name) => `warning variable-value spec.values.${name}`),
    );
  });

  test('quotes from a variable, quantities and ports are fine', () => {
    const container = {
      resources: { limits: { cpu: '${N}' } },
      livenessProbe: { tcpSocket: { port: '${N}' } },
      args: ['${Q}${N}${Q}'],
    };
    expect(
      summary(inline({ N: '2', Q: '"' }), [object('v1', 'Pod', 'a', { spec: { containers: [container] } })]),
    ).toEqual([]);
  });
});

test.each([
  ['echo $$ > pid', true],
  ['DO $$ BEGIN', true],
  ['pa$$word', true],
  ['$${HOME} $$1 $$HOME $$(date) ^a.*$$', false],
])('collapsed-dollar on %s: %s', (a, isFlagged) => {
  expect(summary(inline({ V: 'v' }), [configMap({ a })], { from: 'repository' })).toEqual(
    isFlagged ? ['warning collapsed-dollar data.a'] : [],
  );
});

test("no message quotes a Secret's text", () => {
  const stringData = { a: 'x${hunter2}', b: '${hunter2.x}', c: '${N}', d: 'hunter$$a' };
  const findings = check(inline({ N: '4711', hunter3: 'a' }), [secret({ stringData })], { from: 'repository' });
  expect(findings).toHaveLength(5);
  expect(JSON.stringify(findings)).not.toMatch(/hunter|4711/);
});

test('unsafe-yaml covers kustomize in an app, and substitution wherever it runs', () => {
  const objects = [release({ '<<': 'a', tab: '\ta\nb', id: 2n ** 53n + 1n })];
  expect(summary({}, objects)).toEqual(['error unsafe-yaml spec.values["<<"]']);
  expect(summary(inline({ V: 'v' }), objects, { from: 'repository' })).toEqual([
    'error unsafe-yaml spec.values.tab',
    'error unsafe-yaml spec.values.id',
  ]);
});

test('encrypted text gets a warning in a repository if its layer decrypts and substitutes', () => {
  const spec = { ...inline({ A: 'a' }), decryption: { provider: 'sops' } };
  const about = (given: JsonObject, sealed: ReturnType<typeof secret>) =>
    summary(given, [sealed], { from: 'repository' }).filter((line) => line.includes('substituted-secret'));
  const text = { stringData: { a: ENCRYPTED }, ...SOPS };
  expect(about(spec, secret(text))).toEqual(['warning substituted-secret stringData.a']);
  expect(about(spec, object('v1', 'ConfigMap', 'a', { data: { a: ENCRYPTED }, ...SOPS }))).toHaveLength(1);
  expect(about(spec, secret({ data: { a: ENCRYPTED }, ...SOPS }))).toEqual([]);
  expect(about({ decryption: spec.decryption }, secret(text))).toEqual([]);
  const annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
  expect(about(spec, secret({ ...text, metadata: { annotations } }))).toEqual([]);
  expect(about({ ...spec, commonMetadata: { annotations } }, secret(text))).toHaveLength(1);
});
