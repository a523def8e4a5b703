import { controllerDeployments, controllerOf, localObjects } from '../../../flux/installation';
import { HELM_RELEASE } from '../../../flux/kinds';
import { fluxOf } from '../../../flux/releases';
import { isSkipped } from '../../../flux/stages';
import type { ClusterModel } from '../../../core/fleet';
import { CRD } from '../../../core/identity';
import { listAt, stringAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { isFluxKind } from '../../facts/kinds';
import { error, warning, type Rule } from '../rule';

/** What may install more of Flux than the files show. */
export function hiddenInstaller({ unseen, objects, releases }: ClusterModel): string | undefined {
  const remote = unseen.find(
    ({ cause, subject = '' }) =>
      cause.startsWith('remote-') && /fluxcd\/[\w-]+-(?:controller|watcher)|flux2\b/.test(subject),
  );
  const chart = objects
    .ofKind(HELM_RELEASE)
    .filter(({ key }) => !releases?.has(key))
    .find(({ id, body }) => (stringAt(body, 'spec', 'chart', 'spec', 'chart') ?? id.name) === 'flux2');
  return remote?.subject ?? chart?.key;
}

/** A ResourceSet that depends on a CRD stays idle without it, which may be just what is meant. */
function waitsForItsCrd({ id, layer, operator }: Manifest, { layers }: ClusterModel): boolean {
  const set = operator && layers.find(({ name }) => name === layer)?.kustomization;
  return listAt(set?.body, 'spec', 'dependsOn').some(
    (entry) => stringAt(entry, 'kind') === CRD.kind && stringAt(entry, 'name')?.endsWith(`.${id.group}`),
  );
}

function howToAdd(cluster: ClusterModel, controller: string): string {
  const { from, found } = fluxOf(cluster);
  if (from === 'instance') return `List ${controller} in the instance's components, with all others that it needs.`;
  const bootstrap = `\`flux bootstrap\` again with --components-extra=${controller}`;
  return found || from === 'manifests'
    ? `Run ${bootstrap}.`
    : `If the cluster has it, add '${controller}' to its flux.extraComponents. If not, first run ${bootstrap}.`;
}

export const missingController: Rule = {
  id: 'missing-controller',
  summary: "An object is of a kind of Flux whose controller the cluster's Flux does not include.",
  *check(cluster) {
    const { components } = fluxOf(cluster);
    if (!components) return;
    const objects = localObjects(cluster.layers).filter((object) => isFluxKind(object.id) && !isSkipped(object));
    const installed = controllerDeployments(cluster.objects.all);
    for (const [controller, users] of groupBy(objects, ({ id }) => controllerOf(id))) {
      if (controller === undefined || components.includes(controller) || installed.has(controller)) continue;
      const installer = hiddenInstaller(cluster);
      const unless = installer === undefined ? '' : `, unless ${installer} brings it`;
      const message = `The cluster's Flux has no ${controller}${unless}. Its CRDs come with it, so this layer can never be applied.`;
      for (const object of users) {
        const isCertain = installer === undefined && !waitsForItsCrd(object, cluster);
        yield (isCertain ? error : warning)(object, message, { hint: howToAdd(cluster, controller) });
      }
    }
  },
};
