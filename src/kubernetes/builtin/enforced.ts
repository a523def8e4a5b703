// Kubernetes' OpenAPI document promises more than its server checks: Go fills in zero values, status is taken as it
// comes, and fields behind a feature gate are dropped. A test asks a real server about every field that is not here.

type FieldsByType = Readonly<Record<string, readonly string[]>>;

const NOT_REQUIRED: FieldsByType = {
  Binding: ['target'],
  CSIDriver: ['spec'],
  CSINode: ['spec'],
  CSINodeSpec: ['drivers'],
  CapacityRequestPolicyRange: ['min'],
  ClusterTrustBundleProjection: ['path'],
  ConfigMapNodeConfigSource: ['kubeletConfigKey', 'name', 'namespace'],
  ContainerResourceMetricSource: ['container', 'name', 'target'],
  ContainerRestartRule: ['action'],
  ContainerRestartRuleOnExitCodes: ['operator'],
  ControllerRevision: ['revision'],
  Counter: ['value'],
  CounterSet: ['counters', 'name'],
  CustomResourceDefinitionVersion: ['served'],
  DeviceCapacity: ['value'],
  DeviceClass: ['spec'],
  DeviceCounterConsumption: ['counterSet', 'counters'],
  DeviceTaint: ['effect', 'key'],
  EndpointSlice: ['endpoints'],
  Event: ['involvedObject'],
  EventSeries: ['count'],
  FieldSelectorRequirement: ['operator'],
  FileKeySelector: ['key', 'path', 'volumeName'],
  ForZone: ['name'],
  GroupSubject: ['name'],
  HTTPHeader: ['value'],
  ISCSIPersistentVolumeSource: ['lun'],
  ISCSIVolumeSource: ['lun'],
  LabelSelectorRequirement: ['key', 'operator'],
  LimitRangeSpec: ['limits'],
  LimitResponse: ['type'],
  LocalSubjectAccessReview: ['spec'],
  ModifyVolumeStatus: ['status'],
  OwnerReference: ['apiVersion', 'kind', 'name', 'uid'],
  PersistentVolumeClaimCondition: ['status', 'type'],
  PersistentVolumeClaimTemplate: ['spec'],
  PodCertificateProjection: ['keyType', 'signerName'],
  PodFailurePolicy: ['rules'],
  PodFailurePolicyOnPodConditionsPattern: ['status'],
  PreferredSchedulingTerm: ['preference'],
  PriorityClass: ['value'],
  ResourceClaim: ['spec'],
  ResourceClaimTemplate: ['spec'],
  ResourceClaimTemplateSpec: ['spec'],
  ResourceFieldSelector: ['resource'],
  ResourcePool: ['generation'],
  RoleRef: ['apiGroup'],
  ScaleIOPersistentVolumeSource: ['secretRef'],
  ScaleIOVolumeSource: ['secretRef'],
  SelfSubjectAccessReview: ['spec'],
  SelfSubjectRulesReview: ['spec'],
  ServiceAccountSubject: ['name', 'namespace'],
  ServiceReference: ['name', 'namespace'],
  SleepAction: ['seconds'],
  SubjectAccessReview: ['spec'],
  Sysctl: ['value'],
  TokenRequest: ['audience'],
  TypedLocalObjectReference: ['kind', 'name'],
  TokenReview: ['spec'],
  UserSubject: ['name'],
  VolumeAttachmentSpec: ['source'],
  WebhookConversion: ['conversionReviewVersions'],
};

const OPEN_ENUMS: FieldsByType = {
  DeviceTaint: ['effect'],
  ImageVolumeSource: ['pullPolicy'],
  Lifecycle: ['stopSignal'],
  ModifyVolumeStatus: ['status'],
  PersistentVolumeClaimStatus: ['accessModes', 'phase'],
};

/** Whether the server holds a field to what the schema of its type, such as `io.k8s.api.core.v1.PodSpec`, says. */
export function isEnforced(component: string, field: string, keyword: 'required' | 'enum'): boolean {
  const exceptions = keyword === 'required' ? NOT_REQUIRED : OPEN_ENUMS;
  const type = component.slice(component.lastIndexOf('.') + 1);
  return !(Object.hasOwn(exceptions, type) && exceptions[type]?.includes(field));
}
