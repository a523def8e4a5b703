import { isOpaque } from '../opaque';
import { all, distinct, each, fields, needs, someOf, text, uniqueBy, unlessZero } from './checks';
import { portNumber, portNumberOrName } from './container';
import type { Field } from './field';
import { labels } from './metadata';
import { cidr, dnsLabel, dnsSubdomain, ipAddress, qualifiedName } from './names';

const servicePort = fields(
  {
    name: text(dnsLabel),
    port: portNumber,
    targetPort: unlessZero(portNumberOrName),
    appProtocol: text(qualifiedName),
  },
  needs('port'),
);

function portsHaveNames(list: Field): void {
  const ports = list.items();
  if (ports.length < 2) return;
  for (const port of ports) if (port.at('name').isEmpty) port.at('name').missing('when there are several ports');
}

function portsAreDistinct(list: Field): void {
  const ports = list.items();
  for (const name of ['port', 'nodePort']) {
    distinct(ports, (port) => {
      const { number } = port.at(name);
      return number ? `${number}/${port.at('protocol').text ?? 'TCP'}` : undefined;
    });
  }
}

const BALANCER_FIELDS = ['loadBalancerSourceRanges', 'loadBalancerClass', 'allocateLoadBalancerNodePorts'];

function serviceFitsType(spec: Field): void {
  const type = spec.at('type').text ?? 'ClusterIP';
  const address = spec.at('clusterIP').isEmpty ? spec.at('clusterIPs').at(0) : spec.at('clusterIP');
  if (!['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'].includes(type) || isOpaque(address.value)) return;

  if (type === 'ExternalName') {
    const target = spec.at('externalName');
    if (target.isEmpty) target.missing('when the type is ExternalName');
    text((name) => dnsSubdomain(name.replace(/\.$/, '')))(target);
    if (!address.isEmpty) address.refuse('cannot be set when the type is ExternalName');
  } else if (address.text === 'None') {
    if (type !== 'ClusterIP') address.refuse(`cannot be "None" when the type is ${type}`);
  } else {
    text(ipAddress)(address);
    if (spec.at('ports').isEmpty) spec.at('ports').missing('unless the Service is headless');
  }

  for (const field of type === 'LoadBalancer' ? [] : BALANCER_FIELDS.map((name) => spec.at(name))) {
    if (!field.isEmpty) field.refuse('needs the type LoadBalancer');
  }

  if (type !== 'ClusterIP') return;
  for (const port of spec.at('ports').items()) {
    if (port.at('nodePort').number) port.at('nodePort').refuse('needs the type NodePort or LoadBalancer');
  }
  const policy = spec.at('externalTrafficPolicy');
  if (!policy.isEmpty && spec.at('externalIPs').isEmpty) policy.refuse('needs the type NodePort or LoadBalancer');
}

export const service = fields(
  {
    spec: fields(
      {
        ports: all(each(servicePort), uniqueBy('name'), portsHaveNames, portsAreDistinct),
        selector: labels,
        externalIPs: each(text(ipAddress)),
        loadBalancerSourceRanges: each(text((range) => cidr(range.trim()))),
      },
      serviceFitsType,
    ),
  },
  needs('spec'),
);

const addresses = each(
  fields({ ip: text(ipAddress), hostname: text(dnsLabel), nodeName: text(dnsSubdomain) }, needs('ip')),
);

const subset = fields(
  {
    addresses,
    notReadyAddresses: addresses,
    ports: all(each(fields({ name: text(dnsLabel), port: portNumber })), portsHaveNames),
  },
  someOf('addresses', 'notReadyAddresses'),
);

export const endpoints = fields({ subsets: each(subset) });

export const endpointSlice = fields(
  { endpoints: each(fields({ hostname: text(dnsLabel) }, needs('addresses'))) },
  (slice) => {
    if (!slice.at('addressType').text?.startsWith('IP')) return;
    for (const endpoint of slice.at('endpoints').items()) each(text(ipAddress))(endpoint.at('addresses'));
  },
);
