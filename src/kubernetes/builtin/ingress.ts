import { isOpaque } from '../opaque';
import { atMostOne, each, exactlyOne, fields, needs, someOf, text, unlessZero, withSpec } from './checks';
import { portNumber } from './container';
import type { Field } from './field';
import { dnsSubdomain, domainPath, isIp, letterFirstLabel, pathSegment, portName } from './names';

const hostName = text((host) => {
  if (isIp(host)) return 'must be a DNS name, not an IP address';
  if (host.replace(/^\*\./, '').includes('*')) return 'can have "*" only as its whole first label';
  return dnsSubdomain(host.replace(/^\*\./, ''));
});

function namesOnePort(backend: Field): void {
  const port = backend.at('port');
  const isNumbered = Boolean(port.at('number').value);
  if (port.at('name').isEmpty && !isNumbered) port.report('missing-field', 'needs a name or a number');
  else if (isNumbered) atMostOne('name', 'number')(port);
}

const backend = fields(
  {
    service: fields(
      { name: text(letterFirstLabel), port: fields({ name: text(portName), number: unlessZero(portNumber) }) },
      needs('name'),
      namesOnePort,
    ),
    resource: fields(
      { apiGroup: text(dnsSubdomain), kind: text(pathSegment), name: text(pathSegment) },
      needs('kind', 'name'),
    ),
  },
  exactlyOne('service', 'resource'),
);

function pathFitsType(rule: Field): void {
  const [type, path] = [rule.at('pathType').text, rule.at('path')];
  const isLiteral = type === 'Exact' || type === 'Prefix';
  if (path.isEmpty && isLiteral) path.missing(`when pathType is ${type}`);
  if (path.text === undefined) return;
  if (!path.text.startsWith('/')) path.invalid('must start with "/"');
  else if (isLiteral && /\/\/|\/\.\.?(\/|$)|%2[fF]/.test(path.text)) {
    path.invalid('must not hold "//", "%2f", or "." or ".." as a segment');
  }
}

const ingressPath = fields({ backend }, needs('pathType', 'backend'), pathFitsType);

function classesAgree(root: Field): void {
  const annotation = root.at('metadata').at('annotations').at('kubernetes.io/ingress.class');
  const name = root.at('spec').at('ingressClassName');
  if (annotation.text && name.text && annotation.text !== name.text && !isOpaque(name.text)) {
    annotation.invalid('must equal spec.ingressClassName when both are set');
  }
}

export const ingress = fields(
  {
    spec: fields(
      {
        ingressClassName: text(dnsSubdomain),
        defaultBackend: backend,
        rules: each(fields({ host: hostName, http: fields({ paths: each(ingressPath) }, needs('paths')) })),
        tls: each(
          fields({
            hosts: each(text((host) => dnsSubdomain(host.replace(/^\*\./, '')))),
            secretName: text(dnsSubdomain),
          }),
        ),
      },
      someOf('rules', 'defaultBackend'),
    ),
  },
  needs('spec'),
  classesAgree,
);

export const ingressClass = withSpec(fields({ controller: text(domainPath) }, needs('controller')));
