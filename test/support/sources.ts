import type { JsonObject } from '../../src/core/json';
import { readRepository, type ReadOptions } from '../../src/repository/read';
import { gitRepository, layer, namesOf, yaml } from './repository';

export const SHOP_URL = 'https://git.example.com/shop/deploy.git';

/** A Kustomization that applies all of the source of its name. */
export const layerFrom = (name: string, kind = 'GitRepository', spec: JsonObject = {}): JsonObject =>
  layer(name, { path: './', sourceRef: { kind, name }, ...spec });

/** An entry that applies the whole of one other Git repository. */
export const fleetWith = (source: JsonObject, spec?: JsonObject) => ({
  'clusters/prod/shop.yaml': yaml(
    gitRepository('shop', { url: SHOP_URL, ...source }),
    layerFrom('shop', undefined, spec),
  ),
});

/** What `flux bootstrap` commits of its own source. */
export const ownSource = (spec: JsonObject = {}) => ({
  'clusters/prod/sync.yaml': yaml(
    gitRepository('flux-system', spec),
    layer('flux-system', { path: './clusters/prod' }),
  ),
});

/** The names of the objects that each layer but the entry applies, and what kept them from being read. */
export async function applied(options: ReadOptions) {
  const { fleet, findings } = await readRepository(options);
  const { layers, unseen } = fleet.clusters[0]!;
  return {
    layers: Object.fromEntries(layers.slice(1).map(({ name, objects }) => [name, namesOf(objects)])),
    findings: findings.map(({ message }) => message),
    unseen: unseen.flatMap(({ cause, description }) => (cause === 'other-source' ? description : [])),
  };
}
