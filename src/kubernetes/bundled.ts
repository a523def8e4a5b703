import { BUNDLED_KINDS, FLUX_MINORS } from '../../imports/definitions';
import type { KindDefinition } from '../core/kind';

/**
 * The kinds of Flux and Kubernetes that fluxcdk ships. Flux's are at their newest, with the versions that only an older
 * one serves. No schema is loaded until it is asked for.
 */
export function bundledKinds(): readonly KindDefinition[] {
  return BUNDLED_KINDS;
}

/** The kinds as one minor of Flux has them. */
export function fluxKindsOf(minor: string): readonly KindDefinition[] {
  return FLUX_MINORS[minor] ?? [];
}
