import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import { containersOf, type Refusal } from './pods';

// The Pod Security Standards. A number is the minor version of Kubernetes that brought a check or allowed a value.
// check_*.go in https://github.com/kubernetes/pod-security-admission/tree/v0.36.2/policy

type Scalar = string | number | bigint | boolean;

const since = (minor: number, names: string): [string, number][] => names.split(/\s+/).map((name) => [name, minor]);

const CAPABILITIES = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP
  SETUID SYS_CHROOT`.split(/\s+/);
const VOLUMES = 'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(
  ' ',
);
const SELINUX_TYPES = new Map([
  ...since(0, 'container_t container_init_t container_kvm_t'),
  ...since(31, 'container_engine_t'),
]);
const SYSCTLS = new Map([
  ...since(0, 'kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies'),
  ...since(0, 'net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start'),
  ...since(27, 'net.ipv4.ip_local_reserved_ports'),
  ...since(29, 'net.ipv4.tcp_keepalive_time net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes'),
  ...since(29, 'net.ipv4.tcp_fin_timeout'),
  ...since(32, 'net.ipv4.tcp_rmem net.ipv4.tcp_wmem'),
]);
const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];
const POD_CONTEXT = ['spec', 'securityContext'];

/** What a level, as it stood in Kubernetes 1.`minor`, has against a Pod or a Pod template. */
export function podSecurityRefusals(
  pod: JsonValue | undefined,
  level: 'baseline' | 'restricted',
  minor: number,
): Refusal[] {
  const refusals: Refusal[] = [];
  /** Refuses a value that is set and not allowed. */
  const allow = (field: FieldPath, isAllowed: (value: Scalar) => boolean): void => {
    const value = valueAt(pod, ...field) ?? '';
    if (value === '' || (typeof value !== 'object' && isAllowed(value))) return;
    refusals.push({ field, message: typeof value === 'object' ? 'is not allowed' : `must not be ${value}` });
  };
  const forbid = (field: FieldPath, bad?: JsonValue): void =>
    allow(field, (value) => bad !== undefined && value !== bad);
  const items = (...list: FieldPath): FieldPath[] => listAt(pod, ...list).map((_, i) => [...list, i]);
  const listed = (table: Map<string, number>) => (value: Scalar) => (table.get(String(value)) ?? Infinity) <= minor;

  const containers = containersOf(pod);
  const contexts = containers.map((container) => [...container, 'securityContext']);
  const isRestricted = level === 'restricted';
  const hasOwnUsers = minor >= 35 && valueAt(pod, 'spec', 'hostUsers') === false;
  const isLinux = minor < 25 || stringAt(pod, 'spec', 'os', 'name') !== 'windows';
  const dropsAll = isRestricted && isLinux && minor >= 22;

  for (const key of ['hostNetwork', 'hostPID', 'hostIPC']) forbid(['spec', key], true);
  for (const sysctl of items(...POD_CONTEXT, 'sysctls')) allow([...sysctl, 'name'], listed(SYSCTLS));
  for (const volume of items('spec', 'volumes')) {
    const sources = isRestricted ? Object.keys(objectAt(pod, ...volume) ?? {}) : ['hostPath'];
    for (const source of sources) if (!VOLUMES.includes(source)) forbid([...volume, source]);
  }
  const seccompKeys = [
    'seccomp.security.alpha.kubernetes.io/pod',
    ...containers.map((each) => `container.seccomp.security.alpha.kubernetes.io/${stringAt(pod, ...each, 'name')}`),
  ];
  for (const key of Object.keys(objectAt(pod, 'metadata', 'annotations') ?? {})) {
    const field = ['metadata', 'annotations', key];
    if (key.startsWith('container.apparmor.security.beta.kubernetes.io/'))
      allow(field, (value) => /^(runtime\/default$|localhost\/)/.test(String(value)));
    else if (minor < 19 && seccompKeys.includes(key))
      allow(field, (value) => /^((runtime|docker)\/default$|localhost\/)/.test(String(value)));
  }

  for (const context of [POD_CONTEXT, ...contexts]) {
    forbid([...context, 'windowsOptions', 'hostProcess'], true);
    allow([...context, 'seLinuxOptions', 'type'], listed(SELINUX_TYPES));
    for (const key of ['user', 'role']) forbid([...context, 'seLinuxOptions', key]);
    forbid([...context, 'appArmorProfile', 'type'], 'Unconfined');
    if (minor >= 19) forbid([...context, 'seccompProfile', 'type'], 'Unconfined');
    if (isRestricted && !hasOwnUsers) forbid([...context, 'runAsNonRoot'], false);
    if (isRestricted && !hasOwnUsers && minor >= 23) forbid([...context, 'runAsUser'], 0);
  }

  for (const container of containers) {
    const context = [...container, 'securityContext'];
    forbid([...context, 'privileged'], true);
    if (isRestricted || !hasOwnUsers) allow([...context, 'procMount'], (value) => value === 'Default');
    for (const added of items(...context, 'capabilities', 'add'))
      allow(added, (name) => (dropsAll ? name === 'NET_BIND_SERVICE' : CAPABILITIES.includes(String(name))));
    for (const port of items(...container, 'ports')) allow([...port, 'hostPort'], (number) => number === 0);
    for (const handler of minor >= 34 ? HANDLERS : [])
      for (const action of ['httpGet', 'tcpSocket']) forbid([...container, ...handler, action, 'host']);
    if (!isRestricted) continue;

    const [escalation, drop] = [
      [...context, 'allowPrivilegeEscalation'],
      [...context, 'capabilities', 'drop'],
    ];
    if (isLinux && minor >= 8 && valueAt(pod, ...escalation) !== false)
      refusals.push({ field: escalation, message: 'must be false' });
    if (dropsAll && !listAt(pod, ...drop).includes('ALL')) refusals.push({ field: drop, message: 'must include ALL' });
    const demand = (setting: FieldPath, wanted: string): void => {
      const [field, unless] = [
        [...context, ...setting],
        [...POD_CONTEXT, ...setting],
      ];
      if ((valueAt(pod, ...field) ?? valueAt(pod, ...unless) ?? null) === null)
        refusals.push({ field, unless, message: `must be ${wanted}, here or for the whole Pod` });
    };
    if (!hasOwnUsers) demand(['runAsNonRoot'], 'true');
    if (isLinux && minor >= 19) demand(['seccompProfile', 'type'], 'RuntimeDefault or Localhost');
  }
  return refusals;
}
