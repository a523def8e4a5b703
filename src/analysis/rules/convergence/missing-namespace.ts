import { HELM_RELEASE } from '../../../flux/kinds';
import type { Manifest } from '../../../core/manifest';
import { isKind } from '../../../core/identity';
import { valueAt } from '../../../core/json';
import type { Rule } from '../rule';
import { missingProblems } from './causes';

export const OWN_NAMESPACE_FIRST =
  "A HelmRelease's own namespace must exist first: createNamespace makes only the targetNamespace, on install.";

// Flux skips such an object if it exists, and prunes only what it has labelled.
const LEFT_ALONE =
  '\nIf it is made outside Git, give that manifest the annotation kustomize.toolkit.fluxcd.io/ssa: IfNotPresent, and Flux leaves the existing one alone.';

export function declareNamespace({ declared }: Manifest, name: string): string {
  return declared ? `Declare the Namespace ${name}` : `Add a manifest for Namespace ${name}`;
}

export const missingNamespace: Rule = {
  id: 'missing-namespace',
  summary: 'An object or a release goes into a namespace that nothing creates.',
  inCharts: true,
  check: (_, { simulation }) =>
    missingProblems(missingNamespace, simulation, ({ object, purpose, target, field }) => {
      if (purpose !== 'namespace') return undefined;
      const lines = [`Nothing creates the namespace ${target.name}.`];
      const declare = declareNamespace(object, target.name);
      const elsewhere = object.declared
        ? " If it comes from elsewhere, list it in the Cluster's existing."
        : LEFT_ALONE;
      if (field?.[1] === 'targetNamespace' && isKind(object.id, HELM_RELEASE))
        return { lines, hint: `${declare}, which can carry labels, or set install.createNamespace.${elsewhere}` };
      if (
        !object.helm &&
        field?.[0] === 'metadata' &&
        valueAt(object.body, 'spec', 'install', 'createNamespace') === true
      )
        lines.push(OWN_NAMESPACE_FIRST);
      return { lines, hint: `${declare} in this layer or an earlier one.${elsewhere}` };
    }),
};
