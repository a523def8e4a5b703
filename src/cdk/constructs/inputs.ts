import type { IConstruct } from 'constructs';

const INPUTS = Symbol.for('fluxcdk.inputs');

/** The absolute paths of the files that an app has read. Synth neither replaces nor deletes them. */
export function inputsOf(construct: IConstruct): Set<string> {
  return ((construct.node.root as { [INPUTS]?: Set<string> })[INPUTS] ??= new Set());
}
