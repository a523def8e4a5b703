import { HELM_RELEASE } from '../../flux/kinds';
import { CRD, NAMESPACE, SECRET, isKind, type GroupKind } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { isBuiltIn, isFluxKind } from '../facts/kinds';
import type { Destruction } from './result';

const VOLUMES = ['PersistentVolumeClaim', 'PersistentVolume'].map((kind) => ({ group: '', kind }));
const HOLDERS = [...VOLUMES, NAMESPACE, CRD, HELM_RELEASE];

/** A custom resource may stand for a database or a bucket. Flux's other kinds hold nothing. */
export function holdsData(kind: GroupKind): boolean {
  return stakeOf(kind) <= HOLDERS.length;
}

/** Custom kinds that only configure something else, such as ServiceMonitor. */
const CONFIGURATION = /(?:Monitor|Rule|Policy|Probe|Dashboard|Middleware)$/;
/** What keeps running or takes requests. A Job is left out, since charts rename theirs to run them again. */
const SERVING = /^(?:Deployment|StatefulSet|DaemonSet|ReplicaSet|CronJob|Ingress)$/;

/** Charts drop and rename their settings and rights all the time. That is a loss only if data goes, or a service stops. */
export function isWorthNaming({ helm, id, body, unknown = [] }: Manifest): boolean {
  return (
    !helm ||
    (holdsData(id) && !CONFIGURATION.test(id.kind)) ||
    SERVING.test(id.kind) ||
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
