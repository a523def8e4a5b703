import * as path from 'node:path';
import { HELM_RELEASE, IMAGE_POLICY, IMAGE_UPDATE_AUTOMATION, KUSTOMIZATION } from '../../../flux/kinds';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { CONFIG_MAP, formatId, isKind } from '../../../core/identity';
import { objectAt, stringAt, textsIn } from '../../../core/json';
import { isUnknown, type ImageMarker, type Manifest } from '../../../core/manifest';
import { didYouMean } from '../../../kubernetes/suggest';
import { toPosix } from '../../../core/system/paths';
import { error, warning, type Problem, type Rule } from '../rule';
import { matchesSelector } from '../../../kubernetes/label-selector';

const MARKER = /#\s*\{\s*"\$imagepolicy"/;
const NEVER = 'Nothing in this cluster updates this marked value';

export const imageMarker: Rule = {
  id: 'image-marker',
  summary: 'No image automation would ever update a marked value.',
  *check(cluster, { fleet }) {
    const isAutomated = cluster.objects.ofKind(IMAGE_POLICY).length > 0;
    for (const layer of cluster.layers) {
      for (const object of layer.objects) {
        for (const marker of object.markers ?? []) {
          const problem = judge(marker, object, layer, cluster);
          // An automation rewrites the files below its path, whichever cluster applies them.
          const isUpdated = (other: ClusterModel): boolean =>
            other.name !== cluster.name &&
            other.objects.get({ ...IMAGE_POLICY, namespace: marker.namespace, name: marker.name }) !== undefined &&
            judge(marker, object, layer, other) === undefined;
          if (problem && (problem.severity === 'error' || !fleet.some(isUpdated))) yield problem;
        }
        // In a repository, a ConfigMap's text may come from a YAML file of its own, where markers do work.
        const holders = [KUSTOMIZATION, HELM_RELEASE, ...(object.declared ? [CONFIG_MAP] : [])];
        if (!isAutomated || !holders.some((kind) => isKind(object.id, kind))) continue;
        for (const { field } of textsIn(object.body, (text) => MARKER.test(text))) {
          const hint = 'Move the value to a field of its own, such as a post-build variable, and mark that.';
          yield warning(object, `${NEVER}: Flux does not see a marker inside a string.`, { field, hint });
        }
      }
    }
  },
};

function judge(marker: ImageMarker, object: Manifest, layer: LayerModel, cluster: ClusterModel): Problem | undefined {
  const { field, namespace, name } = marker;
  const never = (cause: string, hint?: string): Problem => warning(object, `${NEVER}: ${cause}.`, { field, hint });
  if (namespace === '') return never('its marker names no namespace', 'Write `{"$imagepolicy": "namespace:name"}`.');

  const id = { ...IMAGE_POLICY, namespace, name };
  const policy = cluster.objects.get(id);
  if (!policy) {
    const policies = cluster.objects.ofKind(IMAGE_POLICY);
    const mayExist = policies.some(
      (other) => isUnknown(other, ['metadata', 'name']) || isUnknown(other, ['metadata', 'namespace']),
    );
    if (mayExist || cluster.existing.objects.some((other) => formatId(other) === formatId(id))) return undefined;
    const declared = policies.map((other) => `${other.id.namespace}:${other.id.name}`);
    return never(`there is no ${formatId(id)}`, didYouMean(`${namespace}:${name}`, declared));
  }

  if (cluster.existing.objects.some((other) => isKind(other, IMAGE_UPDATE_AUTOMATION) && other.namespace === namespace))
    return undefined;
  const nearby = cluster.objects
    .ofKind(IMAGE_UPDATE_AUTOMATION)
    .filter((automation) => automation.id.namespace === namespace);
  if (nearby.length === 0) {
    return never(
      `namespace ${namespace} has no ImageUpdateAutomation`,
      'Add one there: it sees only the policies of its own namespace.',
    );
  }
  const selecting = nearby.filter((automation) => selects(automation, policy));
  if (selecting.length === 0) return never(`no ImageUpdateAutomation's \`policySelector\` selects ${policy.key}`);
  if (!selecting.some((automation) => edits(automation, marker, object, layer))) {
    return never(
      'its file is outside the `update.path` of each ImageUpdateAutomation that sees its policy',
      'Widen that path.',
    );
  }

  const reflection = stringAt(policy.body, 'spec', 'digestReflectionPolicy') ?? 'Never';
  if (marker.part !== 'digest' || reflection !== 'Never') return undefined;
  const message = `${policy.key} does not reflect digests, so Flux would overwrite this value with an empty one.`;
  return error(object, message, { field, hint: 'Set its `digestReflectionPolicy` to IfNotPresent or Always.' });
}

export function selects(automation: Manifest, policy: Manifest): boolean {
  if (isUnknown(automation, ['spec', 'policySelector']) || isUnknown(policy, ['metadata', 'labels'])) return true;
  return matchesSelector(
    objectAt(automation.body, 'spec', 'policySelector') ?? {},
    objectAt(policy.body, 'metadata', 'labels') ?? {},
  );
}

function edits(automation: Manifest, { field }: ImageMarker, object: Manifest, layer: LayerModel): boolean {
  const rooted = (folder = ''): string => path.posix.join('/', folder, '/');
  const scope = rooted(stringAt(automation.body, 'spec', 'update', 'path'));
  if (scope === '/' || isUnknown(automation, ['spec', 'update', 'path'])) return true;
  if (object.declared) {
    const folder = rooted(stringAt(layer.kustomization.body, 'spec', 'path') ?? layer.path);
    return folder.startsWith(scope) || (/\.ya?ml\/$/.test(scope) && rooted(path.posix.dirname(scope)) === folder);
  }
  // The marker may be in a base or a patch outside the layer's folder, and its place is not relative to the source.
  const file = object.origin.locate(field)?.file;
  return file === undefined || rooted(toPosix(path.resolve(file))).includes(scope);
}
