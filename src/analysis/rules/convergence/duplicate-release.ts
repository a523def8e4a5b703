import { HELM_RELEASE } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { formatId, isKind } from '../../../core/identity';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { formatOrigin } from '../../../core/origin';
import { targetClusterOf } from '../../facts/provider-index';
import { error, type Rule } from '../rule';

const NAMING = ['releaseName', 'targetNamespace', 'storageNamespace', 'kubeConfig'];

export const duplicateRelease: Rule = {
  id: 'duplicate-release',
  summary: 'Two HelmReleases manage the same Helm release.',
  *check(_, { simulation }) {
    const owners = new Map<string, Manifest>();
    for (const { objects, targetCluster } of simulation.timeline.index.layers) {
      for (const object of objects) {
        if (!isKind(object.id, HELM_RELEASE) || NAMING.some((key) => isUnknown(object, ['spec', key]))) continue;
        const { name, storageNamespace } = releaseOf(object);
        const key = `${targetClusterOf(object, targetCluster)}${storageNamespace}/${name}`;
        const first = owners.get(key) ?? object;
        owners.set(key, first);
        if (first.key === object.key) continue;
        const message = `${formatId(first.id)} (${formatOrigin(first.origin)}) also manages the release ${name} stored in ${storageNamespace}, so the two undo each other's work.`;
        yield error(object, message, { field: ['spec', 'releaseName'], hint: 'Give one of them another releaseName.' });
      }
    }
  },
};
