import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import { millisOf } from '../builtin/amount';
import { containersOf, type Refusal } from './pods';

// What a LimitRange gives to Pods and claims, and what it asks of them.
// https://kubernetes.io/docs/concepts/policy/limit-range/

/** Resources by name, in thousandths. */
export type Amounts = ReadonlyMap<string, bigint>;

export interface Resources {
  readonly requests: Amounts;
  readonly limits: Amounts;
}

/** A container's resources, or the sum for a Pod, with every default filled in. */
export interface Sized extends Resources {
  readonly field: FieldPath;
}

export interface SizedPod {
  readonly containers: readonly Sized[];
  readonly total: Sized;
}

export function amountsAt(root: JsonValue | undefined, ...path: FieldPath): Map<string, bigint> {
  const amounts = new Map<string, bigint>();
  for (const [name, value] of Object.entries(objectAt(root, ...path) ?? {})) {
    const millis = millisOf({ value: value ?? 0 });
    if (millis !== undefined) amounts.set(name, millis);
  }
  return amounts;
}

export function formatAmount(millis: bigint): string {
  if (millis % 1000n !== 0n) return `${millis}m`;
  let [units, power] = [millis / 1000n, 0];
  for (; units > 0n && units % 1024n === 0n && power < 4; power++) units /= 1024n;
  return `${units}${['', 'Ki', 'Mi', 'Gi', 'Ti'][power]}`;
}

function merged(a: Amounts, b: Amounts, merge: (x: bigint, y: bigint) => bigint): Amounts {
  if (a.size === 0 || b.size === 0) return a.size === 0 ? b : a;
  const result = new Map(b);
  for (const [name, amount] of a) {
    const other = b.get(name);
    result.set(name, other === undefined ? amount : merge(amount, other));
  }
  return result;
}

/** Of two amounts for a resource, the earlier wins. */
const firstOf = (...all: Amounts[]): Amounts => all.reduce((a, b) => merged(a, b, (x) => x));
const sumOf = (a: Amounts, b: Amounts): Amounts => merged(a, b, (x, y) => x + y);
const largerOf = (a: Amounts, b: Amounts): Amounts => merged(a, b, (x, y) => (x > y ? x : y));

const BOUNDS = ['min', 'max', 'maxLimitRequestRatio'] as const;

/** One entry of a LimitRange. Its resources are the defaults that it gives. */
export interface RangeItem extends Resources, Record<(typeof BOUNDS)[number], Amounts> {
  readonly type?: string;
}

export function itemsOf(range: JsonValue): RangeItem[] {
  return listAt(range, 'spec', 'limits').map((item) => {
    const [min, max] = [amountsAt(item, 'min'), amountsAt(item, 'max')];
    const limits = firstOf(amountsAt(item, 'default'), max);
    const requests = firstOf(amountsAt(item, 'defaultRequest'), limits, min);
    return {
      type: stringAt(item, 'type'),
      min,
      max,
      maxLimitRequestRatio: amountsAt(item, 'maxLimitRequestRatio'),
      limits,
      requests,
    };
  });
}

/** What a namespace's LimitRanges give each container. Where they disagree the server picks any, and this gives nothing. */
export function defaultsOf(items: readonly RangeItem[]): Resources | undefined {
  const defaults = { requests: new Map<string, bigint>(), limits: new Map<string, bigint>() };
  for (const own of items.filter(({ type }) => type === 'Container')) {
    for (const side of ['requests', 'limits'] as const) {
      for (const [name, amount] of own[side]) {
        if ((defaults[side].get(name) ?? amount) !== amount) return undefined;
        defaults[side].set(name, amount);
      }
    }
  }
  return defaults;
}

export function sizeOf(pod: JsonValue | undefined, defaults: Resources): SizedPod {
  const containers = containersOf(pod).map((container) => {
    const field = [...container, 'resources'];
    const limits = amountsAt(pod, ...field, 'limits');
    // A container's own limit is its request too, before any LimitRange is asked.
    const requests = firstOf(amountsAt(pod, ...field, 'requests'), limits, defaults.requests);
    const ends = container[1] === 'initContainers' && valueAt(pod, ...container, 'restartPolicy') !== 'Always';
    return { field, requests, limits: firstOf(limits, defaults.limits), ends };
  });
  // An init container runs beside only the sidecars that started before it.
  const peakOf = (side: keyof Resources): Amounts => {
    let [running, peak]: [Amounts, Amounts] = [new Map(), new Map()];
    for (const container of containers) {
      const now = sumOf(running, container[side]);
      peak = largerOf(peak, now);
      if (!container.ends) running = now;
    }
    return peak;
  };
  return {
    containers,
    total: { field: ['spec', 'containers'], requests: peakOf('requests'), limits: peakOf('limits') },
  };
}

function* outOfBounds(item: RangeItem, { field, requests, limits }: Sized): Iterable<Refusal> {
  const { type } = item;
  for (const bound of BOUNDS) {
    for (const [name, allowed] of item[bound]) {
      const [request, limit] = [requests.get(name), limits.get(name)];
      const set = [request, limit].filter((amount) => amount !== undefined);
      const fits =
        bound === 'min'
          ? request !== undefined && set.every((amount) => amount >= allowed)
          : bound === 'max'
            ? limit !== undefined && set.every((amount) => amount <= allowed)
            : type === 'PersistentVolumeClaim' ||
              (request && limit && (Number(limit) / Number(request)) * 1000 <= allowed);
      if (fits) continue;
      const [asked, most] = [request, limit].map((amount) => (amount === undefined ? 'none' : formatAmount(amount)));
      const has = type === 'PersistentVolumeClaim' ? `request ${asked}` : `request ${asked}, limit ${most}`;
      yield { field, message: `breaks the ${bound} of ${formatAmount(allowed)} for a ${type}'s ${name} (${has})` };
    }
  }
}

export function* podRangeRefusals({ containers, total }: SizedPod, items: readonly RangeItem[]): Iterable<Refusal> {
  for (const item of items) {
    if (item.type === 'Pod') yield* outOfBounds(item, total);
    for (const container of item.type === 'Container' ? containers : []) {
      yield* outOfBounds(item, container);
      for (const [name, limit] of item.limits) {
        if (container.limits.get(name) !== limit || (container.requests.get(name) ?? 0n) <= limit) continue;
        yield {
          field: container.field,
          message: `requests more ${name} than the default limit of ${formatAmount(limit)}`,
        };
      }
    }
  }
}

export function* claimRangeRefusals(claim: JsonValue | undefined, items: readonly RangeItem[]): Iterable<Refusal> {
  const field = ['spec', 'resources', 'requests'];
  const requests = amountsAt(claim, ...field);
  for (const item of items)
    if (item.type === 'PersistentVolumeClaim') yield* outOfBounds(item, { field, requests, limits: requests });
}
