import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { JsonObject } from '../../core/json';
import { claimId, typedProps } from './naming';
import { TYPE, hasInstance } from './own-type';
import { renderOrThrow, rendersPlainly } from './render';
import type { ResourceType } from './resource-type';

export interface ObjectMeta {
  /** @default the construct's id */
  readonly name?: string;
  /** @default that of the Namespace that it is made in, else the chart's; none for a cluster-scoped kind */
  readonly namespace?: string;
  readonly labels?: { readonly [key: string]: string | undefined };
  readonly annotations?: { readonly [key: string]: string | undefined };
  readonly finalizers?: readonly string[];
  readonly ownerReferences?: readonly {
    readonly apiVersion: string;
    readonly kind: string;
    readonly name: string;
    readonly uid: string;
    readonly controller?: boolean;
    readonly blockOwnerDeletion?: boolean;
  }[];
}

export interface ResourceProps {
  readonly metadata?: ObjectMeta;
}

/** The base of generated classes. */
export abstract class Resource<Group extends string = string, Kind extends string = string> extends ApiObject {
  static override readonly [Symbol.hasInstance] = hasInstance;

  /** The API group, which is `''` for the core group. */
  declare readonly group: Group;
  declare readonly kind: Kind;

  protected constructor(scope: Construct, id: string, type: ResourceType<Group, Kind>, props: ResourceProps = {}) {
    super(scope, claimId(scope, type, id), typedProps(scope, id, type, props));
    this.group = type.group;
    (this as { [TYPE]?: ResourceType })[TYPE] = type;
    if (type.scope === 'Cluster') Object.assign(this.metadata, { namespace: undefined });
  }

  /** The object as it is written, with its nulls, its empty values and the order of its keys. */
  override toJson(): JsonObject {
    return renderOrThrow(this);
  }
}

rendersPlainly(Resource.prototype);
