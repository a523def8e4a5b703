import { Cluster, FluxApp, HelmApp, Layer, variables, type LayerProps } from 'fluxcdk';
import { ConfigMap, PersistentVolumeClaim } from 'fluxcdk/k8s';
import { readFiles, tempDir } from '../../support/files';
import { commitAll } from '../../support/run';
import { errorsOf, newApp, synthesize } from '../../support/synth';

type Program = (cluster: Cluster) => unknown;

function appOf(root: string, program: Program): FluxApp {
  const app = newApp({ root });
  program(new Cluster(app, 'test'));
  return app;
}

/** What synth says of the last program, once those before it are committed. */
async function verdictOf(...programs: Program[]): Promise<string> {
  return synthesize(appOf(await committed(...programs.slice(0, -1)), programs.at(-1)!)).stderr;
}

/** Commits the tree of each program in turn. None may be refused. */
async function committed(...programs: Program[]): Promise<string> {
  const root = tempDir();
  for (const program of programs) {
    expect(synthesize(appOf(root, program)).stderr).toBe('');
    await commitAll(root);
  }
  return root;
}

const layerIn = (scope: Cluster | Layer, name: string, props?: LayerProps) =>
  new Layer(scope, name, { namespace: 'default', ...props });
const claim = (layer: Layer, name: string) =>
  new PersistentVolumeClaim(layer, 'claim', {
    metadata: { name },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
const release =
  (place: (cluster: Cluster) => Layer, isVariable = false): Program =>
  (cluster) =>
    new HelmApp(place(cluster), 'db', {
      chart: 'oci://example.com/db',
      version: '1.0.0',
      releaseName: isVariable ? variables(cluster, { NAME: 'db' }).NAME : 'db',
    });

test.each<[string, string, (cluster: Cluster) => Layer, (cluster: Cluster) => Layer]>([
  [
    'a layer',
    'first add flux-system to the dependsOn of layer web;',
    (cluster) => layerIn(cluster, 'web'),
    (cluster) => layerIn(cluster, 'web', { dependsOn: ['flux-system'] }),
  ],
  [
    'a nested layer',
    'first add team to the dependsOn of layer web, and set spec.wait: false on layer team;',
    (cluster) => layerIn(layerIn(cluster, 'team'), 'web'),
    (cluster) => layerIn(layerIn(cluster, 'team', { spec: { wait: false } }), 'web', { dependsOn: ['team'] }),
  ],
])("the first variable of %s in a release's name takes two commits", async (_, route, racing, waiting) => {
  const root = await committed(release(racing));
  const before = readFiles(root);
  for (const place of [racing, waiting]) {
    expect(errorsOf(appOf(root, release(place, true)))).toMatchObject([
      { rule: 'unprotected-move', object: { name: 'db' } },
    ]);
  }
  expect(errorsOf(appOf(root, release(racing, true)))[0]?.hint).toContain(route);
  expect(readFiles(root)).toEqual(before);
  expect(await verdictOf(release(racing), release(waiting), release(waiting, true), release(racing))).toBe('');
});

test('a further variable in a name is refused, since the old spec blanks it', async () => {
  const named =
    (nameOf: (values: { A: string; B: string }) => string): Program =>
    (cluster) =>
      claim(layerIn(cluster, 'web'), nameOf(variables(cluster, { A: 'da', B: 'ta' })));
  const root = await committed(
    named(() => 'data'),
    named(({ A }) => `${A}ta`),
  );
  expect(
    errorsOf(
      appOf(
        root,
        named(({ A, B }) => A + B),
      ),
    ),
  ).toMatchObject([{ rule: 'unprotected-move', object: { name: 'data' } }]);
});

test('a variable that decides no identity comes and goes in one commit', async () => {
  const valued =
    (isVariable: boolean): Program =>
    (cluster) => {
      const layer = layerIn(cluster, 'web');
      claim(layer, 'data');
      new ConfigMap(layer, 'settings', {
        data: { a: isVariable ? variables(cluster, { A: 'b' }).A : 'b', run: 'echo $$' },
      });
    };
  expect(await verdictOf(valued(false), valued(true), valued(false))).toBe('');
});

test('a name prefix may not go in the commit that writes it into the names', async () => {
  const root = await committed((cluster) => claim(layerIn(cluster, 'web', { spec: { namePrefix: 'da' } }), 'ta'));
  expect(errorsOf(appOf(root, (cluster) => claim(layerIn(cluster, 'web'), 'data')))).toMatchObject([
    { rule: 'unprotected-move' },
  ]);
});

test('an old spec whose folder is gone builds nothing, so a new folder may bring a variable', async () => {
  expect(
    await verdictOf(
      release((cluster) => layerIn(cluster, 'web')),
      release((cluster) => layerIn(cluster, 'web', { path: 'elsewhere' }), true),
    ),
  ).toBe('');
});

test('a layer gets another folder, and data moves into a layer that the old one waits for, each in one commit', async () => {
  const holding =
    (holder: 'early' | 'late', path?: string): Program =>
    (cluster) => {
      const early = layerIn(cluster, 'early');
      claim({ early, late: layerIn(cluster, 'late', { dependsOn: [early], path }) }[holder], 'data');
    };
  expect(await verdictOf(holding('late'), holding('late', 'elsewhere'), holding('early', 'elsewhere'))).toBe('');
});
