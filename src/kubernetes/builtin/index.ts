import { formatKind } from '../../core/identity';
import { isObject, withValue, type FieldPath, type JsonObject, type JsonValue } from '../../core/json';
import type { KindDefinition, VersionDefinition } from '../../core/kind';
import type { Violation } from '../violation';
import { admissionPolicy, admissionPolicyBinding, webhookConfiguration } from './admission';
import { autoscaler } from './autoscaler';
import { type Check, type TextRule } from './checks';
import { configMap, secret } from './config';
import { customResourceDefinition } from './custom-resource-definition';
import { Field } from './field';
import { ingress, ingressClass } from './ingress';
import { cronJob, job } from './jobs';
import { checkName, domainFinalizers, exportedMeta, namespaceName, objectMeta } from './metadata';
import { dnsLabel, dnsSubdomain, letterFirstLabel, pathSegment } from './names';
import { networkPolicy } from './network-policy';
import { RBAC, clusterRole, clusterRoleBinding, role, roleBinding } from './rbac';
import { limitRange, priorityClass, resourceQuota, runtimeClass } from './scheduling';
import { endpointSlice, endpoints, service } from './service';
import { persistentVolume, persistentVolumeClaim, storageClass } from './volumes';
import * as workloads from './workloads';

export { isEnforced } from './enforced';

/** The kinds whose names are not DNS subdomains. */
const NAME_RULES = new Map<string, TextRule>([
  ['Namespace', dnsLabel],
  ['Service', letterFirstLabel],
  ['StatefulSet.apps', dnsLabel],
  ...[
    'Binding',
    'Event',
    'PodDisruptionBudget.policy',
    'APIService.apiregistration.k8s.io',
    'CertificateSigningRequest.certificates.k8s.io',
    'ClusterTrustBundle.certificates.k8s.io',
    'CSIDriver.storage.k8s.io',
    'IPAddress.networking.k8s.io',
    'LeaseCandidate.coordination.k8s.io',
    ...['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'].map((kind) => `${kind}.${RBAC}`),
  ].map((kind) => [kind, pathSegment] as const),
]);

/** Questions to the server, which it answers and does not store. */
const REVIEW_GROUPS = ['authentication.k8s.io', 'authorization.k8s.io'];

const OLDER_GROUPS = ['', 'apps', 'batch', 'autoscaling', RBAC];

const CHECKS = new Map<string, Check>([
  ['ConfigMap', configMap],
  ['Secret', secret],
  ['Service', service],
  ['Endpoints', endpoints],
  ['LimitRange', limitRange],
  ['ResourceQuota', resourceQuota],
  ['PersistentVolume', persistentVolume],
  ['PersistentVolumeClaim', persistentVolumeClaim],
  ['Pod', workloads.pod],
  ['PodTemplate', workloads.podTemplate],
  ['ReplicationController', workloads.replicationController],
  ['Deployment.apps', workloads.deployment],
  ['ReplicaSet.apps', workloads.replicaSet],
  ['DaemonSet.apps', workloads.daemonSet],
  ['StatefulSet.apps', workloads.statefulSet],
  ['Job.batch', job],
  ['CronJob.batch', cronJob],
  ['PodDisruptionBudget.policy', workloads.disruptionBudget],
  ['HorizontalPodAutoscaler.autoscaling', autoscaler],
  ['Ingress.networking.k8s.io', ingress],
  ['IngressClass.networking.k8s.io', ingressClass],
  ['EndpointSlice.discovery.k8s.io', endpointSlice],
  ['NetworkPolicy.networking.k8s.io', networkPolicy],
  [`Role.${RBAC}`, role],
  [`ClusterRole.${RBAC}`, clusterRole],
  [`RoleBinding.${RBAC}`, roleBinding],
  [`ClusterRoleBinding.${RBAC}`, clusterRoleBinding],
  ['CustomResourceDefinition.apiextensions.k8s.io', customResourceDefinition],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', webhookConfiguration],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', webhookConfiguration],
  ['ValidatingAdmissionPolicy.admissionregistration.k8s.io', admissionPolicy],
  ['ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io', admissionPolicyBinding],
  ['StorageClass.storage.k8s.io', storageClass],
  ['RuntimeClass.node.k8s.io', runtimeClass],
  ['PriorityClass.scheduling.k8s.io', priorityClass],
]);

function violationsOf(body: JsonObject, check: Check): Violation[] {
  const violations: Violation[] = [];
  check(new Field(body, violations));
  return violations;
}

function nameRuleOf(definition: KindDefinition | undefined): TextRule {
  // A kind without a schema may belong to an extension server, which has its own rule.
  if (!definition) return pathSegment;
  return (definition.builtIn && NAME_RULES.get(formatKind(definition))) || dnsSubdomain;
}

/** Checks all of an object's `metadata`. Without a definition, it checks what holds for every kind. */
export function validateMetadata(body: JsonObject, definition?: KindDefinition, isApplied = false): Violation[] {
  return violationsOf(body, (root) => {
    const metadata = root.at('metadata');
    objectMeta(metadata);
    if (isApplied) exportedMeta(metadata);
    if ((metadata.isSet && !isObject(metadata.value)) || REVIEW_GROUPS.includes(definition?.group ?? '')) return;
    // The server makes up a name for a LimitRange.
    const isNamed = !metadata.at('name').isEmpty || !metadata.at('generateName').isEmpty;
    if (!isNamed && !(definition?.builtIn && definition.kind === 'LimitRange')) metadata.at('name').missing();
    if (
      definition?.builtIn &&
      OLDER_GROUPS.includes(definition.group) &&
      !['Binding', 'Event'].includes(definition.kind)
    ) {
      domainFinalizers(metadata.at('finalizers'));
    }
    checkName(metadata, nameRuleOf(definition));
    if (definition?.scope === 'Namespaced') namespaceName(metadata.at('namespace'));
  });
}

/** Checks the metadata of a resource that is embedded in a custom one. `path` leads to that metadata. */
export function validateEmbeddedMetadata(metadata: JsonValue, path: FieldPath): Violation[] {
  return violationsOf(withValue({}, path, metadata), (root) => {
    const field = path.reduce((parent: Field, step) => parent.at(step), root);
    objectMeta(field);
    checkName(field, pathSegment);
    namespaceName(field.at('namespace'));
  });
}

/** The rules of a built-in kind that its schema does not show. They are the same in all its served versions. */
export function validateBuiltIn(
  body: JsonObject,
  definition: KindDefinition,
  _version?: VersionDefinition,
): Violation[] {
  const check = definition.builtIn ? CHECKS.get(formatKind(definition)) : undefined;
  return check ? violationsOf(body, check) : [];
}
