import { execFileSync } from 'node:child_process';
import * as path from 'node:path';
import { adopt, convertManifests } from '../../../src';
import { compareCluster } from '../../../src/commands/adopt/proof/compare';
import { readRepository } from '../../../src/repository/read';
import { SEALED, adoptFiles } from '../../support/adoption';
import { typeErrors } from '../../support/compile';
import { readFiles, tempDir } from '../../support/files';
import { configMap, layer, yaml } from '../../support/repository';

const HOSTILE = ['`${process.exit(3)}`\n\\u0009\\', "');process.exit(4);//", '*/ \u202e \r\n\ttab \nend$', '\\\n\\`\n'];

const web = (host: string, extra = ''): string => `# The shop. @ts-expect-error
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  creationTimestamp: null
spec:
  replicas: \${REPLICAS}
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          # renovate: datasource=docker
          image: web:1.0.0 # {"$imagepolicy": "flux-system:web"}
          args: [${host}]
          imagePullPolicy: ${extra ? 'Always' : 'Never'}
${extra}`;

const files = Object.fromEntries(
  ['staging', 'production'].flatMap((name) =>
    Object.entries({
      [`clusters/${name}/sync.yaml`]: yaml(
        layer('base', { decryption: { provider: 'sops' } }),
        layer('apps', {
          path: `./apps/${name}`,
          dependsOn: [{ name: 'base' }],
          postBuild: { substitute: { REPLICAS: '2' } },
        }),
        layer('broken', { dependsOn: [{ name: 'nowhere' }, { name: 'tenant' }] }),
        // It goes to another cluster, so it cannot bring what `broken` lacks.
        layer('tenant', {
          sourceRef: { kind: 'OCIRepository', name: 'tenant' },
          kubeConfig: { secretRef: { name: 'edge' } },
        }),
      ),
      [`apps/${name}/web.yaml`]: web(
        `${name}.example.com`,
        name === 'staging' ? `---\n${yaml(configMap('debug', { on: 'yes' }, 'shop'))}` : '',
      ),
      'base/namespace.yaml': yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }),
      'base/token.yaml': SEALED,
      'base/texts.yaml': yaml(
        configMap('texts', Object.fromEntries([...HOSTILE.entries(), ['__proto__', 'x']]), 'shop'),
      ),
      'broken/map.yaml': yaml(configMap('lonely')),
      '.sourceignore': '/*\n!/apps\n!/base\n!/broken\n!/clusters\n',
    }),
  ),
);

describe('a repository of two clusters', () => {
  let adopted: Awaited<ReturnType<typeof adoptFiles>>;
  beforeAll(async () => {
    adopted = await adoptFiles(files);
  });

  test('is proven equal but for its paths, and is left as it was', () => {
    const { result, root } = adopted;
    expect(result.differences).toEqual([]);
    expect([...new Set(result.allowed.map(({ field }) => field))]).toEqual(['spec.path']);
    expect([...new Set(result.carried.map((note) => note.layer))]).toEqual(['tenant']);
    expect(readFiles(root)).toEqual(files);
  });

  test('compiles, with what the clusters share written once', () => {
    const code = adopted.project['src/layers/apps.ts'];
    expect(typeErrors(adopted.result.output)).toEqual([]);
    expect(code).toContain('dependsOn: [base]');
    expect(code).toContain("replicas: placeholder('${REPLICAS}')");
    expect(code).toContain('if (props.withDebugConfigMap)');
    expect(code).toMatch(/\/\/ renovate: datasource=docker\n\s+image: imageMarker\('flux-system:web', 'web:1.0.0'\)/);
    expect(code).toContain('args: [`${cluster.name}.example.com`]');
    expect(adopted.project['main.ts']).toMatch(
      /addCluster\(app, 'staging', \{\s+apps: \{ imagePullPolicy: 'Always', withDebugConfigMap: true \}/,
    );
  });

  test('keeps markers as markers, and ciphertext byte for byte', () => {
    expect(adopted.project['layers/staging/apps/manifests.yaml']).toContain('# {"$imagepolicy": "flux-system:web"}');
    expect(adopted.project['layers/staging/base/flux-system_token.sops.yaml']).toBe(SEALED);
  });

  test('waives the fault that it already had', () => {
    expect(adopted.result.waived.map(({ object }) => object?.name)).toContain('broken');
    expect(adopted.project['src/layers/broken.ts']).toMatch(/waive\(\s*layer.kustomization,\s*'dangling-reference'/);
  });

  test('lets Flux see the layers, and deletes nothing before the second commit', () => {
    expect(adopted.project['.sourceignore']).toMatch(/\n!\/layers\/\n$/);
    expect(adopted.result.files.replaced).toEqual(['.sourceignore']);
    expect(adopted.result.files.obsolete).toEqual(
      Object.keys(files)
        .filter((file) => file !== '.sourceignore')
        .sort(),
    );
  });

  test('is never written over', async () => {
    await expect(adopt({ root: adopted.root, output: adopted.result.output })).rejects.toThrow(
      'is not an empty folder',
    );
    await expect(adopt({ root: adopted.root, output: path.join(adopted.root, 'base/ts') })).rejects.toThrow(
      'which Flux applies',
    );
  });
});

test('the comparison finds changed, lost and moved objects, and shows no Secret', async () => {
  const secret = (token: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's', namespace: 'a' },
    stringData: { token },
  });
  const read = async (a: string, b: string) => {
    const root = tempDir({ 'clusters/c/sync.yaml': yaml(layer('a'), layer('b')), 'a/all.yaml': a, 'b/all.yaml': b });
    return (await readRepository({ root })).fleet.clusters[0]!;
  };
  const before = await read(yaml(configMap('x', { k: '1' }), configMap('moved'), secret('hunter2')), '');
  const after = await read(yaml(configMap('x', { k: '2' }), secret('hunter3')), yaml(configMap('moved')));
  const { differences } = compareCluster({ model: before, layers: [], generators: new Set() } as any, after, false);
  expect(differences.map((each) => [each.layer, each.object?.name, each.message])).toEqual([
    ['a', 'x', '"1" becomes "2".'],
    ['a', 'moved', 'It is gone, so Flux would delete it.'],
    ['a', 's', 'Its value differs.'],
    ['b', 'moved', 'It is new.'],
  ]);
});

describe('plain manifests', () => {
  test('become constructs, in their Namespace and with their comments', async () => {
    const namespace = yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
    const widget = yaml({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' } });
    const { code } = await convertManifests([
      tempDir({ 'all.yaml': `# Settings\n${yaml(configMap('x', { a: 'b' }, 'shop'))}---\n${namespace}---\n${widget}` }),
    ]);
    expect(code).toContain("const namespace = new Namespace(scope, 'shop');");
    expect(code).toContain("// Settings\n  new ConfigMap(namespace, 'x', { data: { a: 'b' } });");
    expect(code).toContain("new GenericResource(scope, 'w', { apiVersion: 'example.com/v1', kind: 'Widget' });");
  });

  test('give no code when one cannot be read', async () => {
    const { code, findings } = await convertManifests([tempDir({ 'a.yaml': 'kind: ConfigMap\n' })]);
    expect([code, findings.map(({ rule }) => rule)]).toEqual(['', ['not-a-manifest']]);
  });
});

test('a cluster with a capital in its name gets the folders that synth would give it', async () => {
  const { project } = await adoptFiles({
    'clusters/Prod/sync.yaml': yaml(layer('apps')),
    'apps/map.yaml': yaml(configMap('a')),
  });
  expect(Object.keys(project)).toContain('layers/Prod/apps/manifests.yaml');
  expect(
    Object.entries(project).filter(([name, text]) => name.endsWith('.ts') && /layersPath|\bpath:/.test(text)),
  ).toEqual([]);
});

test('of three clusters, only the one that differs passes a value', async () => {
  const levels = { east: 'info', lab: 'debug', west: 'info' };
  const { project } = await adoptFiles(
    Object.fromEntries(
      Object.entries(levels).map(([name, level]) => [`clusters/${name}/map.yaml`, yaml(configMap('log', { level }))]),
    ),
  );
  expect(project['src/layers/entry.ts']).toContain("level: props.level ?? 'info'");
  expect(project['main.ts']).toContain(
    "addCluster(app, 'east');\naddCluster(app, 'lab', { entry: { level: 'debug' } });\naddCluster(app, 'west');",
  );
});

describe('a source that is a folder of its repository', () => {
  const probe = '{ path: /ping, port: 80, period: 10, retries: 3 }';
  const widget = (name: string, items: string): string =>
    `apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: w, namespace: default }\nspec:\n` +
    `  probes: { live: &probe ${probe}, ready: *probe }\n  items: [first, ${items}last, ${name}.example.com]\n`;
  let project: Record<string, string>;
  let result: Awaited<ReturnType<typeof adopt>>;
  const cwd = process.cwd();
  afterAll(() => process.chdir(cwd));
  beforeAll(async () => {
    const clusters = Object.entries({ east: '', west: 'extra, ' }).flatMap(([name, items]) => [
      [`flux/clusters/${name}/sync.yaml`, yaml(layer('apps', { path: `./apps/${name}` }), layer('db'), layer('gone'))],
      [`flux/apps/${name}/widget.yaml`, widget(name, items)],
      [
        `flux/apps/${name}/own.yaml`,
        yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, configMap(name, {}, name)),
      ],
    ]);
    const top = tempDir({ ...Object.fromEntries(clusters), 'flux/db/map.yaml': yaml(configMap('db')) });
    execFileSync('git', ['init', '-q', top]);
    process.chdir(top);
    result = await adopt({ output: path.join(tempDir(), 'project'), fluxcdk: '0.1.0' });
    project = readFiles(result.output);
  });

  test('is taken for the root', () => {
    expect(result.differences).toEqual([]);
    expect(result.files.obsolete).toContain('apps/east/widget.yaml');
    expect(result.steps[0]).toContain('over flux.');
    expect(result.steps[1]).toContain('diff --root .');
    expect(typeErrors(result.output)).toEqual([]);
  });

  test('keeps a layer whose folder is missing, and waives that', () => {
    expect(result.waived.map(({ rule, object }) => `${rule} ${object?.name}`)).toContain('build-failed gone');
  });

  test('passes only the items of a list that differ', () => {
    expect(project['src/layers/apps.ts']).toContain(
      "items: ['first', ...(props.items ?? []), 'last', `${cluster.name}.example.com`]",
    );
    expect(project['main.ts']).toContain("addCluster(app, 'west', { apps: { items: ['extra'],");
  });

  test('makes what one cluster alone has in one block, and in its Namespace', () => {
    expect(project['src/layers/apps.ts']).toMatch(
      /if \(props.withWestNamespace\) \{\s+const westNamespace = new Namespace\(layer, 'west'\);\s+new ConfigMap\(westNamespace,/,
    );
  });

  test('says once what an anchor said once', () => {
    expect(project['src/layers/apps.ts']).toContain('probes: { live: probes, ready: probes }');
  });
});
