import { BUNDLED_KINDS } from '../../imports/definitions';
import type { KindDefinition } from '../core/kind';

/** The kinds of Flux and Kubernetes that fluxcdk ships. No schema is loaded until it is asked for. */
export function bundledKinds(): readonly KindDefinition[] {
  return BUNDLED_KINDS;
}
