import { millisOf } from './amount';
import { all, between, each, fields, keys, needs, oneOf, text, uniqueBy } from './checks';
import { quote, type Field } from './field';
import { dnsLabel, qualifiedName } from './names';

export const priorityClass = fields({}, (root) => {
  const name = root.at('metadata').at('name');
  if (name.text === 'system-node-critical' || name.text === 'system-cluster-critical') return;
  if (name.text?.startsWith('system-')) name.invalid('must not start with "system-"');
  between(-(2 ** 31), 1e9)(root.at('value'));
});

export const runtimeClass = fields({ handler: text(dnsLabel) }, needs('handler'));

const QUOTA_NAMES =
  /^((requests\.|limits\.)?(cpu|memory|ephemeral-storage)|(requests\.)?(storage|hugepages-.*)|pods|services(\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims)$/;

const resourceNames = keys(
  (name) =>
    qualifiedName(name) ??
    (name.includes('/') || QUOTA_NAMES.test(name) ? undefined : 'must be a standard resource, or start with a domain'),
);

export const resourceQuota = fields({ spec: fields({ hard: resourceNames }) });

/** From the least to the most. */
const LIMITS = ['min', 'defaultRequest', 'default', 'max'];

function limitsAscend(item: Field): void {
  LIMITS.forEach((name, index) => {
    for (const entry of item.at(name).entries()) {
      const amount = millisOf(entry) ?? 0n;
      const above = LIMITS.slice(index + 1).map((other) => item.at(other).at(entry.step));
      const lower = above.find((other) => (millisOf(other) ?? amount) < amount);
      if (lower) entry.invalid(`must not exceed ${lower.name}, which is ${quote(lower.value)}`);
    }
  });
}

const limitType = oneOf('Container', 'Pod', 'PersistentVolumeClaim');
const limit = fields(
  {
    type: (type) => (type.text?.includes('/') ? text(qualifiedName) : limitType)(type),
    ...Object.fromEntries(LIMITS.map((name) => [name, resourceNames])),
  },
  limitsAscend,
);

export const limitRange = fields({ spec: fields({ limits: all(each(limit), uniqueBy('type')) }) });
