import type { JsonValue } from '../core/json';
import { CIPHERTEXT } from '../core/manifest';

/** Whether a value holds a `${VAR}` that Flux may substitute. */
export function hasVariable(value: JsonValue | undefined): boolean {
  return typeof value === 'string' && value.includes('${') && /\$\{#?[A-Za-z_]/.test(value);
}

/** Whether SOPS encrypted a value. */
export function isCiphertext(value: JsonValue | undefined): boolean {
  return typeof value === 'string' && value.startsWith(CIPHERTEXT);
}

/** Whether a value stands for another, which only the cluster knows. Nothing can be concluded from it. */
export function isOpaque(value: JsonValue | undefined): boolean {
  return hasVariable(value) || isCiphertext(value);
}
