import type { ClusterModel } from '../core/fleet';
import type { Manifest } from '../core/manifest';
import { substituteObject } from '../flux/substitution-object';
import { variablesOf, type Lookup } from '../flux/substitution-variables';
import { runStepsSync } from './steps';
import type { Provenance } from './provenance';

/** What a Kustomization applies, or that its build fails, or that only the cluster can tell. */
export type Rebuilt = readonly Manifest[] | 'fails' | 'unknown';

/** Builds any Kustomization on the files that a cluster was read from, with the source and variables of `lookup`. */
export function rebuild(
  { provenance }: ClusterModel & { readonly provenance?: Provenance },
  kustomization: Manifest,
  lookup: Lookup,
): Rebuilt {
  if (!provenance) return 'unknown';
  const { layer, unseen } = runStepsSync(provenance.rebuild(kustomization, lookup), provenance.cache);
  const failure = unseen.find(({ cause }) => cause === 'build-failed');
  if (failure) return failure.refused ? 'unknown' : 'fails';
  if (layer.objects.length === 0 && unseen.length > 0) return 'unknown';
  return failsToSubstitute(layer.objects, kustomization, lookup) ? 'fails' : layer.objects;
}

/** The reader leaves a string on which Flux would fail as it is, and calls it unknown. */
function failsToSubstitute(objects: readonly Manifest[], kustomization: Manifest, lookup: Lookup): boolean {
  const variables = variablesOf(kustomization, lookup);
  const sites = objects.flatMap(({ unknown, written }) =>
    unknown && written ? substituteObject(written.body, variables).sites : [],
  );
  return (
    variables.runs === 'yes' &&
    sites.some(({ outcome }) => outcome.type === 'bad-syntax' || outcome.type === 'bad-yaml')
  );
}
