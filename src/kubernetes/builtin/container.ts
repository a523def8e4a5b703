import { didYouMean } from '../suggest';
import { millisOf } from './amount';
import {
  all,
  atMostOne,
  between,
  each,
  exactlyOne,
  fields,
  needs,
  notNegative,
  oneOf,
  positive,
  text,
  uniqueBy,
  unlessZero,
  type Check,
} from './checks';
import { quote, type Field } from './field';
import { asPrefix, dataKey, dnsLabel, dnsSubdomain, portName, relativePath, variableName } from './names';

export const portNumber = between(1, 65535);
export const portNumberOrName = all(portNumber, text(portName));
export const userId = between(0, 2 ** 31 - 1);

/** The downward API offers other fields to a variable than to a volume. */
export function podField(...specific: string[]): Check {
  const known = oneOf('metadata.name', 'metadata.namespace', 'metadata.uid', ...specific);
  const fieldPath: Check = (field) => {
    // `spec.host` is an old name for `spec.nodeName`.
    if (!/^(metadata\.(labels|annotations)\['.+'\]|spec\.host)$/.test(field.text ?? '')) known(field);
  };
  return fields({ apiVersion: oneOf('v1'), fieldPath }, needs('fieldPath'));
}

const ADDRESSES = ['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'];
const keyReference = fields({ name: text(dnsSubdomain), key: text(dataKey) }, needs('name', 'key'));
const resource = text((name) =>
  /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$/.test(name)
    ? undefined
    : 'must name a limit or request, such as "limits.memory"',
);

const VALUE_SOURCES = ['fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef'];
const oneValueSource = exactlyOne(...VALUE_SOURCES);

const valueSource = fields(
  {
    fieldRef: podField('spec.nodeName', 'spec.serviceAccountName', ...ADDRESSES),
    resourceFieldRef: fields({ resource }, needs('resource')),
    configMapKeyRef: keyReference,
    secretKeyRef: keyReference,
  },
  // A server drops `fileKeyRef` unless its feature gate is on.
  (source) => (source.at('fileKeyRef').isSet ? atMostOne(...VALUE_SOURCES) : oneValueSource)(source),
);

const variable = fields(
  { name: text(variableName), valueFrom: valueSource },
  needs('name'),
  atMostOne('value', 'valueFrom'),
);

const sourceName = fields({ name: text(asPrefix(dnsSubdomain)) }, needs('name'));
const variableSource = fields(
  { prefix: text(variableName), configMapRef: sourceName, secretRef: sourceName },
  exactlyOne('configMapRef', 'secretRef'),
);

const header = fields(
  { name: text((name) => (/^[-A-Za-z0-9]+$/.test(name) ? undefined : 'must consist of letters, digits and "-"')) },
  needs('name'),
);
const ACTIONS = {
  exec: fields({}, needs('command')),
  httpGet: fields({ port: portNumberOrName, httpHeaders: each(header) }, needs('port')),
  tcpSocket: fields({ port: portNumberOrName }, needs('port')),
};
const hook = fields(
  { ...ACTIONS, sleep: fields({ seconds: notNegative }) },
  exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep'),
);

function probe(differences: Readonly<Record<string, Check>>): Check {
  return fields(
    {
      ...ACTIONS,
      grpc: fields({ port: portNumber }, needs('port')),
      initialDelaySeconds: notNegative,
      timeoutSeconds: notNegative,
      periodSeconds: notNegative,
      failureThreshold: notNegative,
      successThreshold: notNegative,
      terminationGracePeriodSeconds: positive,
      ...differences,
    },
    exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
  );
}

const restartingProbe = probe({
  successThreshold: (field) => {
    if (field.number && field.number !== 1) field.invalid('must be 1 in a liveness or startup probe');
  },
});

const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];
const isExtended = (name: string): boolean => name.includes('/') && !name.includes('kubernetes.io/');

function resourceList(list: Field): void {
  for (const entry of list.entries()) {
    const name = String(entry.step);
    const amount = millisOf(entry) ?? 0n;
    if (!RESOURCES.includes(name) && !name.startsWith('hugepages-') && !name.includes('/')) {
      const hint = didYouMean(name, RESOURCES) ?? 'Use cpu, memory, ephemeral-storage, or a name with a domain.';
      entry.refuse('is not a resource that a container can have', hint);
    } else if (amount < 0) entry.invalid('must not be negative');
    else if (isExtended(name) && amount % 1000n !== 0n) entry.invalid('must be a whole number');
  }
}

function requestsWithinLimits(resources: Field): void {
  for (const request of resources.at('requests').entries()) {
    const name = String(request.step);
    const limit = resources.at('limits').at(name);
    const isExact = isExtended(name) || name.startsWith('hugepages-');
    if (isExact && limit.value === undefined) limit.missing('when that resource is requested');
    const [wanted, allowed] = [millisOf(request), millisOf(limit)];
    if (wanted === undefined || allowed === undefined) continue;
    if (wanted > allowed) request.invalid(`must not exceed the limit of ${quote(limit.value)}`);
    else if (isExact && wanted < allowed) request.invalid(`must equal the limit of ${quote(limit.value)}`);
  }
}

/** A seccomp or AppArmor profile. */
export const securityProfile = fields({}, needs('type'), (profile) => {
  const [type, file] = [profile.at('type').text, profile.at('localhostProfile')];
  if (type === 'Localhost' && !file.isSet) file.missing('when the type is Localhost');
  if ((type === 'RuntimeDefault' || type === 'Unconfined') && file.isSet) file.refuse('needs the type Localhost');
});

function escalationIsAllowed(context: Field): void {
  const escalation = context.at('allowPrivilegeEscalation');
  if (escalation.value !== false) return;
  const added = context.at('capabilities').at('add').items();
  if (context.at('privileged').value === true) escalation.refuse('cannot be false in a privileged container');
  else if (added.some(({ value }) => value === 'CAP_SYS_ADMIN'))
    escalation.refuse('cannot be false with CAP_SYS_ADMIN');
}

const port = fields(
  { name: text(portName), containerPort: portNumber, hostPort: unlessZero(portNumber) },
  needs('containerPort'),
);

const mount = fields(
  {
    subPath: text(relativePath),
    subPathExpr: text(relativePath),
    recursiveReadOnly: oneOf('Disabled', 'IfPossible', 'Enabled'),
  },
  needs('name', 'mountPath'),
  atMostOne('subPath', 'subPathExpr'),
);

function propagationIsAllowed(container: Field): void {
  for (const mount of container.at('volumeMounts').items()) {
    const propagation = mount.at('mountPropagation');
    if (propagation.value === 'Bidirectional' && !container.at('securityContext').at('privileged').value) {
      propagation.refuse('can be Bidirectional only in a privileged container');
    }
  }
}

export const container = fields(
  {
    name: text(dnsLabel),
    ports: all(each(port), uniqueBy('name')),
    env: each(variable),
    envFrom: each(variableSource),
    volumeMounts: all(each(mount), uniqueBy('mountPath')),
    resources: fields({ limits: resourceList, requests: resourceList }, requestsWithinLimits),
    livenessProbe: restartingProbe,
    startupProbe: restartingProbe,
    readinessProbe: probe({ terminationGracePeriodSeconds: (field) => field.refuse('is not for readiness probes') }),
    lifecycle: fields({ postStart: hook, preStop: hook }),
    securityContext: fields(
      { runAsUser: userId, runAsGroup: userId, seccompProfile: securityProfile, appArmorProfile: securityProfile },
      escalationIsAllowed,
    ),
  },
  needs('name', 'image'),
  propagationIsAllowed,
);
