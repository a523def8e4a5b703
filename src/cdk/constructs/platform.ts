import { FluxcdkError } from '../../core/errors';
import type { DeclaredFlux } from '../../core/platform';
import { EXTRA_COMPONENTS } from '../../flux/installation';
import { releasesOf } from '../../flux/releases';
import { isSemverRange } from '../../flux/semver';
import { checkProps, type Forms } from './known-props';
import type { OperatorProps } from './operator';

/** The Flux that a cluster runs. */
export interface ClusterFlux {
  /**
   * A release such as `2.9.2`, a minor such as `2.9`, which stands for its newest known patch, or a range such as `2.x`.
   * @default what the entry's `gotk-components.yaml` or FluxInstance shows, else '2.8'
   */
  readonly version?: string;
  /**
   * The controllers that it has besides the usual four, as with `flux bootstrap --components-extra`.
   * @default those that the entry shows, else none
   */
  readonly extraComponents?: readonly (
    'image-reflector-controller' | 'image-automation-controller' | 'source-watcher'
  )[];
  /**
   * Flux Operator runs it, and synth writes the FluxInstance. This is the rest of that one's spec.
   * @default `flux bootstrap` has installed it
   */
  readonly operator?: OperatorProps;
}

const FLUX: Forms<ClusterFlux> = { version: 'text', extraComponents: 'names', operator: 'map' };

export function declaredKubernetes(cluster: string, version: string | undefined): string | undefined {
  if (version === undefined) return undefined;
  // What `kubectl version` prints for a distribution will do: v1.33.5-eks-113cf36.
  const numbers = /^v?(1\.\d+(?:\.\d+)?)(?:[-+][\w.+-]*)?$/.exec(version)?.[1];
  if (numbers !== undefined) return numbers;
  throw new FluxcdkError(`Cluster ${cluster}: \`kubernetes\` has to be a version such as '1.34', not '${version}'.`);
}

export function declaredFlux(cluster: string, flux: ClusterFlux | undefined): DeclaredFlux | undefined {
  if (!flux) return undefined;
  const owner = `The flux of cluster ${cluster}`;
  checkProps(owner, flux, FLUX);
  const { version, extraComponents } = flux;
  const isFlux2 = (range: string): boolean => isSemverRange(range) && Number.parseInt(releasesOf(range)[0] ?? '') >= 2;
  if (version !== undefined && !(/\d/.test(version) && isFlux2(version)))
    throw new FluxcdkError(`${owner}: \`version\` has to be such as '2.9', '2.9.4' or '2.x', not '${version}'.`);
  const odd = extraComponents?.find((name) => !EXTRA_COMPONENTS.includes(name));
  if (odd !== undefined)
    throw new FluxcdkError(`${owner}: \`extraComponents\` takes ${EXTRA_COMPONENTS.join(', ')}, not '${odd}'.`);
  return {
    ...(version !== undefined && { version }),
    ...(extraComponents && { extraComponents: [...extraComponents] }),
  };
}
