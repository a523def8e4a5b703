import { EXTERNAL_ARTIFACT } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { formatId, isKind } from '../../../core/identity';
import { listAt, stringAt, withValue } from '../../../core/json';
import { withBody, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { clampPath, isBelow } from '../../../repository/files';
import { artifactsMadeBy, sourceIdOf } from '../../../repository/sources';
import type { Adopted, LayerPlan } from './model';

/** The ArtifactGenerator that a layer's files pass through. */
export function generatorOf({ kustomization }: LayerModel, cluster: ClusterModel): Manifest | undefined {
  const source = sourceIdOf(kustomization);
  if (!isKind(source, EXTERNAL_ARTIFACT)) return undefined;
  return cluster.objects.all.find((object) => artifactsMadeBy(object).some((id) => formatId(id) === formatId(source)));
}

/**
 * Has each artifact hold the new folders of its layers, at their paths in the repository. Until Flux has both the new
 * artifact and the new `spec.path`, the path is missing, which prunes nothing. Gives the keys of those that changed.
 */
export function redirectArtifacts(layers: readonly LayerPlan[], cluster: ClusterModel): Set<string> {
  const adopted = new Map<string, Adopted>(
    layers.flatMap(({ objects }) => objects.map((each) => [formatId(each.id), each])),
  );
  const users = layers.slice(1).filter(({ model }) => isKind(sourceIdOf(model.kustomization), EXTERNAL_ARTIFACT));
  const changed = new Set<string>();
  for (const [artifact, some] of groupBy(users, ({ model }) => formatId(sourceIdOf(model.kustomization)))) {
    const generator = generatorOf(some[0].model, cluster);
    const target = generator && adopted.get(generator.key);
    // The artifacts of a pathPattern have no entries of their own to redirect.
    if (!target || generator.artifacts) continue;
    const index = artifactsMadeBy(generator).findIndex((id) => formatId(id) === artifact);
    const field = ['spec', 'artifacts', index, 'copy'];
    const old = listAt(target.written.body, ...field);
    const origins = old.map((copy) => /^@([^/]*)\/([^*?[]*)/.exec(stringAt(copy, 'from') ?? '') ?? []);
    const copies = some.map(({ folder, model }) => {
      const [, alias] =
        origins.find(([, , from = '']) => isBelow(clampPath(from), model.path ?? '')) ?? origins[0] ?? [];
      return { from: `@${alias}/${folder}/**`, to: `@artifact/${folder}/` };
    });
    const own = new Set(some.map(({ model }) => model.kustomization.key));
    const isShared = cluster.objects.all.some(
      (object) =>
        !own.has(object.key) &&
        referencesOf(object).some(({ target: id, reference }) => !reference.loose && formatId(id) === artifact),
    );
    const body = withValue(target.written.body, field, isShared ? [...old, ...copies] : copies);
    target.written = withBody(target.written, body);
    changed.add(generator.key);
  }
  return changed;
}
