import * as fs from 'node:fs';
import * as path from 'node:path';
import type { ClusterModel, LayerModel } from '../../../src/core/fleet';
import { listAt, objectAt, stringAt, valueAt, withValue, type JsonObject } from '../../../src/core/json';
import { isEncrypted, isUnknown, type Manifest } from '../../../src/core/manifest';
import { sourceOf } from '../../../src/repository/origin';
import { readRepository } from '../../../src/repository/read';
import { emitDocument } from '../../../src/core/yaml/emit';
import { readManifests } from '../../../src/core/yaml/manifests';
import { corpus, tempDir } from '../../support/files';
import { output } from '../../support/run';
import { FULL, NAMES, REPOSITORIES, copyOf } from './repositories';

/** The command has no cluster to read `substituteFrom` from, so the repository's ConfigMaps are written inline. */
function standalone({ kustomization }: LayerModel, cluster: ClusterModel): JsonObject {
  const { body, id } = kustomization;
  const holders = listAt(body, 'spec', 'postBuild', 'substituteFrom').map((entry) =>
    cluster.objects.get({ ...id, group: '', kind: stringAt(entry, 'kind')!, name: stringAt(entry, 'name')! }),
  );
  const known = holders.map((holder) => (holder?.id.kind === 'ConfigMap' ? objectAt(holder.body, 'data') : {}));
  const inline = objectAt(body, 'spec', 'postBuild', 'substitute');
  const substitute = Object.assign(holders.length > 0 ? { FROM_THE_CLUSTER: 'x' } : {}, ...known, inline);
  return withValue({ ...body, apiVersion: 'kustomize.toolkit.fluxcd.io/v1' }, ['spec', 'postBuild'], { substitute });
}

async function fluxBuild(root: string, layer: LayerModel, cluster: ClusterModel): Promise<Manifest[]> {
  const file = path.join(tempDir({ 'ks.yaml': emitDocument(standalone(layer, cluster)) }), 'ks.yaml');
  const { name, namespace } = layer.kustomization.id;
  const args = ['--path', path.join(root, layer.path!), '--kustomization-file', file, '--dry-run'];
  return readManifests(await output('flux', ['build', 'kustomization', name, '-n', namespace!, ...args]), '').manifests;
}

/** Leaves out the owner labels, what the command masks, and the values that only a cluster has. */
function comparable(body: JsonObject, ours: Manifest): JsonObject {
  if (isEncrypted(ours.body)) return { kind: body.kind! };
  const labels = Object.entries(objectAt(body, 'metadata', 'labels') ?? {}).filter(
    ([key]) => !/^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/.test(key),
  );
  const result = withValue(body, ['metadata', 'labels'], Object.fromEntries(labels));
  return (ours.unknown ?? []).reduce<JsonObject>((masked, field) => withValue(masked, field, 'unknown'), result);
}

/** Up to 25 layers, from all over the list. */
const evenSample = (layers: LayerModel[]) => layers.filter((_, index) => index % Math.ceil(layers.length / 25) === 0);

describe.each(NAMES)('%s', (name) => {
  const reading = readRepository({ root: corpus('repos', name) });

  test('has the clusters that its owners run, and they build', async () => {
    const { fleet, findings } = await reading;
    expect(fleet.clusters.map((cluster) => cluster.name)).toEqual(REPOSITORIES[name].clusters);
    expect(findings).toEqual([]);
  });

  test('places each object at the line where it is written', async () => {
    for (const object of (await reading).fleet.clusters.flatMap((cluster) => cluster.objects.all)) {
      const { file, line } = object.origin.locate(['kind'])!;
      const text = fs.readFileSync(file, 'utf8').split('\n')[line! - 1];
      expect(text).toContain(sourceOf(object)?.generatedFrom ? '- ' : object.id.kind);
    }
  });

  test('gives the objects of `flux build kustomization` for each path that builds offline', async () => {
    const root = copyOf(name);
    const paths = new Set<string>();
    let [layers, objects] = [0, 0];
    for (const cluster of (await reading).fleet.clusters) {
      const offline = cluster.layers.filter(
        (layer) => !cluster.unseen.some(({ cause, layer: at }) => at === layer.name && /^remote|source$/.test(cause)),
      );
      // Clusters build the same paths with other variables: only the full run compares each of those.
      const unbuilt = offline.filter((candidate) => FULL || !paths.has(candidate.path!));
      for (const layer of unbuilt) paths.add(layer.path!);
      for (const layer of FULL ? unbuilt : evenSample(unbuilt)) {
        const theirs = await fluxBuild(root, layer, cluster);
        expect({ layer: layer.name, objects: layer.objects.length }).toEqual({
          layer: layer.name,
          objects: theirs.length,
        });
        for (const [index, ours] of layer.objects.entries()) {
          const isNamed = !isUnknown(ours, ['metadata', 'name']) && !isUnknown(ours, ['metadata', 'namespace']);
          const other = isNamed
            ? theirs.find(({ key }) => key === ours.key)
            : theirs.find(({ body }) =>
                expect.objectContaining(comparable(ours.body, ours)).asymmetricMatch(comparable(body, ours)),
              );
          expect([layer.name, index, other && comparable(other.body, ours)]).toEqual([
            layer.name,
            index,
            comparable(ours.body, ours),
          ]);
          expect(valueAt(other?.body, 'apiVersion')).toBe(ours.body.apiVersion);
        }
        layers++;
        objects += theirs.length;
      }
    }
    expect(layers).toBeGreaterThan(3);
    if (FULL) console.log(`${name}: ${paths.size} paths, ${layers} builds, ${objects} objects`);
  });
});
