import { formatField, stringAt, valueAt, type FieldPath } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { podSecurityRefusals } from '../../../kubernetes/admission/pod-security';
import { podTemplateOf } from '../../../kubernetes/admission/pods';
import { isFluxKind, isSuspended } from '../../facts/kinds';
import type { Edit } from './edits';
import type { NewPrivileges, Switch } from './result';

/** The last minor version of Kubernetes that does not excuse Pods with users of their own. */
const STRICTEST = 34;

/** What the level `baseline` refuses. Containers go by name and other items by value, so that no reordering shows. */
function privilegesOf(object: Manifest | undefined): string[] {
  const part = object && podTemplateOf(object.id);
  if (!part) return [];
  const pod = valueAt(object.body, ...part);
  const describe = (field: FieldPath): string => {
    const isInContainer = /ontainers$/.test(String(field[1]));
    const keys = field
      .slice(isInContainer ? 3 : 1)
      .filter((key) => typeof key === 'string' && key !== 'securityContext');
    const value = stringAt(pod, ...field, 'path') ?? valueAt(pod, ...field);
    const shown = typeof value === 'object' ? '' : `: ${String(value)}`;
    const container = isInContainer ? ` in ${stringAt(pod, ...field.slice(0, 3), 'name')}` : '';
    return `${formatField(keys)}${shown}${container}`;
  };
  const refusals = podSecurityRefusals(pod, 'baseline', STRICTEST);
  return refusals.filter(({ field }) => !isUnknown(object, [...part, ...field])).map(({ field }) => describe(field));
}

export function newPrivileges(edits: readonly Edit[]): NewPrivileges[] {
  return edits.flatMap(({ old, next, place }) => {
    const had = new Set(privilegesOf(old));
    const settings = [...new Set(privilegesOf(next))].filter((setting) => !had.has(setting));
    return settings.length > 0 ? { ...place, settings } : [];
  });
}

export function switchesAmong(edits: readonly Edit[]): Switch[] {
  const isStopped = ({ body }: Manifest): boolean => valueAt(body, 'spec', 'replicas') === 0;
  return edits.flatMap(({ old, next, place }): Switch | [] => {
    if (!old) return [];
    if (isFluxKind(next.id) && isSuspended(old) !== isSuspended(next))
      return { ...place, change: isSuspended(next) ? 'suspended' : 'resumed' };
    return isStopped(next) && !isStopped(old) ? { ...place, change: 'scaled to zero' } : [];
  });
}
