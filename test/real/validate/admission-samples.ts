import { withValue, type FieldPath, type JsonObject, type JsonValue } from '../../../src/core/json';
import type { Dice } from '../../support/schema-values';
import * as o from '../../unit/admission/objects';
import * as f from '../../unit/convergence/fleets';

export const some = <T>(dice: Dice, most: number, make: (i: number) => T): T[] =>
  Array.from({ length: dice.below(most + 1) }, (_, i) => make(i));
const subset = <T>(dice: Dice, items: readonly T[], chance: number): T[] => items.filter(() => dice.chance(chance));
const words = (text: string) => text.split(/\s+/);

type Setting = [path: string, values: JsonValue[]];

const PROFILES: JsonValue[] = [
  null,
  { type: 'RuntimeDefault' },
  { type: 'Unconfined' },
  { type: 'Localhost', localhostProfile: 'a' },
];
const CONTEXT: Setting[] = [
  ['runAsNonRoot', [true, false, null]],
  ['runAsUser', [0, 1000]],
  ['seccompProfile', PROFILES],
  ['appArmorProfile', PROFILES],
  ['seLinuxOptions.type', ['', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t', 'spc_t']],
  ['seLinuxOptions', [{ user: 'a' }, { role: 'a' }, { level: 's0' }]],
  ['windowsOptions.hostProcess', [true, false]],
];
const CAPABILITIES =
  words(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP
  SETUID SYS_CHROOT NET_RAW NET_ADMIN CAP_CHOWN chown`);
const SYSCTLS =
  words(`ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start ip_local_reserved_ports
  tcp_keepalive_time tcp_keepalive_intvl tcp_keepalive_probes tcp_fin_timeout tcp_rmem tcp_wmem ip_forward`);
const ACTIONS = ['httpGet', 'tcpSocket'].flatMap((action) =>
  ['', 'db'].map((host) => ({ [action]: { port: 80, host } })),
);
const CONTAINER: Setting[] = [
  ...CONTEXT.map(([path, values]): Setting => [`securityContext.${path}`, values]),
  ['securityContext', [null, {}, { privileged: true }]],
  ['securityContext.privileged', [false]],
  ['securityContext.allowPrivilegeEscalation', [true, null]],
  ['securityContext.procMount', ['Default', 'Unmasked']],
  ['securityContext.capabilities.drop', [[], ['all'], ['KILL', 'ALL']]],
  ['securityContext.capabilities.add', CAPABILITIES.map((name) => [name])],
  ['ports', [0, 80].map((hostPort) => [{ containerPort: 80, hostPort }])],
  ...words('livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop').map((path): Setting => [
    path,
    ACTIONS,
  ]),
];
const VOLUMES: JsonObject[] = [
  {},
  { hostPath: { path: '/' } },
  { hostPath: null, emptyDir: {} },
  { nfs: { server: 'a', path: '/' } },
  { secret: { secretName: 'a' } },
  { configMap: { name: 'a' } },
  { csi: { driver: 'a' } },
  { projected: {} },
  { downwardAPI: {} },
  { persistentVolumeClaim: { claimName: 'a' } },
];
const POD: Setting[] = [
  ...CONTEXT.map(([path, values]): Setting => [`spec.securityContext.${path}`, values]),
  ...words('hostNetwork hostPID hostIPC hostUsers').map((key): Setting => [`spec.${key}`, [true, false]]),
  [
    'spec.securityContext.sysctls',
    ['kernel.shm_rmid_forced', ...SYSCTLS.map((name) => `net.ipv4.${name}`)].map((name) => [{ name, value: '1' }]),
  ],
  ['spec.volumes', VOLUMES.map((source) => [{ name: 'a', ...source }])],
  [
    'metadata.annotations',
    words(`container.apparmor.security.beta.kubernetes.io/web seccomp.security.alpha.kubernetes.io/pod
      container.seccomp.security.alpha.kubernetes.io/web container.seccomp.security.alpha.kubernetes.io/other`).flatMap(
      (key) => words('unconfined runtime/default localhost/a').map((value) => ({ [key]: value })),
    ),
  ],
];

/** A Pod that meets the strictest level, with a few settings changed. */
export function securedPod(dice: Dice): JsonObject {
  const isWindows = dice.chance(0.08);
  const strict: JsonObject = isWindows ? {} : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  const container = (name: string) => ({ name, image: 'a', securityContext: strict });
  const spec = {
    securityContext: { runAsNonRoot: true, ...(!isWindows && { seccompProfile: { type: 'RuntimeDefault' } }) },
    initContainers: [{ ...container('side'), restartPolicy: 'Always' }],
    containers: [container('web')],
    ...(isWindows ? { os: { name: 'windows' } } : dice.chance(0.3) && { hostUsers: false }),
  };
  let pod: JsonObject = { metadata: {}, spec };
  for (let changes = 1 + dice.below(3); changes > 0; changes--) {
    const base: FieldPath = dice.chance(0.5) ? [] : ['spec', dice.pick(['initContainers', 'containers']), 0];
    const [path, values] = dice.pick(base.length === 0 ? POD : CONTAINER);
    pod = withValue(pod, [...base, ...path.split('.')], dice.pick(values));
  }
  return pod;
}

const AMOUNTS: Record<string, (string | number)[]> = {
  cpu: ['100m', 0.25, '500m', 1, '2'],
  memory: ['64Mi', '128M', '256Mi', '0.5Gi', '1Gi'],
  'ephemeral-storage': ['1Gi', '2G', '3Gi', '4Gi', '8Gi'],
  storage: ['1Gi', '2G', '3Gi', '4Gi', '8Gi'],
};

/** Some of these keys, each with an amount no smaller than the one before. */
function rising(dice: Dice, keys: string[], resources: string[], chance: number) {
  const result: Record<string, Record<string, string | number>> = {};
  for (const resource of resources) {
    const steps = keys.map(() => dice.below(5)).sort((a, b) => a - b);
    for (const [i, key] of keys.entries())
      if (dice.chance(chance)) (result[key] ??= {})[resource] = AMOUNTS[resource]![steps[i]!]!;
  }
  return result;
}

const COMPUTE_QUOTAS = {
  pods: [1, 3, 6],
  cpu: [1, 4],
  memory: ['1Gi', '4Gi'],
  'requests.cpu': [2, 5],
  'limits.cpu': [3, 9],
  'requests.memory': ['2Gi'],
  'limits.memory': ['3Gi'],
};
const OTHER_QUOTAS = {
  'count/pods': [2, 4],
  'requests.ephemeral-storage': ['6Gi'],
  'limits.ephemeral-storage': ['9Gi'],
  'count/deployments.apps': [0, 1],
  'count/secrets': [1],
  secrets: [0, 1],
  services: [1],
  'services.nodeports': [0, 1, 2],
  'services.loadbalancers': [0, 1],
  persistentvolumeclaims: [1],
  'requests.storage': ['4Gi'],
  'fast.storageclass.storage.k8s.io/requests.storage': ['2Gi'],
  'fast.storageclass.storage.k8s.io/persistentvolumeclaims': [0],
};

/** A namespace's quota and LimitRanges, and what is put into it. */
export function budget(dice: Dice, ns: string) {
  const scope = dice.pick([
    ...Array<undefined>(7),
    ...words('Terminating NotTerminating BestEffort NotBestEffort CrossNamespacePodAffinity').map((name) => ({
      scopes: [name],
    })),
    ...words('In NotIn Exists DoesNotExist').map((operator) => ({
      scopeSelector: {
        matchExpressions: [{ scopeName: 'PriorityClass', operator, values: operator.endsWith('In') ? ['high'] : [] }],
      },
    })),
  ]);
  const keys: [string, (string | number)[]][] = Object.entries({ ...COMPUTE_QUOTAS, ...(!scope && OTHER_QUOTAS) });
  const hard = Object.fromEntries(
    subset(dice, keys, scope ? 0.3 : 0.12).map(([key, values]) => [key, dice.pick(values)]),
  );
  const ratio = (resource: string) =>
    dice.chance(0.2) && { maxLimitRequestRatio: { [resource]: dice.pick([1, 2, '2500m']) } };
  const ranges = [
    ...['cpu', 'memory'].map((name) => ({
      type: 'Container',
      ...rising(dice, words('min defaultRequest default max'), [name], 0.35),
      ...ratio(name),
    })),
    { type: 'Pod', ...rising(dice, ['min', 'max'], ['cpu'], 0.5), ...ratio('memory') },
    { type: 'PersistentVolumeClaim', ...rising(dice, ['min', 'max'], ['storage'], 0.8) },
  ];
  const policies = [
    o.quota(`${ns}/budget`, { pods: 99, ...hard }, scope),
    ...subset(dice, ranges, 0.25).map((item, i) => o.limitRange(`${ns}/range-${i}`, item)),
  ];

  const stated = dice.pick([0.1, 0.7, 1]);
  const container = (name: string) => ({
    name,
    image: 'a',
    resources: rising(dice, ['requests', 'limits'], words('cpu memory ephemeral-storage'), stated),
  });
  const term = { topologyKey: 'zone', ...dice.pick([{}, { namespaces: ['a'] }, { namespaceSelector: {} }]) };
  const pods = () => ({
    containers: [container('web'), ...some(dice, 1, () => container('other'))],
    initContainers: some(dice, 2, (i) => ({
      ...container(`init-${i}`),
      ...(dice.chance(0.4) && { restartPolicy: 'Always' }),
    })),
    ...(dice.chance(0.5) && { priorityClassName: dice.pick(['high', 'low']) }),
    ...(dice.chance(0.5) && {
      affinity: {
        podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term }] },
      },
    }),
  });
  const claim = () => ({
    accessModes: ['ReadWriteOnce'],
    storageClassName: dice.pick(['fast', 'slow']),
    resources: { requests: { storage: dice.pick(AMOUNTS.storage!) } },
  });
  const ports = () => [{ name: 'a', port: 1 }, ...some(dice, 1, () => ({ name: 'b', port: 2 }))];
  const type = () =>
    dice.pick([
      {},
      { type: 'NodePort' },
      { type: 'LoadBalancer' },
      { type: 'LoadBalancer', allocateLoadBalancerNodePorts: false },
    ]);
  const objects = [
    ...some(dice, 1, () => o.pod(`${ns}/pod`, { ...pods(), ...(dice.chance(0.5) && { activeDeadlineSeconds: 60 }) })),
    ...some(dice, 2, (i) => o.workload('Deployment', `${ns}/web-${i}`, pods(), { replicas: dice.below(3) })),
    ...some(dice, 2, (i) => f.object('v1', 'PersistentVolumeClaim', `${ns}/claim-${i}`, { spec: claim() })),
    ...some(dice, 2, (i) => o.service(`${ns}/service-${i}`, { ports: ports(), ...type() })),
    ...some(dice, 2, (i) => f.secret(`${ns}/secret-${i}`)),
  ];
  return { policies, objects };
}

/** An account's roles and bindings, and objects for it to apply. The account is `<ns>/deployer`. */
export function tenancy(dice: Dice, ns: string) {
  const areas = [
    ['', 'configmaps services namespaces pods/log */log resourcequotas'],
    ['apps', 'deployments deployments/scale */scale'],
    [o.RBAC, 'roles rolebindings clusterroles clusterrolebindings'],
  ] as const;
  const rule = (chance: number, isGlobal: boolean) => {
    if (isGlobal && dice.chance(0.1))
      return {
        verbs: [dice.pick(['get', '*'])],
        nonResourceURLs: [dice.pick(words('/healthz /metrics /metrics/* /metrics/a *'))],
      };
    const [group, resources] = dice.pick(areas);
    const several = (items: string[]) =>
      dice.chance(0.15) ? ['*'] : [dice.pick(items), ...subset(dice, items, chance)];
    const names = dice.chance(0.2) && { resourceNames: several(['one', 'view', 'offered', ns]) };
    const verbs = several(
      words(chance > 0.5 ? 'get create patch create patch update bind escalate' : 'get get create patch'),
    );
    return { apiGroups: [dice.chance(0.1) ? '*' : group], resources: several(words(resources)), verbs, ...names };
  };
  const rules = (isGlobal: boolean) => [rule(0.55, isGlobal), ...some(dice, 4, () => rule(0.55, isGlobal))];
  const subject = () =>
    dice.pick([
      { kind: 'ServiceAccount', namespace: ns, name: 'deployer' },
      { kind: 'ServiceAccount', namespace: ns, name: dice.pick(['deployer', 'other']) },
      { kind: dice.pick(['User', 'User', 'Group']), name: `system:serviceaccount:${ns}:deployer` },
      { kind: dice.pick(['Group', 'Group', 'User']), name: `system:serviceaccounts:${ns}` },
    ]);
  const labels = { part: ns };
  const global = () => `ClusterRole/${dice.pick([`${ns}-part`, `${ns}-whole`, 'admin', 'admin', 'edit', 'view'])}`;
  const policies = [
    o.role(`${ns}/own`, rules(false)),
    o.role(`${ns}/offered`, [rule(0.1, false)]),
    o.role(`${ns}-part`, rules(true), { metadata: { labels } }),
    o.role(`${ns}-whole`, [], { aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } }),
    o.grant(`${ns}/first`, dice.chance(0.05) ? 'ClusterRole/cluster-admin' : dice.pick(['Role/own', global()]), {
      kind: 'ServiceAccount',
      name: 'deployer',
    }),
    ...some(dice, 1, () =>
      o.grant(
        `${ns}/second`,
        dice.pick(['Role/own', global()]),
        dice.pick([subject(), { kind: 'Group', name: 'system:authenticated' }]),
      ),
    ),
    ...some(dice, 1, () => o.grant(`${ns}-all`, global(), subject())),
  ];
  const name = () => dice.pick(['one', 'two']);
  const nobody = { kind: 'User', name: 'nobody' };
  const layers = [
    [f.configMap(`${dice.pick([ns, ns, 'default'])}/${name()}`)],
    [f.namespace(dice.pick([ns, name()]))],
    [o.quota(`${ns}/${name()}`, {})],
    [o.workload('Deployment', `${ns}/${name()}`)],
    [o.role(`${ns}/${name()}`, [rule(0.1, false)])],
    [o.role(name(), [rule(0.1, true)], dice.chance(0.1) ? { aggregationRule: { clusterRoleSelectors: [{}] } } : {})],
    [o.grant(`${ns}/${name()}`, dice.pick(['Role/offered', 'Role/own', global()]), nobody)],
    [o.grant(name(), global(), nobody)],
    [o.role(`${ns}/one`, [o.rule('', 'configmaps', 'get')]), o.grant(`${ns}/one`, 'Role/one', nobody)],
  ];
  return { policies, layers };
}

export function webhook(dice: Dice, ns: string) {
  const maybe = (key: string, values: unknown[]) => (dice.chance(0.4) ? { [key]: dice.pick(values) } : {});
  const rarely = (usual: string, ...others: string[]) => [dice.chance(0.7) ? usual : dice.pick(others)];
  const terms = (key: string, value: string) => [
    { key, operator: dice.pick(['In', 'NotIn']), values: [dice.pick([value, 'other'])] },
    { key: dice.pick([key, 'absent']), operator: dice.pick(['Exists', 'DoesNotExist']) },
  ];
  const rule = {
    apiGroups: rarely('', '*', 'apps'),
    apiVersions: rarely('v1', '*', 'v2'),
    operations: rarely('CREATE', '*', 'UPDATE'),
    resources: rarely('pods', '*', '*/*', 'pods/*', 'pods/exec', 'secrets'),
    ...maybe('scope', ['*', 'Namespaced', 'Cluster']),
  };
  // Each webhook keeps to its own namespace, so that none answers for another.
  const own = { key: 'kubernetes.io/metadata.name', operator: 'In', values: [ns] };
  return o.webhooks(
    ns,
    {
      rules: [rule],
      namespaceSelector: { matchExpressions: [own, ...subset(dice, terms('team', 'ops'), 0.25)] },
      objectSelector: { matchExpressions: subset(dice, terms('app', 'web'), 0.25) },
      ...maybe('failurePolicy', ['Fail', 'Ignore']),
    },
    dice.pick(['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration']),
  );
}
