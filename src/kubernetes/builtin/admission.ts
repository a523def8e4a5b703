import {
  all,
  between,
  each,
  exactlyOne,
  fields,
  needs,
  oneOf,
  someOf,
  text,
  uniqueBy,
  uniqueItems,
  withSpec,
} from './checks';
import { portNumber } from './container';
import { absolutePath, dnsSubdomain, domain, letterFirstLabel } from './names';
import { labelSelector } from './selectors';

const rules = each(
  fields({ scope: oneOf('Cluster', 'Namespaced', '*') }, needs('operations', 'apiGroups', 'apiVersions', 'resources')),
);

const webhook = fields(
  {
    name: text(domain(3)),
    sideEffects: oneOf('None', 'NoneOnDryRun'),
    timeoutSeconds: between(1, 30),
    namespaceSelector: labelSelector,
    objectSelector: labelSelector,
    rules,
    admissionReviewVersions: all(each(text(letterFirstLabel)), uniqueItems),
    clientConfig: fields(
      {
        url: text((url) => (/^https:\/\//i.test(url) ? undefined : 'must start with https://')),
        service: fields({ port: portNumber, path: text(absolutePath) }, needs('name', 'namespace')),
      },
      exactlyOne('url', 'service'),
    ),
  },
  needs('name', 'clientConfig', 'sideEffects', 'admissionReviewVersions'),
);

export const webhookConfiguration = fields({ webhooks: all(each(webhook), uniqueBy('name')) });

const expression = text((source) => {
  const { celSyntaxError } = require('../cel/parse') as typeof import('../cel/parse');
  const fault = celSyntaxError(source);
  return fault && `must be CEL: ${fault}`;
});
const expressions = each(fields({ expression }, needs('expression')));

const matchResources = fields({
  resourceRules: rules,
  excludeResourceRules: rules,
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
});

export const admissionPolicy = withSpec(
  fields(
    {
      matchConstraints: all(matchResources, needs('resourceRules')),
      matchConditions: expressions,
      variables: expressions,
      validations: expressions,
      paramKind: needs('apiVersion', 'kind'),
    },
    needs('matchConstraints'),
    someOf('validations', 'auditAnnotations'),
  ),
);

export const admissionPolicyBinding = withSpec(
  fields(
    {
      policyName: text(dnsSubdomain),
      validationActions: uniqueItems,
      matchResources,
      paramRef: exactlyOne('name', 'selector'),
    },
    needs('policyName', 'validationActions'),
  ),
);
