import { HELM_RELEASE } from '../../flux/kinds';
import { CRD, NAMESPACE, SECRET, isKind, type GroupKind } from '../../core/identity';
import { listAt, stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { isBuiltIn, isFluxKind } from '../facts/kinds';
import type { Destruction } from './result';

const VOLUMES = ['PersistentVolumeClaim', 'PersistentVolume'].map((kind) => ({ group: '', kind }));
const HOLDERS = [...VOLUMES, NAMESPACE, CRD, HELM_RELEASE];

/** A custom resource may stand for a database or a bucket. Flux's other kinds hold nothing. */
export function holdsData(kind: GroupKind): boolean {
  return stakeOf(kind) <= HOLDERS.length;
}

/** Custom kinds that only configure something else, such as ServiceMonitor or HTTPRoute. */
const CONFIGURATION = /(?:Monitor|Rule|Route|Policy|Probe|Dashboard|Middleware)$/;

/** Charts drop and rename objects all the time. That is a loss only where another render would not bring all back. */
export function isWorthNaming({ helm, id, body, unknown = [] }: Manifest): boolean {
  return (
    !helm ||
    (holdsData(id) && !CONFIGURATION.test(id.kind)) ||
    listAt(body, 'spec', 'volumeClaimTemplates').length > 0 ||
    (isKind(id, SECRET) && unknown.length > 0) ||
    (id.kind === 'Service' && stringAt(body, 'spec', 'type') === 'LoadBalancer')
  );
}

/** The order in which losses are listed: volumes first, then the rest that holds data, then what comes back as it was. */
export function stakeOf(kind: GroupKind): number {
  const rank = HOLDERS.findIndex((holder) => isKind(kind, holder));
  return rank >= 0 ? rank : HOLDERS.length + Number(isBuiltIn(kind) || isFluxKind(kind));
}

/** The most that a destructive change puts at stake. What it takes along is in that order already. */
export function worstOf({ object, takes: [first] }: Destruction): GroupKind {
  return first && stakeOf(first.object) < stakeOf(object) ? first.object : object;
}

/** The start of a list that is in the order of its stakes: all that holds data, and then what the limit leaves room for. */
export function dataAndUpTo<Item>(items: readonly Item[], limit: number, kindOf: (item: Item) => GroupKind): Item[] {
  return items.filter((item, index) => index < limit || holdsData(kindOf(item)));
}
