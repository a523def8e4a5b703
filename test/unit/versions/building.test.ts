import type { JsonObject } from '../../../src/core/json';
import { filesInMemory } from '../../../src/repository/files';
import { withFluxSettings } from '../../../src/repository/kustomization-file';
import { expandPattern } from '../../../src/repository/path-pattern';
import { readRepositorySync } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { controllers, verdictsOn } from '../../support/installed-flux';
import { configMap, layer, namesOf, yaml } from '../../support/repository';

test.each<[JsonObject, JsonObject]>([
  [{ newName: 'mirror/web' }, { newName: 'mirror/web', digest: 'sha256:1' }],
  [{ newTag: '2' }, { newName: 'shop/web', newTag: '2', digest: '' }],
])("a Kustomization's image %j merges into the folder's entry, or replaces it", (given, merged) => {
  const own = { images: [{ name: 'web', newName: 'shop/web', digest: 'sha256:1' }] };
  const spec = { images: [{ name: 'web', ...given }] };
  expect(withFluxSettings(own, spec, true).images).toEqual([{ name: 'web', ...merged }]);
  expect(withFluxSettings(own, spec, false).images).toEqual(spec.images);
});

test("a Kustomization's buildMetadata replaces the folder's", () => {
  const spec = { buildMetadata: ['transformerAnnotations'] };
  expect(withFluxSettings({ buildMetadata: ['managedByLabel'] }, spec)).toEqual(spec);
});

describe('pathPattern', () => {
  const template = (name: string) => ({ name, copy: [{ from: '@repo/apps/{app}/**', to: '@artifact/' }] });
  const expand = (pattern: string, name: string, ...files: string[]) =>
    expandPattern(filesInMemory(new Map(files.map((file) => [file, '']))), pattern, [template(name)]);

  test('takes folders only, and lowers their names but not their paths', () => {
    expect(
      expand('apps/{app}/env.{env}', '{app}-{env}', 'apps/Shop/env.eu/a', 'apps/Shop/env-us/a', 'apps/Shop/env.txt'),
    ).toEqual([{ name: 'shop-eu', copy: [{ from: '@repo/apps/Shop/**', to: '@artifact/' }] }]);
  });

  test.each([
    ['apps/{app}', '{app}', ['apps/.hidden/a'], 'no valid label value'],
    ['apps/{app}', '{app}', ['apps/a_b/a'], 'no valid name'],
    ['apps/{app}', '{app}', ['apps/Shop/a', 'apps/shop/a'], 'both give the name shop'],
    ['apps/{app}', '{team}', ['apps/shop/a'], 'does not capture'],
    ['{app}/{app}', '{app}', [], 'twice'],
    ['apps/{a-b}', '{app}', [], 'brace'],
  ])('%s with the name %s stalls on %j', (pattern, name, files, reason) => {
    expect(expand(pattern, name, ...files)).toContain(reason);
  });

  const repository = (source: string, ...artifacts: string[]) => ({
    'clusters/prod/all.yaml': yaml(
      ...controllers('2.9.4', {
        'source-watcher': [],
        'kustomize-controller': ['--feature-gates=ExternalArtifact=true'],
      }),
      ...artifacts.map((name) => layer(name, { path: './', sourceRef: { kind: 'ExternalArtifact', name } })),
      {
        apiVersion: 'source.extensions.fluxcd.io/v1beta1',
        kind: 'ArtifactGenerator',
        metadata: { name: 'apps', namespace: 'flux-system' },
        spec: {
          sources: [{ alias: 'repo', kind: 'GitRepository', name: source }],
          pathPattern: '@repo/apps/{app}',
          artifacts: [template('app-{app}')],
        },
      },
    ),
    'apps/Shop/a.yaml': yaml(configMap('till')),
  });

  test('gives layers their files', () => {
    const [cluster] = readRepositorySync({ root: tempDir(repository('flux-system', 'app-shop')) }).fleet.clusters;
    expect(namesOf(cluster?.layers[1]?.objects)).toEqual(['till']);
    expect(cluster?.unseen).toEqual([]);
  });

  test('makes nothing for a folder that is not there, though another source may', async () => {
    const verdicts = async (source: string) =>
      (await verdictsOn(repository(source, 'app-blog'), /dangling/)).filter((verdict) => verdict.includes('app-blog'));
    expect(await verdicts('flux-system')).toEqual([expect.stringMatching(/^error/)]);
    expect(await verdicts('other')).toEqual([expect.stringMatching(/^warning/)]);
  });
});
