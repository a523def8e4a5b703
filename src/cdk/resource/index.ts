// All that generated modules may use. They are stored in users' projects, so nothing here may ever be taken away.
export type { Construct } from 'constructs';
export {
  defineKind,
  linkComponents,
  once,
  type Components,
  type StoredKind,
  type StoredSchema,
} from '../../core/stored-kind';
export type { JsonObject, JsonValue } from '../../core/json';
export type { KindDefinition, Schema, ValidationRule, VersionDefinition } from '../../core/kind';
export type { Subchart } from '../../flux/chart-values';
export { defineChart } from './chart-definition';
export type { ChartApis, ChartDefinition, ChartLocation, StoredChart, ValueCondition } from './chart-definition';
export { HelmReleaseResource, type HelmReleaseExtras } from './helm-release';
export { ImagePolicyResource } from './image-policy';
export type { Provided } from './provided';
export type { ConstructOf, NameReference, Reference } from './reference';
export { Resource, type ObjectMeta, type ResourceProps } from './resource';
export { resourceType, type ResourceClass, type ResourceType } from './resource-type';
