import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { parseApiVersion } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import { claimId, namedProps } from '../resource/naming';
import { hasInstance } from '../resource/own-type';
import { renderOrThrow, rendersPlainly } from '../resource/render';
import type { ObjectMeta } from '../resource/resource';
import { addTraits } from '../resource/traits';

export interface GenericResourceProps {
  /** With its full group: `cert-manager.io/v1`. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata?: ObjectMeta & { readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

/** An object of a kind that has no generated class. Unlike a plain ApiObject, it is named by its id. */
export class GenericResource extends ApiObject {
  static override readonly [Symbol.hasInstance] = hasInstance;

  constructor(scope: Construct, id: string, props: GenericResourceProps) {
    const { apiVersion, kind } = props ?? {};
    if (typeof apiVersion !== 'string' || typeof kind !== 'string') {
      throw new FluxcdkError(`GenericResource ${id} needs an apiVersion and a kind.`);
    }
    super(scope, claimId(scope, { group: parseApiVersion(apiVersion).group, kind }, id), namedProps(id, props));
    addTraits(this, { generic: true });
  }

  override toJson(): JsonObject {
    return renderOrThrow(this);
  }
}

rendersPlainly(GenericResource.prototype);
