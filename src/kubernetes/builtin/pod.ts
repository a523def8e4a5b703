import { isOpaque } from '../opaque';
import { didYouMean } from '../suggest';
import { all, between, distinct, each, fields, needs, oneOf, positive, text, uniqueBy, type Check } from './checks';
import { container, securityProfile, userId } from './container';
import type { Field } from './field';
import { labels } from './metadata';
import { dnsLabel, dnsSubdomain, ipAddress, labelValue, qualifiedName } from './names';
import { labelSelector, nodePreference, nodeSelector } from './selectors';
import { volume } from './volumes';

const containersOf = (spec: Field): Field[] => [...spec.at('initContainers').items(), ...spec.at('containers').items()];

function initContainer(field: Field): void {
  const policy = field.at('restartPolicy').value;
  if (policy === 'Always' || isOpaque(policy)) return;
  for (const name of ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle']) {
    const child = field.at(name);
    if (child.isSet) child.refuse('cannot be set on an init container', 'A sidecar needs restartPolicy: Always.');
  }
}

function tolerationFitsOperator(toleration: Field): void {
  const [operator, value] = [toleration.at('operator'), toleration.at('value')];
  if (operator.text === 'Exists') {
    if (!value.isEmpty) value.refuse('cannot be set when the operator is Exists');
  } else if (toleration.at('key').isEmpty && !isOpaque(operator.value)) {
    toleration.at('key').missing('unless the operator is Exists');
  }
  const [seconds, effect] = [toleration.at('tolerationSeconds'), toleration.at('effect')];
  if (seconds.isSet && effect.text !== 'NoExecute' && !isOpaque(effect.value)) {
    seconds.refuse('needs the effect NoExecute');
  }
}

const toleration = fields({ key: text(qualifiedName), value: text(labelValue) }, tolerationFitsOperator);

const weighted = (checks: Readonly<Record<string, Check>>, ...required: string[]): Check =>
  each(fields({ weight: between(1, 100), ...checks }, needs('weight', ...required)));

const podTerm = fields(
  {
    labelSelector,
    namespaceSelector: labelSelector,
    namespaces: each(text(dnsLabel)),
    topologyKey: text(qualifiedName),
  },
  needs('topologyKey'),
);
const podAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: each(podTerm),
  preferredDuringSchedulingIgnoredDuringExecution: weighted({ podAffinityTerm: podTerm }, 'podAffinityTerm'),
});
const nodeAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
  preferredDuringSchedulingIgnoredDuringExecution: weighted({ preference: nodePreference }),
});

const spreadConstraint = fields(
  { maxSkew: positive, minDomains: positive, labelSelector },
  needs('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
);

function distinctSpreads(list: Field): void {
  distinct(list.items(), (item) => `${item.at('topologyKey').text} with ${item.at('whenUnsatisfiable').text}`);
}

const sysctlName = text((name) =>
  /^[a-z0-9]([-_a-z0-9]*[a-z0-9])?([./][a-z0-9]([-_a-z0-9]*[a-z0-9])?)*$/.test(name)
    ? undefined
    : 'must name a kernel parameter, such as net.core.somaxconn',
);

function hostPorts(spec: Field): void {
  const isHostNetwork = spec.at('hostNetwork').value === true;
  const taken: Field[] = [];
  for (const item of spec.at('containers').items()) {
    for (const port of item.at('ports').items()) {
      const [outer, inner] = [port.at('hostPort'), port.at('containerPort').number];
      if (!outer.number) continue;
      taken.push(port);
      if (isHostNetwork && inner && outer.number !== inner) outer.invalid('must equal containerPort under hostNetwork');
    }
  }
  distinct(
    taken,
    (port) => `${port.at('hostIP').text ?? ''}:${port.at('hostPort').number}/${port.at('protocol').text ?? 'TCP'}`,
  );
}

function nameServers(spec: Field): void {
  if (spec.at('dnsPolicy').text !== 'None') return;
  const servers = spec.at('dnsConfig').at('nameservers');
  if (servers.isEmpty) servers.missing('when dnsPolicy is None');
}

/** All of a pod's spec but what a StatefulSet fills in: its host name and its volumes. */
export const commonPodSpec = fields(
  {
    containers: each(container),
    initContainers: each(container, initContainer),
    ephemeralContainers: (field) => {
      if (!field.isEmpty) field.refuse('can only be added to a running pod');
    },
    nodeSelector: labels,
    serviceAccountName: text(dnsSubdomain),
    priorityClassName: text(dnsSubdomain),
    runtimeClassName: text(dnsSubdomain),
    nodeName: text(dnsSubdomain),

    activeDeadlineSeconds: positive,
    tolerations: each(toleration),
    affinity: fields({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }),
    topologySpreadConstraints: all(each(spreadConstraint), distinctSpreads),
    os: fields({ name: oneOf('linux', 'windows') }),
    hostAliases: each(fields({ ip: text(ipAddress), hostnames: each(text(dnsSubdomain)) }, needs('ip'))),
    dnsConfig: fields({ nameservers: each(text(ipAddress)), options: each(fields({}, needs('name'))) }),
    securityContext: fields({
      runAsUser: userId,
      runAsGroup: userId,
      fsGroup: userId,
      supplementalGroups: each(userId),
      sysctls: all(each(fields({ name: sysctlName })), uniqueBy('name')),
      fsGroupChangePolicy: oneOf('Always', 'OnRootMismatch'),
      seccompProfile: securityProfile,
      appArmorProfile: securityProfile,
    }),
  },
  needs('containers'),
  (spec) => distinct(containersOf(spec).map((item) => item.at('name'))),
  hostPorts,
  nameServers,
);

function checkMounts(spec: Field, names: ReadonlySet<string>): void {
  if (isOpaque(spec.at('volumes').value) || [...names].some(isOpaque)) return;
  for (const item of containersOf(spec)) {
    for (const mount of item.at('volumeMounts').items().concat(item.at('volumeDevices').items())) {
      const name = mount.at('name');
      if (name.text === undefined || names.has(name.text)) continue;
      name.invalid(`must name one of ${spec.at('volumes').name}`, didYouMean(name.text, names));
    }
  }
}

/** Checks a pod's volumes and their mounts. The `claims` of a StatefulSet add volumes, or replace those of their name. */
export function checkVolumes(spec: Field, claims: readonly string[] = []): void {
  const names = new Set(claims);
  const own = spec
    .at('volumes')
    .items()
    .filter((item) => !names.has(item.at('name').text ?? ''));
  for (const item of own) {
    volume(item.orEmpty());
    names.add(item.at('name').text ?? '');
  }
  distinct(own.map((item) => item.at('name')));
  checkMounts(spec, names);
}

export const podSpec = all(
  commonPodSpec,
  fields({ hostname: text(dnsLabel), subdomain: text(dnsLabel) }, checkVolumes),
);
