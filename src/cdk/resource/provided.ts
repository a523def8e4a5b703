import { FluxcdkError } from '../../core/errors';
import type { GroupKind } from '../../core/identity';
import type { Provision } from '../../core/manifest';
import type { ResourceClass } from './resource-type';

/** An API that something installs: a generated class, one kind, or a whole group such as `'cert-manager.io'`. */
export type Provided = ResourceClass | GroupKind | string;

export function provisionOf(provided: Provided): Provision {
  if (typeof provided === 'string') {
    if (/^[a-z0-9.-]+$/.test(provided)) return { group: provided };
    throw new FluxcdkError(`${JSON.stringify(provided)} is not an API group. Give one such as 'cert-manager.io'.`);
  }
  const { group, kind } = (provided as Partial<ResourceClass> | undefined)?.type ?? (provided as GroupKind) ?? {};
  if (typeof group === 'string' && typeof kind === 'string') return { group, kind };
  throw new FluxcdkError('An API is given as a class from `fluxcdk import`, as { group, kind }, or as a group name.');
}
