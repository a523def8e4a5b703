// The public API. A program that follows the manual keeps working, unless users gain by a break that the changelog explains.

export * from '../imports/flux';
export { Namespace, type NamespaceProps } from '../imports/k8s-common';

export {
  Cluster,
  type ClusterProps,
  type ClusterSource,
  type Decryption,
  type SyncSettings,
} from './constructs/cluster';
export type { Defaults, Overrides } from './constructs/defaults';
export type { ExistingProps } from './constructs/existing';
export { FilesConfigMap, type FilesConfigMapProps } from './constructs/files-config-map';
export { FluxApp, type FluxAppProps, type Preview } from './constructs/flux-app';
export { GenericResource, type GenericResourceProps } from './constructs/generic-resource';
export { HelmApp, type HelmAppProps } from './constructs/helm-app';
export type { ChartSource, SourceSpec } from './constructs/helm-source';
export { Layer, type LayerDependency, type LayerProps, type LayerSpec } from './constructs/layer';
export { retain, retainAll, waive } from './constructs/markings';
export { SopsFile, type SopsFileProps } from './constructs/sops-file';
export { imageMarker, placeholder } from './constructs/stand-ins';
export { Tenant, type TenantProps } from './constructs/tenant';
export {
  variables,
  variablesFrom,
  type VariableSource,
  type VariableType,
  type Variables,
} from './constructs/variables';
export { YamlFile, type YamlFileProps } from './constructs/yaml-file';

export type { ChartDefinition } from './resource/chart-definition';
export { literal } from './resource/marks';
export type { Provided } from './resource/provided';
export { ref, type ConstructOf, type Ref } from './resource/reference';
export type { ObjectMeta } from './resource/resource';
export type { ResourceClass, ResourceType } from './resource/resource-type';

export { FluxcdkError, UsageError } from './model/errors';
export type { Finding, Severity } from './model/finding';
export type { ClusterModel, LayerModel } from './model/fleet';
export type { GroupKind, ObjectId } from './model/identity';
export { listAt, valueAt, type FieldPath, type JsonObject, type JsonValue } from './model/json';
export type { Manifest } from './model/manifest';
export { formatFindings, type FindingFormat, type FormatOptions } from './report/findings';
export { error, warning, type Problem, type Rule, type RuleContext } from './rules/rule';
export { SynthError } from './synth/synth-error';

export * from './commands';
export type { ImportedModule, ImportOptions, ImportResult } from './codegen/import';
export type { RuleLevel, RuleLevels } from './config/levels';
export type { DiffOptions } from './diff/diff';
export type { DiffFormat, DiffFormatOptions } from './diff/format';
export type {
  ClusterDiff,
  Destruction,
  DestructionCause,
  Downgrade,
  FieldChange,
  Loss,
  NotCompared,
  ObjectChange,
  RepositoryDiff,
} from './diff/result';
export type { GraphFormat, GraphFormatOptions } from './graph/format';
export type { GraphOptions } from './graph/graph';
export type { ClusterGraph, LayerNode, RepositoryGraph } from './graph/result';
export type { ChartApis } from './lint/charts';
export type { LintOptions, LintResult, NotChecked } from './lint/types';
export type { InitOptions, InitResult, ProjectFile } from './project/types';
export type { ValidateOptions, ValidateResult } from './validate/validate';

export type * from './adopt/types';
export type { ApplyOptions } from './kube/apply';
export type { ApplyProgress, ApplyResult, Change, ChangeAction } from './kube/apply-result';
export type { AbortSignalLike, ConnectionOptions, KubeContext } from './kube/options';
export type { Condition, Readiness } from './kube/readiness';
export type { StatusOptions } from './kube/status';
export type { HiddenKind, ObjectStatus, RootCause, StatusResult, UnknownField } from './kube/status-result';
export type { FileChange, SynthOptions, SynthResult } from './synth/protocol';
