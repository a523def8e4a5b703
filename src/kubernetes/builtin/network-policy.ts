import { isOpaque } from '../opaque';
import { each, fields, needs, oneOf, text } from './checks';
import { portNumber, portNumberOrName } from './container';
import type { Field } from './field';
import { cidr } from './names';
import { labelSelector } from './selectors';

function portRange(entry: Field): void {
  const [port, end] = [entry.at('port'), entry.at('endPort')];
  if (end.number === undefined || isOpaque(port.value)) return;
  if (port.number === undefined) end.refuse('needs port to be a number');
  else if (end.number < port.number) end.invalid('must not be less than port');
}

function onePeer(entry: Field): void {
  const selects = entry.at('podSelector').isSet || entry.at('namespaceSelector').isSet;
  const block = entry.at('ipBlock');
  if (!selects && !block.isSet) entry.report('missing-field', 'needs a podSelector, namespaceSelector or ipBlock');
  if (selects && block.isSet) block.refuse('cannot be set together with a selector');
}

const peers = each(
  fields(
    {
      podSelector: labelSelector,
      namespaceSelector: labelSelector,
      ipBlock: fields({ cidr: text(cidr), except: each(text(cidr)) }, needs('cidr')),
    },
    onePeer,
  ),
);
const ports = each(fields({ port: portNumberOrName, endPort: portNumber }, portRange));

export const networkPolicy = fields({
  spec: fields({
    podSelector: labelSelector,
    policyTypes: each(oneOf('Ingress', 'Egress')),
    ingress: each(fields({ ports, from: peers })),
    egress: each(fields({ ports, to: peers })),
  }),
});
