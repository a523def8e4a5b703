import { Chart, type ApiObject } from 'cdk8s';
import type { JsonObject } from '../../core/json';
import { hasInstance } from '../resource/own-type';
import { rendersPlainly } from '../resource/render';
import { contentsOf } from '../tree/contents';

/** What a Cluster and a Layer share: each is a folder whose objects Flux applies. */
export abstract class Applier extends Chart {
  static override readonly [Symbol.hasInstance] = hasInstance;

  /** The objects that synth writes for it, in their order: those in its Namespaces too, but not its layers' own. */
  override get apiObjects(): ApiObject[] {
    return contentsOf(this).constructs;
  }

  /** The same objects as synth writes them, with what it infers. The rules do not run. */
  override toJson(): JsonObject[] {
    return contentsOf(this).toJson();
  }
}

rendersPlainly(Applier.prototype);
