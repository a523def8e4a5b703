import { isObject, valueAt, type FieldPath, type JsonValue } from '../core/json';

/** A field that kustomize keeps in step when it renames or moves the object that the field names. */
export interface NameReference {
  readonly kinds: readonly string[];
  /** Lists on the way stand for each of their items. */
  readonly path: readonly string[];
}

const to = (kinds: string, ...paths: string[]): NameReference[] =>
  paths.map((path) => ({ kinds: kinds.split(' '), path: path.split('.') }));

function podReferences(spec: string): NameReference[] {
  const inContainers = (path: string): string[] => [`containers.${path}`, `initContainers.${path}`];
  return [
    ...to('ConfigMap', 'volumes.configMap.name', 'volumes.projected.sources.configMap.name'),
    ...to('ConfigMap', ...['env.valueFrom.configMapKeyRef.name', 'envFrom.configMapRef.name'].flatMap(inContainers)),
    ...to('Secret', 'volumes.secret.secretName', 'volumes.projected.sources.secret.name', 'imagePullSecrets.name'),
    ...to('Secret', ...['env.valueFrom.secretKeyRef.name', 'envFrom.secretRef.name'].flatMap(inContainers)),
    ...to('ServiceAccount', 'serviceAccountName'),
    ...to('PersistentVolumeClaim', 'volumes.persistentVolumeClaim.claimName'),
    ...to('PriorityClass', 'priorityClassName'),
  ].map(({ kinds, path }) => ({ kinds, path: [...spec.split('.'), ...path] }));
}

const annotation = (kind: string, key: string): NameReference => ({
  kinds: [kind],
  path: ['metadata', 'annotations', key],
});
const WORKLOAD = podReferences('spec.template.spec');
const BINDING = [...to('Role ClusterRole', 'roleRef.name'), ...to('ServiceAccount', 'subjects.name')];
const WEBHOOKS = to('Service', 'webhooks.clientConfig.service.name');

// By the kind that holds the reference. kustomize knows none in custom resources, and so none in Flux's.
// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/konfig/builtinpluginconsts/namereference.go
export const NAME_REFERENCES = new Map<string, readonly NameReference[]>(
  Object.entries({
    Pod: podReferences('spec'),
    Deployment: WORKLOAD,
    DaemonSet: WORKLOAD,
    Job: WORKLOAD,
    ReplicaSet: WORKLOAD.filter(({ kinds }) => kinds[0] === 'ConfigMap' || kinds[0] === 'Secret'),
    CronJob: podReferences('spec.jobTemplate.spec.template.spec'),
    StatefulSet: [
      ...WORKLOAD,
      ...to('Service', 'spec.serviceName'),
      ...to('StorageClass', 'spec.volumeClaimTemplates.spec.storageClassName'),
    ],
    HorizontalPodAutoscaler: to('Deployment StatefulSet ReplicaSet ReplicationController', 'spec.scaleTargetRef.name'),
    Ingress: [
      ...to('Service', 'spec.rules.http.paths.backend.service.name', 'spec.defaultBackend.service.name'),
      ...to('Secret', 'spec.tls.secretName'),
      annotation('Secret', 'ingress.kubernetes.io/auth-secret'),
      annotation('Secret', 'nginx.ingress.kubernetes.io/auth-secret'),
      annotation('Secret', 'nginx.ingress.kubernetes.io/auth-tls-secret'),
      annotation('ConfigMap', 'nginx.ingress.kubernetes.io/fastcgi-params-configmap'),
    ],
    ServiceAccount: to('Secret', 'imagePullSecrets.name'),
    Role: to('ConfigMap Secret', 'rules.resourceNames'),
    ClusterRole: to('ConfigMap Secret PersistentVolume', 'rules.resourceNames'),
    RoleBinding: BINDING,
    ClusterRoleBinding: BINDING,
    PersistentVolume: [...to('StorageClass', 'spec.storageClassName'), ...to('Secret', 'spec.azureFile.secretName')],
    PersistentVolumeClaim: [
      ...to('StorageClass', 'spec.storageClassName'),
      ...to('PersistentVolume', 'spec.volumeName'),
    ],
    StorageClass: to(
      'Secret',
      ...['secretName', 'adminSecretName', 'userSecretName', 'secretRef'].map((key) => `parameters.${key}`),
    ),
    APIService: to('Service', 'spec.service.name'),
    MutatingWebhookConfiguration: WEBHOOKS,
    ValidatingWebhookConfiguration: WEBHOOKS,
    ValidatingAdmissionPolicyBinding: to('ValidatingAdmissionPolicy', 'spec.policyName'),
  }),
);

/** The fields that a reference's path leads to. */
export function fieldsAt(value: JsonValue | undefined, path: readonly string[], at: FieldPath = []): FieldPath[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => fieldsAt(item, path, [...at, index]));
  const [step, ...rest] = path;
  if (step === undefined) return value === undefined ? [] : [at];
  return isObject(value) ? fieldsAt(valueAt(value, step), rest, [...at, step]) : [];
}
