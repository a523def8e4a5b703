import { Chart } from 'cdk8s';
import { Cluster, FilesConfigMap, HelmApp, Layer, imageMarker, literal, variables, variablesFrom } from 'fluxcdk';
import { ConfigMap, Service } from 'fluxcdk/k8s';
import { tempDir } from '../../support/files';
import { documents, errorsOf, newLayer, rulesOf, specOf, synthesize } from '../../support/synth';

const appliedData = (app: any, name: string) =>
  documents(synthesize(app).output['test.k8s.yaml']).find(({ metadata }) => metadata.name === name).data;

test('a layer gets the variables that it uses, from the nearest declaration', () => {
  const { app, cluster, layer } = newLayer();
  const { DOMAIN, PORT } = variables(cluster, { DOMAIN: 'example.com', PORT: 80, UNUSED: true });
  variables(layer, { DOMAIN: 'inner.example.com' });
  new Service(layer, 'web', {
    metadata: { annotations: { host: `www.${DOMAIN}` } },
    spec: { ports: [{ port: PORT }] },
  });
  const other = new Layer(cluster, 'other');
  expect(specOf(layer).postBuild).toEqual({ substitute: { DOMAIN: 'inner.example.com', PORT: '80' } });
  expect(specOf(other).postBuild).toBeUndefined();
  const { tree, stderr } = synthesize(app);
  expect(tree['layers/test/main/manifests.yaml']).toContain('- port: ${PORT}\n');
  expect(stderr).toBe('');
});

test('an object is validated with the value in place', () => {
  const { app, cluster, layer } = newLayer();
  new Service(layer, 'web', { spec: { ports: [{ port: variables(cluster, { PORT: 70000 }).PORT }] } });
  expect(errorsOf(app)).toContainEqual(expect.objectContaining({ rule: 'invalid-value', field: 'spec.ports[0].port' }));
});

test.each(['007', '8080', '1.10', 'on', 'true', 'null', '', '*.example.com', 'a: b', 'a #b', '[1]'])(
  'the string %j stays that string',
  (ID) => {
    const { app, cluster, layer } = newLayer();
    new ConfigMap(layer, 'a', { data: { id: variables(cluster, { ID }).ID } });
    expect(appliedData(app, 'a')).toEqual({ id: ID });
  },
);

test('variables from a ConfigMap make their layer wait for it, and are known', () => {
  const { app, cluster, layer } = newLayer();
  const settings = new ConfigMap(layer, 'settings', { data: { REGION: 'eu' } });
  const { REGION } = variablesFrom(cluster, settings, { REGION: String });
  const apps = new Layer(cluster, 'apps', { namespace: 'default' });
  new ConfigMap(apps, 'a', { data: { region: REGION } });
  expect(specOf(apps)).toMatchObject({
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] },
    dependsOn: [{ name: 'main' }],
  });
  expect(appliedData(app, 'a')).toEqual({ region: 'eu' });
});

test('a value from elsewhere is not blamed, but a name that nothing declares is', () => {
  const { app, cluster, layer } = newLayer({ existing: { secrets: ['flux-system/vars'] } });
  const { PORT } = variablesFrom(cluster, { kind: 'Secret', name: 'vars' }, { PORT: Number });
  new Service(layer, 'web', { spec: { ports: [{ port: PORT }] } });
  expect(app.preview().findings).toEqual([]);
  new ConfigMap(layer, 'script', { data: { run: 'echo ${SOURCE}' } });
  expect(app.preview().findings).toMatchObject([
    { object: { name: 'script' }, message: expect.stringContaining('SOURCE') },
  ]);
});

test('literal text arrives as it is, with or without substitution', () => {
  const script = 'echo ${DOMAIN} $$ ${a.b} $1';
  for (const substitutes of [false, true]) {
    const { app, cluster, layer } = newLayer();
    const { DOMAIN } = variables(cluster, { DOMAIN: 'example.com' });
    const map = new ConfigMap(layer, 'a', { data: { script: literal(script) } });
    if (substitutes) new ConfigMap(layer, 'b', { data: { DOMAIN } });
    expect(appliedData(app, 'a')).toEqual({ script });
    expect(map.toJson().data).toEqual({ script });
    expect(app.preview().findings).toEqual([]);
  }
});

test('a variable of another cluster, or one used in the entry folder, gets a warning', () => {
  const { app, cluster, layer } = newLayer();
  new ConfigMap(layer, 'a', { data: variables(new Cluster(app, 'other'), { FAR: 'x' }) });
  new ConfigMap(cluster, 'b', { metadata: { namespace: 'default' }, data: variables(cluster, { NEAR: 'x' }) });
  expect(rulesOf(app.preview().findings)).toEqual(['misplaced-variable', 'misplaced-variable']);
});

test('bad declarations are refused at once', () => {
  const { cluster } = newLayer();
  variables(cluster, { A: 'a' });
  expect(() => variables(cluster, { A: 'b' })).toThrow('declared twice');
  expect(() => variables(cluster, { 'a-b': 'b' })).toThrow('only letters, digits and _');
  expect(() => variables(cluster, { B: undefined as any })).toThrow('needs a string');
});

describe('FilesConfigMap', () => {
  test('takes a folder, keeps text as it is, and puts the rest in binaryData', () => {
    const { app, cluster, layer } = newLayer();
    const text = '\uFEFFa ${X}\r\n';
    const folder = tempDir({ 'a.sh': text, 'b.png': Uint8Array.of(0xff, 0), 'c.txt': 'next\u0085line', '.hidden': '' });
    new FilesConfigMap(layer, 'files', { files: [folder] });
    new ConfigMap(layer, 'other', { data: variables(cluster, { X: 'x' }) });
    const { data = {}, binaryData } = documents(synthesize(app).output['test.k8s.yaml'])[0];
    const decoded = Object.entries<string>(binaryData).map(([key, value]) => [
      key,
      Buffer.from(value, 'base64').toString(),
    ]);
    expect({ ...data, ...Object.fromEntries(decoded) }).toEqual({
      'a.sh': text,
      'b.png': '\uFFFD\0',
      'c.txt': 'next\u0085line',
    });
    expect(binaryData).toMatchObject({ 'b.png': '/wA=', 'c.txt': expect.any(String) });
  });

  test('has a hash that follows the content, and references follow the hash', () => {
    const nameFor = (content: string) => {
      const { layer } = newLayer();
      const files = { 'values.yaml': `${tempDir({ a: content })}/a` };
      const values = new FilesConfigMap(layer, 'values', { files, hash: true });
      const { release } = new HelmApp(layer, 'web', { chart: 'oci://example.com/web', valuesFrom: [values] });
      return (release.toJson().spec as any).valuesFrom[0].name;
    };
    expect(nameFor('a: 1')).toMatch(/^values-[0-9a-f]{10}$/);
    expect(nameFor('a: 1')).toBe(nameFor('a: 1'));
    expect(nameFor('a: 1')).not.toBe(nameFor('a: 2'));
  });

  test('refuses what it would otherwise lose', () => {
    const { layer } = newLayer();
    const folder = tempDir({ 'a/same': '1', 'b/same': '2' });
    expect(() => new FilesConfigMap(layer, 'a', { files: [`${folder}/a`, `${folder}/b`] })).toThrow(
      'would share a key',
    );
    expect(() => new FilesConfigMap(layer, 'b', { files: [folder] })).toThrow('is a folder');
    expect(() => new FilesConfigMap(layer, 'c', { files: [`${folder}/nope`] })).toThrow(/there is no .*nope/);
  });
});

test("a variable's value may be literal text, also below a layer that substitutes", () => {
  const { app, cluster, layer } = newLayer();
  const { PRICE, REGION } = variables(cluster, { PRICE: literal('$$5 ${each}'), REGION: 'eu' });
  new ConfigMap(layer, 'outer', { data: { REGION, PRICE } });
  new ConfigMap(new Layer(layer, 'inner', { namespace: 'default' }), 'inner', { data: { PRICE } });
  expect(appliedData(app, 'outer').PRICE).toBe('$$5 ${each}');
  expect(appliedData(app, 'inner').PRICE).toBe('$$5 ${each}');
});

test("a variable's value may be a marked image", () => {
  const { app, cluster, layer } = newLayer();
  const { TAG } = variables(cluster, { TAG: imageMarker('flux-system:web:tag', '1.10') });
  new ConfigMap(layer, 'a', { data: { TAG } });
  expect(synthesize(app).tree['clusters/test/layers.yaml']).toContain(
    'TAG: "1.10" # {"$imagepolicy": "flux-system:web:tag"}',
  );
  expect(appliedData(app, 'a')).toEqual({ TAG: '1.10' });
});

test("a layer's own patches may use variables and literal text", () => {
  const { app, cluster } = newLayer();
  const { DOMAIN } = variables(cluster, { DOMAIN: 'example.com' });
  const patch = `- { op: add, path: /data/a, value: "${DOMAIN} ${literal('${HOME}')}" }`;
  const layer = new Layer(cluster, 'a', { spec: { patches: [{ patch, target: { kind: 'ConfigMap' } }] } });
  new ConfigMap(layer, 'a', { metadata: { namespace: 'default' }, data: { b: 'b' } });
  expect(app.preview().findings).toEqual([]);
  expect(specOf(layer).postBuild).toEqual({ substitute: { DOMAIN: 'example.com' } });
  expect(specOf(layer).patches[0].patch).toContain('"${DOMAIN} $${HOME}"');
});

test('literal text is escaped in an entry that substitutes', () => {
  const { app, cluster } = newLayer({ sync: { postBuild: { substitute: { REGION: 'eu' } } } });
  new ConfigMap(cluster, 'a', { metadata: { namespace: 'default' }, data: { script: literal('cd ${HOME}') } });
  expect(synthesize(app).tree['clusters/test/manifests.yaml']).toContain('cd $${HOME}');
});

test('a variable in a chart outside any cluster gets a warning', () => {
  const { app } = newLayer();
  new ConfigMap(new Chart(app, 'plain'), 'a', { data: variables(app, { REGION: 'eu' }) });
  expect(rulesOf(app.preview().findings)).toEqual(['misplaced-variable']);
});
