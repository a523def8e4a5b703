import { parseQuantity } from '../formats/quantity';
import { memoize } from '../../core/memoize';
import type { Field } from './field';

const NANOS_PER_MILLI = 1_000_000n;
const MAX_CACHED = 1000;
// The same few amounts recur in every container.
const cachedMillis = memoize(parseMillis, MAX_CACHED);

function parseMillis(text: string): bigint | undefined {
  const nanos = parseQuantity(text.trim())?.nanos;
  if (nanos === undefined) return undefined;
  return (nanos + (nanos < 0n ? 1n - NANOS_PER_MILLI : NANOS_PER_MILLI - 1n)) / NANOS_PER_MILLI;
}

/** A quantity in thousandths, to which the server rounds resource amounts before it compares them. */
export function millisOf({ value }: Pick<Field, 'value'>): bigint | undefined {
  return typeof value === 'object' || value === undefined ? undefined : cachedMillis(String(value));
}
