// The public API. A program that follows the manual keeps working, unless users gain by a break that the changelog explains.

export * from '../imports/flux';
export { Namespace, type NamespaceProps } from '../imports/k8s-common';

export type { Applier } from './cdk/constructs/applier';
export {
  Cluster,
  type ClusterProps,
  type ClusterSource,
  type Decryption,
  type SyncSettings,
} from './cdk/constructs/cluster';
export type { Defaults, Overrides } from './cdk/constructs/defaults';
export type { ExistingProps } from './cdk/constructs/existing';
export { FilesConfigMap, type FilesConfigMapProps } from './cdk/constructs/files-config-map';
export { FluxApp, type FluxAppProps, type Preview } from './cdk/constructs/flux-app';
export { GenericResource, type GenericResourceProps } from './cdk/constructs/generic-resource';
export { HelmApp, type HelmAppProps } from './cdk/constructs/helm-app';
export type { ChartSource, GivenSource, NamedSource, SourceOf, SourceSpec } from './cdk/constructs/helm-source';
export { Layer, type LayerDependency, type LayerProps, type LayerSpec } from './cdk/constructs/layer';
export { retain, retainAll, waive } from './cdk/constructs/markings';
export { SopsFile, type SopsFileProps } from './cdk/constructs/sops-file';
export { imageMarker, placeholder } from './cdk/constructs/stand-ins';
export { Tenant, type TenantProps } from './cdk/constructs/tenant';
export {
  variables,
  variablesFrom,
  type VariableSource,
  type VariableType,
  type Variables,
} from './cdk/constructs/variables';
export { YamlFile, type YamlFileProps } from './cdk/constructs/yaml-file';

export { literal } from './cdk/resource/marks';
export { ref, type Ref } from './cdk/resource/reference';

export { FluxcdkError, UsageError } from './core/errors';
export type { Finding, Severity } from './core/finding';
export type { OperatorProps } from './cdk/constructs/operator';
export type { ClusterFlux } from './cdk/constructs/platform';
export type { ClusterModel, Existing, LayerEdge, LayerModel, Unseen } from './core/fleet';
export type { GroupKind, ObjectId } from './core/identity';
export { listAt, valueAt, type FieldPath } from './core/json';
export type { HelmPart, Manifest, ObjectSelection, Provision } from './core/manifest';
export type { ObjectSet } from './core/object-set';
export type { Origin, SourceLocation } from './core/origin';
export type { ProblemDetails, RuleInfo } from './core/rule';
export type { Catalog } from './kubernetes/catalog';
export { formatFindings, type FindingFormat, type FormatOptions } from './core/report/findings';
export { error, warning, type Problem, type Rule, type RuleContext } from './analysis/rules/rule';
export { SynthError } from './output/synth-error';

export * from './commands/index';
export type { ImportedModule, ImportOptions, ImportResult } from './commands/import/import';
export type { DownloadLimits } from './core/system/download';
export type { RuleLevel, RuleLevels } from './repository/settings/levels';
export type { RepositoryOptions } from './repository/options';
export type { LockChange, LockNote } from './repository/charts/lock-result';
export type { DiffOptions } from './commands/diff/diff';
export type { DiffFormat, DiffFormatOptions } from './commands/diff/format';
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
} from './analysis/changes/result';
export type {
  NewPrivileges,
  NewRights,
  NewWait,
  Remarked,
  Review,
  Switch,
  VersionChange,
} from './analysis/changes/review/result';
export type { GraphFormat, GraphFormatOptions } from './commands/graph/format';
export type { GraphOptions } from './commands/graph/graph';
export type { ClusterGraph, LayerNode, RepositoryGraph } from './commands/graph/result';
export type { ChartApis } from './analysis/facts/charts';
export type { LintedCluster, LintOptions, LintResult } from './commands/lint/types';
export type { NotChecked } from './core/fleet';
export type * from './commands/build/types';
export type * from './commands/lock/types';
export type * from './commands/update/types';
export type { InitOptions, InitResult, ProjectFile } from './commands/init/types';
export type { ValidateOptions, ValidateResult } from './commands/validate/validate';

export type * from './commands/adopt/types';
export type { ApplyOptions } from './commands/apply/apply';
export type { ApplyProgress, ApplyResult, Change, ChangeAction } from './commands/apply/apply-result';
export type { AbortSignalLike, ConnectionOptions, KubeContext } from './kubernetes/client/options';
export type { Condition, Readiness } from './flux/readiness';
export type { StatusOptions } from './commands/status/status';
export type { HiddenKind, ObjectStatus, RootCause, StatusResult, UnknownField } from './commands/status/status-result';
export type { FileChange, SynthOptions, SynthResult } from './output/protocol';
