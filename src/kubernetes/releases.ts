import { formatApiVersion, type GroupKind } from '../core/identity';
import type { FieldPath } from '../core/json';
import { compareReleases } from '../core/version';
import { bundledKinds } from './bundled';

/** The release whose schemas are bundled. A cluster that does not say what it runs is taken to run it. */
export const BUNDLED_KUBERNETES = '1.34';

type History = readonly (readonly [apiVersion: string, release: string, kinds: string])[];

/** The first release that serves a stable API, as far back as `REMOVED` goes. */
const ADDED: History = [
  ['networking.k8s.io/v1', '1.19', 'Ingress IngressClass'],
  ['certificates.k8s.io/v1', '1.19', 'CertificateSigningRequest'],
  ['events.k8s.io/v1', '1.19', 'Event'],
  ['node.k8s.io/v1', '1.20', 'RuntimeClass'],
  ['batch/v1', '1.21', 'CronJob'],
  ['discovery.k8s.io/v1', '1.21', 'EndpointSlice'],
  ['policy/v1', '1.21', 'PodDisruptionBudget'],
  ['autoscaling/v2', '1.23', 'HorizontalPodAutoscaler'],
  ['storage.k8s.io/v1', '1.24', 'CSIStorageCapacity'],
  ['authentication.k8s.io/v1', '1.28', 'SelfSubjectReview'],
  ['flowcontrol.apiserver.k8s.io/v1', '1.29', 'FlowSchema PriorityLevelConfiguration'],
  ['admissionregistration.k8s.io/v1', '1.30', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding'],
  ['networking.k8s.io/v1', '1.33', 'IPAddress ServiceCIDR'],
  ['resource.k8s.io/v1', '1.34', 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice'],
  ['storage.k8s.io/v1', '1.34', 'VolumeAttributesClass'],
  ['admissionregistration.k8s.io/v1', '1.36', 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding'],
];

// The beta APIs that were on by default and are gone: the first release without them.
// https://kubernetes.io/docs/reference/using-api/deprecation-guide/
const REMOVED: History = [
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

/** The newest release of which anything is known here. */
export const NEWEST_KUBERNETES = '1.38';

// The fields that came after the bundled schemas, each with the one around it. They are from the types of k8s.io/api,
// without those of a status, a review or a device.
const NEW_FIELDS: Readonly<Record<string, string>> = {
  '1.35': 'spec.workloadRef spec.serviceAccountTokenInSecrets podCertificate.userAnnotations',
  '1.36': 'spec.schedulingGroup spec.preventPodSchedulingIfMissing',
  '1.37':
    'spec.scheduling spec.evictionResponders spec.podPreemptionPolicy volumeMounts.bindMountOptions emptyDir.mode ' +
    'grpc.mode httpGet.protocol configMap.defaultUser secret.defaultUser projected.defaultUser downwardAPI.defaultUser ' +
    'items.user serviceAccountToken.user clusterTrustBundle.user podCertificate.user',
  '1.38':
    'spec.podNetwork containers.hostCgroupNamespace initContainers.hostCgroupNamespace securityContext.cgroupOptions ' +
    'seccompProfile.oci',
};

/** The release after the bundled one that has a field of this name in such a place. */
export function releaseWithField(field: FieldPath): string | undefined {
  const name = field
    .filter((step) => typeof step === 'string')
    .slice(-2)
    .join('.');
  return Object.keys(NEW_FIELDS).find((release) => NEW_FIELDS[release]!.split(' ').includes(name));
}

function releaseIn(history: History, apiVersion: string, kind: string): string | undefined {
  return history.find(([version, , kinds]) => version === apiVersion && kinds.split(' ').includes(kind))?.[1];
}

/** The Kubernetes release, such as `1.22`, that stopped serving a kind under this `apiVersion`. */
export function removedIn(apiVersion: string, kind: string): string | undefined {
  return releaseIn(REMOVED, apiVersion, kind);
}

/** The release that began to. */
export function addedIn(apiVersion: string, kind: string): string | undefined {
  return releaseIn(ADDED, apiVersion, kind);
}

/** A cluster's version as its app gives it, such as `1.35` or `1.35.2`. */
export function kubernetesOf({ kubernetes }: { readonly kubernetes?: string }): string {
  return kubernetes ?? BUNDLED_KUBERNETES;
}

/** Whether the cluster runs a release that came after the bundled schemas. */
export function isNewerKubernetes(cluster: { readonly kubernetes?: string }): boolean {
  return compareReleases(kubernetesOf(cluster), BUNDLED_KUBERNETES) > 0;
}

/** Whether the cluster is known to run a release from before this API. */
export function isTooEarly(
  { id, version }: { readonly id: GroupKind; readonly version: string },
  { kubernetes }: { readonly kubernetes?: string },
): boolean {
  const added = addedIn(formatApiVersion(id.group, version), id.kind);
  return kubernetes !== undefined && added !== undefined && compareReleases(kubernetes, added) < 0;
}

// Whether `--runtime-config` may have turned on a version that is off by default. A beta stays for up to four
// releases after its API is stable. https://kubernetes.io/docs/reference/using-api/deprecation-policy/
export function mayBeEnabled({ group, kind }: GroupKind, version: string, kubernetes: string): boolean {
  const stable = addedIn(`${group}/v1`, kind);
  if (stable === undefined || compareReleases(stable, '1.28') < 0) return false;
  const stays = version.includes('beta') ? 4 : 0;
  return /alpha|beta/.test(version) && compareReleases(kubernetes, `1.${Number(stable.slice(2)) + stays}`) < 0;
}

/** What a release serves by default, as Helm's `.Capabilities.APIVersions` lists it: `apps/v1` and `apps/v1/Deployment`. */
export function servedApis(kubernetes: string): string[] {
  const hasCome = (release: string | undefined): boolean => compareReleases(kubernetes, release ?? '0') >= 0;
  const bundled = bundledKinds()
    .filter(({ builtIn }) => builtIn)
    .flatMap(({ group, kind, versions }) => versions.map(({ name }) => [group ? `${group}/${name}` : name, kind]));
  const listed = [...ADDED, ...REMOVED.filter(([, release]) => !hasCome(release))].flatMap(([apiVersion, , kinds]) =>
    kinds.split(' ').map((kind) => [apiVersion, kind]),
  );
  const served = [...bundled, ...listed].filter(([apiVersion = '', kind = '']) => hasCome(addedIn(apiVersion, kind)));
  return [...new Set(served.flatMap(([apiVersion = '', kind]) => [apiVersion, `${apiVersion}/${kind}`]))].sort();
}
