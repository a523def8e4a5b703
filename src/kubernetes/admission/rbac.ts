import { listAt, type JsonValue } from '../../core/json';

// How RBAC answers a request, and how it keeps an account from granting more than it holds.
// https://kubernetes.io/docs/reference/access-authn-authz/rbac/

const LISTS = ['verbs', 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs'] as const;

export type PolicyRule = Readonly<Record<(typeof LISTS)[number], readonly string[]>>;

/** One verb on one resource, or on one URL. */
export interface Permission {
  readonly verb: string;
  readonly group?: string;
  /** The plural, with any subresource. Left out for a kind whose plural is not known, which any may then be. */
  readonly resource?: string;
  /** Without it, on all objects. */
  readonly name?: string;
  readonly url?: string;
}

export function rulesOf(role: JsonValue): PolicyRule[] {
  return listAt(role, 'rules').map((rule) => {
    const lists = LISTS.map((key) => [key, listAt(rule, key).map((item) => (typeof item === 'string' ? item : ''))]);
    return Object.fromEntries(lists) as PolicyRule;
  });
}

const has = (list: readonly string[], item: string): boolean => list.includes('*') || list.includes(item);

export function allows(rules: readonly PolicyRule[], { verb, group = '', resource, name, url }: Permission): boolean {
  return rules.some(({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }) => {
    if (!has(verbs, verb)) return false;
    if (url !== undefined)
      return nonResourceURLs.some((own) => own === url || (own.endsWith('*') && url.startsWith(own.slice(0, -1))));
    if (!has(apiGroups, group)) return false;
    if (resourceNames.length > 0 && (name === undefined || !resourceNames.includes(name))) return false;
    return resource === undefined || has(resources, resource) || resources.includes(resource.replace(/^[^/]*\//, '*/'));
  });
}

/** All that some rules grant, one by one. A `*` stays as it is: only a `*` covers it. */
export function* permissionsOf(rules: readonly PolicyRule[]): Iterable<Permission> {
  for (const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } of rules) {
    for (const verb of verbs) {
      for (const url of nonResourceURLs) yield { verb, url };
      for (const group of apiGroups)
        for (const resource of resources)
          for (const name of resourceNames.length > 0 ? resourceNames : [undefined])
            yield { verb, group, resource, name };
    }
  }
}

/** `deployments.apps`. */
export function formatResource({ group, resource, url }: Omit<Permission, 'verb'>): string {
  return url ?? (resource === undefined ? `the resources of ${group}` : group ? `${resource}.${group}` : resource);
}
