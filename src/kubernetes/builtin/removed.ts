/** Kubernetes' beta APIs that are gone: the release without them, and their kinds. */
const REMOVED: readonly (readonly [apiVersion: string, release: string, kinds: string])[] = [
  ['extensions/v1beta1', '1.16', 'Deployment DaemonSet ReplicaSet NetworkPolicy PodSecurityPolicy'],
  ['apps/v1beta1', '1.16', 'Deployment StatefulSet ControllerRevision'],
  ['apps/v1beta2', '1.16', 'Deployment StatefulSet DaemonSet ReplicaSet ControllerRevision'],
  ['extensions/v1beta1', '1.22', 'Ingress'],
  ['networking.k8s.io/v1beta1', '1.22', 'Ingress IngressClass'],
  ['admissionregistration.k8s.io/v1beta1', '1.22', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  ['apiextensions.k8s.io/v1beta1', '1.22', 'CustomResourceDefinition'],
  ['apiregistration.k8s.io/v1beta1', '1.22', 'APIService'],
  ['certificates.k8s.io/v1beta1', '1.22', 'CertificateSigningRequest'],
  ['coordination.k8s.io/v1beta1', '1.22', 'Lease'],
  ['rbac.authorization.k8s.io/v1beta1', '1.22', 'Role ClusterRole RoleBinding ClusterRoleBinding'],
  ['scheduling.k8s.io/v1beta1', '1.22', 'PriorityClass'],
  ['storage.k8s.io/v1beta1', '1.22', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  ['batch/v1beta1', '1.25', 'CronJob'],
  ['discovery.k8s.io/v1beta1', '1.25', 'EndpointSlice'],
  ['events.k8s.io/v1beta1', '1.25', 'Event'],
  ['autoscaling/v2beta1', '1.25', 'HorizontalPodAutoscaler'],
  ['policy/v1beta1', '1.25', 'PodDisruptionBudget PodSecurityPolicy'],
  ['node.k8s.io/v1beta1', '1.25', 'RuntimeClass'],
  ['autoscaling/v2beta2', '1.26', 'HorizontalPodAutoscaler'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', '1.26', 'FlowSchema PriorityLevelConfiguration'],
  ['storage.k8s.io/v1beta1', '1.27', 'CSIStorageCapacity'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', '1.29', 'FlowSchema PriorityLevelConfiguration'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', '1.32', 'FlowSchema PriorityLevelConfiguration'],
];

/** The Kubernetes release, such as `1.22`, that stopped serving a kind under this `apiVersion`. */
export function removedIn(apiVersion: string, kind: string): string | undefined {
  return REMOVED.find(([version, , kinds]) => version === apiVersion && kinds.split(' ').includes(kind))?.[1];
}
