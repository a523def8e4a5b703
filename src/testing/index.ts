import type {} from 'expect';
import { matchers, type FluxMatchers } from './matchers';

export { matchers, type FluxMatchers };
export { runRule } from './run-rule';
export { synthesize } from './synthesize';
export type {
  AnyObject,
  KindQuery,
  ObjectHeader,
  ObjectOf,
  Selection,
  SynthesizedApp,
  SynthesizedCluster,
  SynthesizedLayer,
  Written,
} from './types';

// For the `expect` of @types/jest.
declare global {
  namespace jest {
    interface Matchers<R> extends FluxMatchers<R> {}
  }
}

// For the `expect` of @jest/globals.
declare module 'expect' {
  interface Matchers<R extends void | Promise<void>> extends FluxMatchers<R> {}
}

(globalThis as { expect?: { extend?(more: object): void } }).expect?.extend?.(matchers);
