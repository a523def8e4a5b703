import { ApiObject } from 'cdk8s';
import {
  HelmApp,
  Layer,
  SopsFile,
  YamlFile,
  literal,
  placeholder,
  variables,
  variablesFrom,
  waive,
  type FluxApp,
} from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { SEALED } from '../../support/adoption';
import { tempDir } from '../../support/files';
import { documents, errorsOf, newCluster, newLayer, rulesOf, specOf, synthesize } from '../../support/synth';

const decryption = { secretRef: { name: 'sops-age' } };
const fileOf = (text: string) => `${tempDir({ 'a.yaml': text })}/a.yaml`;
const applied = (app: FluxApp, name: string) =>
  documents(synthesize(app).output['test.k8s.yaml']).find(({ metadata }) => metadata.name === name);

function withVariable() {
  const { app, cluster, layer } = newLayer({ decryption });
  const { DOMAIN } = variables(cluster, { DOMAIN: 'example.com' });
  new ConfigMap(layer, 'site', { data: { DOMAIN } });
  return { app, cluster, layer, DOMAIN };
}

function withOwnPostBuild() {
  const { app, cluster } = newCluster({ decryption });
  const spec = { postBuild: { substitute: { DOMAIN: 'example.com' } } };
  return { app, layer: new Layer(cluster, 'main', { namespace: 'flux-system', spec }) };
}

describe('in a layer with declared variables', () => {
  test.each(['echo $$ >pid', 'pa$$word', '${a.b}', '${{ x }}', '${1}:9100', 'open ${', 'DO $$ BEGIN END $$;', '$HOME'])(
    '%j cannot be meant for Flux, and arrives as it is',
    (text) => {
      const { app, layer, DOMAIN } = withVariable();
      new HelmApp(layer, 'web', { chart: 'oci://example.com/web', version: '1.0.0', values: { [text]: [text] } });
      new ApiObject(layer, 'a', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'a' },
        data: { text: `${DOMAIN} ${text}` },
      });
      expect(app.preview().findings).toEqual([]);
      const objects = documents(synthesize(app).output['test.k8s.yaml']);
      expect(objects.find(({ kind }) => kind === 'HelmRelease').spec.values).toEqual({ [text]: [text] });
      expect(applied(app, 'a').data.text).toBe(`example.com ${text}`);
    },
  );

  test.each([':${PORT:-80}', '${HOME}', '$${HOME}', '$$1', '${DOMAIN:=${OTHER:=a}}'])(
    '%j could be, and is refused once unless it is a literal',
    (text) => {
      const [bare, marked] = [withVariable(), withVariable()];
      new ConfigMap(bare.layer, 'a', { data: { text } });
      expect(errorsOf(bare.app)).toMatchObject([
        { field: 'data.text', hint: expect.stringMatching(/literal\(\).*placeholder\(\)/) },
      ]);
      new ConfigMap(marked.layer, 'a', { data: { text: literal(text) } });
      expect(applied(marked.app, 'a').data).toEqual({ text });
    },
  );

  test('a placeholder is left to Flux, and marks no more than itself', () => {
    const { app, layer } = withVariable();
    new ConfigMap(layer, 'a', { data: { text: `${placeholder('${PORT:-80} $${HOME}')} echo $$` } });
    expect(applied(app, 'a').data).toEqual({ text: '80 ${HOME} echo $$' });
    new ConfigMap(layer, 'b', { data: { text: `${placeholder('${PORT:-80}')} \${PORT:-80}` } });
    expect(errorsOf(app)).toMatchObject([{ rule: 'undefined-variable', object: { name: 'b' } }]);
  });

  test("another layer's variable is not this one's", () => {
    const { app, cluster, layer } = withVariable();
    variables(new Layer(cluster, 'other'), { PORT: 81 });
    new ConfigMap(layer, 'a', { data: { text: 'serve ${PORT:-80}' } });
    expect(rulesOf(errorsOf(app))).toEqual(['undefined-variable']);
  });

  test("a variable's value that Flux would change is refused", () => {
    const { app, layer } = withVariable();
    expect(() => variables(layer, { LINES: 'a\nb' })).toThrow('line breaks');
    new ConfigMap(layer, 'a', { data: { text: `join ${variables(layer, { ROOM: 'us #ops' }).ROOM}` } });
    expect(rulesOf(errorsOf(app))).toEqual(['variable-value']);
  });

  test('a slip in a variable is not taken for text', () => {
    const { app, layer } = withVariable();
    new ConfigMap(layer, 'a', { data: { text: '${DOMAIN-other}' } });
    expect(rulesOf(errorsOf(app))).toEqual(['substitution-syntax']);
  });

  test('a waiver leaves `$$` to Flux', () => {
    const { app, layer } = withVariable();
    waive(new ConfigMap(layer, 'a', { data: { text: 'costs 5 $$ $${HOME}' } }), 'collapsed-dollar', 'Escaped.');
    expect(applied(app, 'a').data).toEqual({ text: 'costs 5 $ ${HOME}' });
  });

  test("a subclass's own toJson keeps a literal", () => {
    class Script extends ConfigMap {
      override toJson() {
        return { ...super.toJson(), immutable: true };
      }
    }
    const { app, layer } = withVariable();
    new Script(layer, 'a', { data: { text: literal('${HOME}') } });
    expect(applied(app, 'a').data).toEqual({ text: '${HOME}' });
  });

  test("a CRD's schema arrives as it is", () => {
    const { app, layer } = withVariable();
    const description = '"$$(VAR)" and ${var:=default} and ${NAME}';
    const path = fileOf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: as.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: A, plural: as}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: '${description}'}}}]`);
    new YamlFile(layer, 'crd', { path });
    expect(applied(app, 'as.example.com').spec.versions[0].schema.openAPIV3Schema.description).toBe(description);
  });

  test.each([
    [false, 'a${PORT:-80}'],
    [true, 'a80'],
  ])('a YamlFile with substitute: %s gives %j', (substitute, text) => {
    const { app, layer } = withVariable();
    const path = fileOf('{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: "a${PORT:-80}"}}');
    new YamlFile(layer, 'a', { path, substitute });
    expect(applied(app, 'a').data).toEqual({ text });
  });

  test("an inner layer's variables and patches pass through each layer that substitutes", () => {
    const { app, layer } = withVariable();
    const patches = [{ patch: '- {op: add, path: /data/b, value: pa$$word}', target: { kind: 'ConfigMap' } }];
    const inner = new Layer(layer, 'inner', { namespace: 'default', spec: { patches } });
    new ConfigMap(inner, 'a', { data: variables(inner, { WORD: 'pa$$word' }) });
    expect(applied(app, 'a').data).toEqual({ WORD: 'pa$$word' });
    expect(applied(app, 'inner').spec.patches[0].patch).toContain('value: pa$$$$word}');
  });

  test('an undeclared default in a patch is refused', () => {
    const { app, cluster, DOMAIN } = withVariable();
    const patch = `- {op: add, path: /data/b, value: "${DOMAIN} \${PORT:-80}"}`;
    new Layer(cluster, 'other', { spec: { patches: [{ patch, target: { kind: 'ConfigMap' } }] } });
    expect(errorsOf(app)).toMatchObject([{ rule: 'undefined-variable', field: 'spec.patches[0].patch' }]);
  });
});

test('a variable is found beside text that Flux cannot parse', () => {
  const { app, cluster, layer } = newLayer();
  new ConfigMap(layer, 'a', { data: { text: `\${a.b} ${variables(cluster, { A: 'x' }).A}` } });
  expect(applied(app, 'a').data).toEqual({ text: '${a.b} x' });
});

test('a literal does not stay doubled when an optional source is missing', () => {
  const { cluster, layer } = newLayer();
  const { A } = variablesFrom(cluster, { kind: 'ConfigMap', name: 'vars', optional: true }, { A: String });
  new ConfigMap(layer, 'a', { data: { A, text: literal('${HOME}') } });
  expect(Object.keys(specOf(layer).postBuild.substitute)).toHaveLength(1);
});

describe('in a layer whose postBuild is written by hand', () => {
  test("Flux's own escapes and defaults stand", () => {
    const { app, layer } = withOwnPostBuild();
    new ConfigMap(layer, 'a', { data: { size: '${SIZE:-5Gi}', 'run.sh': 'cd $${HOME}\nping ${DOMAIN}\n' } });
    expect(app.preview().findings).toEqual([]);
    expect(applied(app, 'a').data).toEqual({ size: '5Gi', 'run.sh': 'cd ${HOME}\nping example.com\n' });
  });

  test.each(['#!/bin/sh\nserve ${PORT:=80}', 'a\nport: ${PORT:-80}', 'echo $$', 'pa$$word'])(
    '%j is refused',
    (text) => {
      const { app, layer } = withOwnPostBuild();
      new ConfigMap(layer, 'a', { data: { text } });
      expect(errorsOf(app)).toMatchObject([{ field: 'data.text' }]);
    },
  );
});

describe('a SopsFile', () => {
  test('is exempted by a patch, and copied as it is', () => {
    const { app, layer } = withVariable();
    new SopsFile(layer, 'token', { path: fileOf(SEALED) });
    expect(app.preview().findings).toEqual([]);
    expect(documents(specOf(layer).patches[0].patch)).toMatchObject([
      {
        kind: 'Secret',
        metadata: { name: 'token', annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
      },
    ]);
    expect(Object.values(synthesize(app).tree)).toContain(SEALED);
  });

  test.each([
    ['holds base64', SEALED.replace('stringData:', 'data:')],
    ['is exempt', SEALED.replace('token,', 'token, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled},')],
  ])('needs nothing if it %s', (_, text) => {
    for (const { app, layer } of [withVariable(), withOwnPostBuild()]) {
      new SopsFile(layer, 'token', { path: fileOf(text) });
      expect(app.preview().findings).toEqual([]);
      expect(specOf(layer).patches).toBeUndefined();
    }
  });

  test.each([
    ['an annotation would not decrypt', SEALED.replace(/encrypted_regex.*/, 'unencrypted_regex: ^(kind|name.*)$')],
    ['its plain part uses a variable', SEALED.replace('token,', 'token, annotations: {a: "${DOMAIN}"},')],
  ])('is refused if %s', (_, text) => {
    const { app, layer } = withVariable();
    new SopsFile(layer, 'token', { path: fileOf(text) });
    expect(errorsOf(app)).toMatchObject([{ rule: 'substituted-secret', field: 'stringData.token' }]);
  });

  test('has to say what is meant under a postBuild that is written by hand', () => {
    const outcomes = [undefined, false, true].map((substitute) => {
      const { app, layer } = withOwnPostBuild();
      new SopsFile(layer, 'token', { path: fileOf(SEALED), substitute });
      return [rulesOf(app.preview().findings), specOf(layer).patches?.length];
    });
    expect(outcomes).toEqual([
      [['substituted-secret'], undefined],
      [[], 1],
      [[], undefined],
    ]);
  });

  test('that uses variables brings them into its layer', () => {
    const { cluster, layer } = newLayer({ decryption });
    variables(cluster, { DOMAIN: 'example.com' });
    new SopsFile(layer, 'token', { path: fileOf(SEALED), substitute: true });
    expect(specOf(layer).postBuild).toEqual({ substitute: { DOMAIN: 'example.com' } });
    expect(specOf(layer).patches).toBeUndefined();
  });
});
