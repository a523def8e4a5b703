import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT, formatKind, type GroupKind, type ObjectId } from '../../core/identity';
import { listAt, stringAt, valueAt, type FieldPath } from '../../core/json';
import type { Manifest } from '../../core/manifest';

type WorkloadReference = { target: ObjectId; field: FieldPath; blocksApply?: boolean; uncertain?: boolean };

export const CLAIM = { group: '', kind: 'PersistentVolumeClaim' };

/** The kinds that are healthy only once a Pod runs. A CronJob is healthy at once: see `SLOW_KINDS`. */
const POD_SPECS = new Map<string, FieldPath>([
  ['Pod', ['spec']],
  ...['DaemonSet.apps', 'Deployment.apps', 'ReplicaSet.apps', 'StatefulSet.apps', 'Job.batch'].map(
    (kind): [string, FieldPath] => [kind, ['spec', 'template', 'spec']],
  ),
]);

/** Custom resources that name the store or issuer which fulfils them, with the kind that is meant by default. */
const STORE_OR_ISSUER = new Map([
  ['ExternalSecret.external-secrets.io', { key: 'secretStoreRef', kind: 'SecretStore' }],
  ['Certificate.cert-manager.io', { key: 'issuerRef', kind: 'Issuer' }],
]);

/** What an object that is not Flux's own needs in order to become healthy. */
export function workloadReferences(object: Manifest): WorkloadReference[] {
  const kind = formatKind(object.id);
  const podSpec = POD_SPECS.get(kind);
  if (podSpec) return podReferences(object, podSpec);

  const reference = STORE_OR_ISSUER.get(kind);
  if (!reference) return [];
  const field = ['spec', reference.key];
  const name = stringAt(object.body, ...field, 'name');
  if (name === undefined) return [];
  const group = stringAt(object.body, ...field, 'group') ?? object.id.group;
  const target = { group, kind: stringAt(object.body, ...field, 'kind') ?? reference.kind, name };
  // Until its controller has written a status, a custom resource counts as healthy.
  return [{ target: { ...target, namespace: object.id.namespace }, field, uncertain: true }];
}

function podReferences(object: Manifest, pod: FieldPath): WorkloadReference[] {
  const { id, body } = object;
  if (valueAt(body, 'spec', 'replicas') === 0 || valueAt(body, 'spec', 'suspend') === true) return [];
  const spec = valueAt(body, ...pod);
  const found: WorkloadReference[] = [];
  const add = ({ group, kind }: GroupKind, ...path: FieldPath): void => {
    const name = stringAt(spec, ...path);
    if (name === undefined || valueAt(spec, ...path.slice(0, -1), 'optional') === true) return;
    // Admission refuses a bare Pod whose ServiceAccount does not exist.
    // https://kubernetes.io/docs/reference/access-authn-authz/service-accounts-admin/
    const blocksApply = id.kind === 'Pod' && kind === SERVICE_ACCOUNT.kind;
    found.push({ target: { group, kind, namespace: id.namespace, name }, field: [...pod, ...path], blocksApply });
  };

  add(SERVICE_ACCOUNT, 'serviceAccountName');
  for (const list of ['initContainers', 'containers']) {
    listAt(spec, list).forEach((container, c) => {
      listAt(container, 'envFrom').forEach((_, i) => {
        add(CONFIG_MAP, list, c, 'envFrom', i, 'configMapRef', 'name');
        add(SECRET, list, c, 'envFrom', i, 'secretRef', 'name');
      });
      listAt(container, 'env').forEach((variable, i) => {
        if (valueAt(variable, 'valueFrom') === undefined) return;
        add(CONFIG_MAP, list, c, 'env', i, 'valueFrom', 'configMapKeyRef', 'name');
        add(SECRET, list, c, 'env', i, 'valueFrom', 'secretKeyRef', 'name');
      });
    });
  }
  const mounted = mountedVolumes(spec);
  listAt(spec, 'volumes').forEach((volume, v) => {
    if (!mounted.has(stringAt(volume, 'name'))) return;
    add(CONFIG_MAP, 'volumes', v, 'configMap', 'name');
    add(SECRET, 'volumes', v, 'secret', 'secretName');
    add(CLAIM, 'volumes', v, 'persistentVolumeClaim', 'claimName');
    listAt(volume, 'projected', 'sources').forEach((_, i) => {
      add(CONFIG_MAP, 'volumes', v, 'projected', 'sources', i, 'configMap', 'name');
      add(SECRET, 'volumes', v, 'projected', 'sources', i, 'secret', 'name');
    });
  });
  return found;
}

/** The kubelet sets up only the volumes that a container uses. */
function mountedVolumes(spec: Manifest['body'][string] | undefined): Set<string | undefined> {
  const containers = [...listAt(spec, 'initContainers'), ...listAt(spec, 'containers')];
  const uses = containers.flatMap((each) => [...listAt(each, 'volumeMounts'), ...listAt(each, 'volumeDevices')]);
  return new Set(uses.map((use) => stringAt(use, 'name')));
}
