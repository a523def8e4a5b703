import { HELM_RELEASE } from '../../../flux/kinds';
import type { ClusterModel } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { valueAt } from '../../../core/json';
import type { Rule } from '../rule';
import { missingProblems } from './causes';

export const OWN_NAMESPACE_FIRST =
  "A HelmRelease's own namespace must exist first: createNamespace makes only the targetNamespace, on install.";

export function declareNamespace({ from }: ClusterModel, name: string): string {
  return from === 'app' ? `Declare the Namespace ${name}` : `Add a manifest for Namespace ${name}`;
}

export const missingNamespace: Rule = {
  id: 'missing-namespace',
  summary: 'An object or a release goes into a namespace that nothing creates.',
  check: (cluster, { catalog }) =>
    missingProblems(missingNamespace, cluster, catalog, ({ object, purpose, target, field }) => {
      if (purpose !== 'namespace') return undefined;
      const lines = [`Nothing creates the namespace ${target.name}.`];
      const declare = declareNamespace(cluster, target.name);
      const elsewhere = cluster.from === 'app' ? " If it comes from elsewhere, list it in the Cluster's existing." : '';
      if (field?.[1] === 'targetNamespace' && isKind(object.id, HELM_RELEASE))
        return { lines, hint: `${declare}, which can carry labels, or set install.createNamespace.${elsewhere}` };
      if (field?.[0] === 'metadata' && valueAt(object.body, 'spec', 'install', 'createNamespace') === true)
        lines.push(OWN_NAMESPACE_FIRST);
      return { lines, hint: `${declare} in this layer or an earlier one.${elsewhere}` };
    }),
};
