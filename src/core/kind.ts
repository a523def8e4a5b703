import type { GroupKind } from './identity';
import type { JsonValue } from './json';

/** A CEL rule of a CRD. */
export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly fieldPath?: string;
  readonly reason?: string;
  readonly optionalOldSelf?: boolean;
}

/** An OpenAPI schema as Kubernetes uses it. References are already followed, so a built-in one may hold cycles. */
export interface Schema {
  /** The OpenAPI component that a built-in schema came from, such as `io.k8s.api.core.v1.PodSpec`. */
  readonly component?: string;
  readonly type?: string;
  readonly format?: string;
  readonly description?: string;
  readonly default?: JsonValue;
  readonly nullable?: boolean;
  readonly enum?: readonly JsonValue[];
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly items?: Schema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly uniqueItems?: boolean;
  readonly properties?: { readonly [name: string]: Schema };
  readonly additionalProperties?: Schema | boolean;
  readonly required?: readonly string[];
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly allOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-map-type'?: string;
  readonly 'x-kubernetes-validations'?: readonly ValidationRule[];
}

/** One served version of a kind. */
export interface VersionDefinition {
  readonly name: string;
  readonly storage?: boolean;
  /** Set for a deprecated version: the CRD's own warning, or `true` when it gives none. */
  readonly deprecated?: string | true;
  /** With a status subresource the server drops `status` on a create. */
  readonly statusSubresource?: boolean;
  /** The paths of the scale subresource, whose replica counts the server checks too. */
  readonly scale?: { readonly specReplicasPath?: string; readonly statusReplicasPath?: string };
  /** Loads the schema on first use, and gives the same object each time. */
  schema(): Schema;
}

/** All that is known of a kind, from its CRD or from Kubernetes' OpenAPI document. */
export interface KindDefinition<Group extends string = string, Kind extends string = string> extends GroupKind {
  readonly group: Group;
  readonly kind: Kind;
  readonly plural: string;
  readonly scope: 'Namespaced' | 'Cluster';
  /** Part of Kubernetes itself, so it needs no CRD. */
  readonly builtIn?: boolean;
  /** The release that it was taken from, such as `Flux 2.8`. Only the definitions that fluxcdk ships have it. */
  readonly bundled?: string;
  /** The served versions. */
  readonly versions: readonly VersionDefinition[];
}
