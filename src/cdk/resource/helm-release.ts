import type { Construct } from 'constructs';
import { checkCopyable } from './instances';
import type { Provided } from './provided';
import { Resource, type ResourceProps } from './resource';
import type { ResourceType } from './resource-type';
import { addTraits } from './traits';

/** What a HelmRelease takes beside the fields that go on the wire. */
export interface HelmReleaseExtras {
  /**
   * The APIs that the chart installs. Layers that use them wait for this release.
   * @default none
   */
  readonly provides?: readonly Provided[];
}

export abstract class HelmReleaseResource extends Resource<'helm.toolkit.fluxcd.io', 'HelmRelease'> {
  protected constructor(
    scope: Construct,
    id: string,
    type: ResourceType<'helm.toolkit.fluxcd.io', 'HelmRelease'>,
    props: ResourceProps & HelmReleaseExtras = {},
  ) {
    checkCopyable(`HelmRelease ${id}`, props);
    const { provides, ...wire } = props;
    super(scope, id, type, wire);
    if (provides) addTraits(this, { provides });
  }
}
