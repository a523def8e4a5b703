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

/** Of two amounts for a resource, the earlier wins. */
const firstOf = (...all: Amounts[]): Amounts => new Map(all.reverse().flatMap((amounts) => [...amounts]));

function merged(a: Amounts, b: Amounts, merge: (x: bigint, y: bigint) => bigint): Amounts {
  return new Map([...a, ...[...b].map(([name, amount]) => [name, merge(a.get(name) ?? 0n, amount)] as const)]);
}

export const sumOf = (a: Amounts, b: Amounts): Amounts => merged(a, b, (x, y) => x + y);
const largerOf = (a: Amounts, b: Amounts): Amounts => merged(a, b, (x, y) => (x > y ? x : y));

const itemsOf = (range: JsonValue, type: string): JsonValue[] =>
  listAt(range, 'spec', 'limits').filter((item) => stringAt(item, 'type') === type);

/** What a namespace's LimitRanges give each container. Where they disagree the server picks any, and this gives nothing. */
export function defaultsOf(ranges: readonly JsonValue[]): Resources | undefined {
  const defaults = { requests: new Map<string, bigint>(), limits: new Map<string, bigint>() };
  for (const item of ranges.flatMap((range) => itemsOf(range, 'Container'))) {
    const limits = firstOf(amountsAt(item, 'default'), amountsAt(item, 'max'));
    const own = { limits, requests: firstOf(amountsAt(item, 'defaultRequest'), limits, amountsAt(item, 'min')) };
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

function* outOfBounds(item: JsonValue, { field, requests, limits }: Sized): Iterable<Refusal> {
  const type = stringAt(item, 'type');
  for (const bound of ['min', 'max', 'maxLimitRequestRatio']) {
    for (const [name, allowed] of amountsAt(item, bound)) {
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

export function* podRangeRefusals({ containers, total }: SizedPod, range: JsonValue): Iterable<Refusal> {
  for (const item of itemsOf(range, 'Pod')) yield* outOfBounds(item, total);
  for (const container of containers) {
    for (const item of itemsOf(range, 'Container')) yield* outOfBounds(item, container);
    for (const [name, limit] of defaultsOf([range])?.limits ?? []) {
      if (container.limits.get(name) !== limit || (container.requests.get(name) ?? 0n) <= limit) continue;
      yield {
        field: container.field,
        message: `requests more ${name} than the default limit of ${formatAmount(limit)}`,
      };
    }
  }
}

export function* claimRangeRefusals(claim: JsonValue | undefined, range: JsonValue): Iterable<Refusal> {
  const field = ['spec', 'resources', 'requests'];
  const requests = amountsAt(claim, ...field);
  for (const item of itemsOf(range, 'PersistentVolumeClaim'))
    yield* outOfBounds(item, { field, requests, limits: requests });
}
