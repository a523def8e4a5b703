import { graph } from '../../../src/commands/graph/graph';
import type { JsonObject } from '../../../src/core/json';
import { emitDocument } from '../../../src/core/yaml/emit';
import { tempDir } from '../../support/files';
import { fluxcdk } from '../../support/run';
import { configMap, kustomization, namespace } from '../diff/clusters';

const yaml = (...objects: JsonObject[]) => objects.map((body) => emitDocument(body)).join('---\n');

/** A repository in which each layer depends on the layers given. */
function repository(layers: Record<string, string[]>, files: Record<string, string> = {}): string {
  const entries = Object.entries(layers);
  const kustomizations = entries.map(([name, after]) =>
    kustomization(name, { spec: { dependsOn: after.map((on) => ({ name: on })) } }),
  );
  const folders = entries.map(([name]) => [`layers/${name}/all.yaml`, yaml(namespace(name))]);
  return tempDir({
    'clusters/production/layers.yaml': yaml(...kustomizations),
    ...Object.fromEntries(folders),
    ...files,
  });
}

async function blockedIn(root: string): Promise<Record<string, string>> {
  const layers = (await graph({ root })).clusters.flatMap((cluster) => cluster.layers);
  return Object.fromEntries(layers.flatMap(({ name, blocked }) => (blocked ? [[name, blocked]] : [])));
}

test('the command prints the layers in order, with the reason for each edge', async () => {
  const cwd = repository(
    { apps: ['shop', 'blog'], shop: [], blog: [] },
    { 'layers/apps/all.yaml': yaml(configMap('shop/settings')) },
  );
  expect(await fluxcdk(['graph'], { cwd })).toEqual({
    status: 0,
    stderr: '',
    stdout: `cluster production: 4 layers
└─ flux-system (3 objects)
   ├─ blog (1 object)
   ├─ shop (1 object)
   └─ apps (1 object)
        waits for shop: ConfigMap shop/settings needs Namespace shop
        waits for blog: it is declared in dependsOn
`,
  });
});

test('a cycle blocks its layers and those behind it', async () => {
  const blocked = await blockedIn(repository({ a: ['b'], b: ['a'], c: ['b'], d: [] }));
  expect(Object.keys(blocked)).toEqual(['a', 'b', 'c']);
  expect(blocked.c).toMatch(/layer [ab] depends on layer [ab], which in turn waits for it/);
});

test('so does a dependency that does not exist', async () => {
  const cause = 'layer a depends on layer gone, which nothing provides';
  expect(await blockedIn(repository({ a: ['gone'], b: ['a'] }))).toEqual({ a: cause, b: cause });
});

test('so does a folder that does not build', async () => {
  const root = repository({ a: [], b: ['a'], c: [] }, { 'layers/a/all.yaml': 'a: [' });
  expect(await blockedIn(root)).toEqual({ a: 'layer a does not build', b: 'layer a does not build' });
  expect((await graph({ root })).clusters[0]?.layers[1]?.unread).toContain('layers/a/all.yaml:');
});
