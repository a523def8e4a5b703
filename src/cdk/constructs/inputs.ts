import type { IConstruct } from 'constructs';
import * as path from 'node:path';

const INPUTS = Symbol.for('fluxcdk.inputs');

/** The absolute paths of the files that an app has read. Synth neither replaces nor deletes them. */
export function inputsOf(construct: IConstruct): Set<string> {
  return ((construct.node.root as { [INPUTS]?: Set<string> })[INPUTS] ??= new Set());
}

export function addInputs(construct: IConstruct, files: readonly string[]): void {
  for (const file of files) inputsOf(construct).add(path.resolve(file));
}
