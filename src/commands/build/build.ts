import { notCheckedIn } from '../../analysis/analyze';
import { copiesOf, masked } from '../../analysis/changes/secrets';
import { renderRepository } from '../../analysis/releases/render';
import { UsageError } from '../../core/errors';
import { FLUX_NAMESPACE, type ClusterModel, type LayerModel } from '../../core/fleet';
import { CONFIG_MAP, CRD, SECRET, isKind } from '../../core/identity';
import { objectAt, withValue, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { HELM_RELEASE } from '../../flux/kinds';
import { isSkipped, stagesOf } from '../../flux/stages';
import { readRepository } from '../../repository/read';
import type { BuildOptions, BuildResult, BuiltObject } from './types';

/** An object without any Secret's values. Its name stays, even if a Secret happens to hold the same word. */
function maskerFor({ objects }: ClusterModel): (object: Manifest) => JsonObject {
  const secrets = objects.ofKind(SECRET);
  const [isCopy, isInChart] = [
    copiesOf(secrets.filter(({ helm }) => !helm)),
    copiesOf(secrets.filter(({ helm }) => helm)),
  ];
  return ({ id, body, helm }) => {
    if (isKind(id, CRD)) return body;
    let shown = masked(body, isCopy) as JsonObject;
    // A chart's Secret often holds the name of a database or a user, which half of its objects repeat. So its values
    // are masked only where they may come from.
    const field = helm ? undefined : isKind(id, HELM_RELEASE) ? ['spec', 'values'] : isKind(id, CONFIG_MAP) && ['data'];
    const given = field && objectAt(shown, ...field);
    if (field && given) shown = withValue(shown, field, masked(given, isInChart));
    const { name, namespace } = objectAt(body, 'metadata') ?? {};
    return {
      ...shown,
      metadata: { ...objectAt(shown, 'metadata'), ...(name && { name }), ...(namespace && { namespace }) },
    };
  };
}

function objectsOf(cluster: ClusterModel, layers: readonly LayerModel[], showSecrets = false): BuiltObject[] {
  const bodyOf = showSecrets ? ({ body }: Manifest) => body : maskerFor(cluster);
  return layers.flatMap((layer) => {
    const own = stagesOf(layer.objects.filter((object) => !isSkipped(object))).flat();
    return [...own, ...own.flatMap(({ key }) => cluster.releases?.get(key)?.objects ?? [])].map((object) => ({
      cluster: cluster.name,
      layer: layer.name,
      ...(object.helm && { release: object.helm.release, file: object.helm.file }),
      body: bodyOf(object),
    }));
  });
}

export async function build(options: BuildOptions = {}): Promise<BuildResult> {
  const read = await readRepository(options);
  const isWanted = (layer?: string): boolean =>
    options.layer === undefined || layer === undefined || [layer, `${FLUX_NAMESPACE}/${layer}`].includes(options.layer);
  const names = [...new Set(read.fleet.clusters.flatMap(({ layers }) => layers.map(({ name }) => name)))];
  if (!names.some(isWanted))
    throw new UsageError(`There is no layer ${options.layer}. There are: ${names.join(', ')}.`);

  // What a chart renders may depend on the releases of any layer.
  const { fleet, findings } = options.charts ? await renderRepository(read) : read;
  return {
    objects: fleet.clusters.flatMap((cluster) =>
      objectsOf(
        cluster,
        cluster.layers.filter(({ name }) => isWanted(name)),
        options.showSecrets,
      ),
    ),
    findings: findings.filter(({ layer }) => isWanted(layer)),
    notChecked: fleet.clusters.flatMap(notCheckedIn).filter(({ layer }) => isWanted(layer)),
  };
}
