/** A Kubernetes resource quantity such as `500m` or `2Gi`. */
export interface Quantity {
  /** Its value in billionths, the finest unit that Kubernetes keeps. Anything finer is rounded away from zero. */
  readonly nanos: bigint;
  /** How Kubernetes holds it, which goes by how it is written: `1k` in whole units, `1000m` and `1.0` in fractions. */
  readonly form: 'whole' | 'fraction' | 'long';
}

export const NANOS = 1_000_000_000n;

const DECIMAL: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const MAX_BINARY = (2n ** 63n - 1n) * NANOS;
/** Far beyond any real amount; it keeps `1e999999999` from filling the memory. */
const MAX_EXPONENT = 1000;

/** Reads a quantity as Kubernetes does, or gives `undefined` for what it would refuse. */
export function parseQuantity(text: string): Quantity | undefined {
  const match = SYNTAX.exec(text);
  if (!match || text === '') return undefined;
  const [, sign, units = '', fraction = '', binary, decimal = '', exponent = '0'] = match;
  if (Math.abs(Number(exponent)) >= 2 ** 63) return undefined;
  const scale = (DECIMAL[decimal] ?? Number(exponent)) - fraction.length;
  const power = binary ? 'KMGTPE'.indexOf(binary) + 1 : 0;
  const digits = (units.replace(/^0+/, '') || '0').length + fraction.length;
  // Kubernetes has a fast form for few digits. Only that one takes a number with no digits at all, such as `Mi`.
  const isShort = binary ? fraction === '' && digits + 3 * power <= 14 : digits <= 18 && scale >= -9;
  if (!isShort && units + fraction === '') return undefined;

  const mantissa = BigInt(units + fraction) << BigInt(10 * power);
  const shift = Math.max(-MAX_EXPONENT - digits, Math.min(MAX_EXPONENT, scale + 9));
  const factor = 10n ** BigInt(Math.abs(shift));
  const exact = shift >= 0 ? mantissa * factor : (mantissa + factor - 1n) / factor;
  const size = binary && exact > MAX_BINARY ? MAX_BINARY : exact;
  return { nanos: sign === '-' ? -size : size, form: !isShort ? 'long' : scale >= 0 ? 'whole' : 'fraction' };
}
