import { listAt, scalarText, stepsOfPointer, valueAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { candidateOf, maySelect } from '../../repository/patch-targets';

// The fields of a live object that its Kustomization's `spec.ignore` has Flux leave as they are.
// hasDriftedWithIgnore in https://github.com/fluxcd/pkg/blob/ssa/v0.76.1/ssa/manager_apply.go
export function ignoredFields(object: Manifest, kustomization: Manifest | undefined): string[][] {
  return listAt(kustomization?.body, 'spec', 'ignore')
    .filter((rule) => maySelect(valueAt(rule, 'target'), candidateOf(object)))
    .flatMap((rule) => listAt(rule, 'paths').map((path) => stepsOfPointer(scalarText(path))));
}
